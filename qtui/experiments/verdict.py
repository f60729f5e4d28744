"""Which variant is ahead by one measure, and where else they clearly differ, in plain words."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from qtui.config.registry import OF_EVERY_WORLD
from qtui.config.settings import Settings
from qtui.experiments.measures import USUAL_MEASURES, Measure
from qtui.experiments.statistics import Lead, Verdict, apart, find_lead, judge, show_score
from qtui.experiments.trial import Trial, median_episodes_to
from qtui.jit import default_mode
from qtui.settings import shared
from qtui.text import brief, counted
from qtui.training.convergence import why_no_error
from qtui.training.optimum import Problem
from qtui.worlds.buckets import BUCKETING

LEVELS = (0.032, 0.008, 0.005, 0.005)
"""The chance of a false claim that is allowed to the measure asked for, and to each other one.

They add up to 5%. The first is just enough for a win on all of six seeds.
"""
_SAME = 0.02
"""Mean scores within this share of each other are called the same."""
_SOONER = 1.5
"""A smaller ratio may be only the spacing of the samples."""
_CLAIMS = {
    Measure.SCORE: "ends with the better greedy policy",
    Measure.SPEED: "scores higher over the run as a whole",
    Measure.REWARD: "earns more while training",
    Measure.ERROR: "ends with less error in its values",
}


class VariantTrials(NamedTuple):
    label: str
    trials: Sequence[Trial]
    """Empty if it takes no part."""
    target: float | None = None


def decide(
    variants: Sequence[VariantTrials],
    by: Measure | None,
    comparable: Sequence[Measure] = tuple(Measure),
) -> Verdict:
    """Without `by`, the final score decides; and where that is too close to call, speed."""
    main, labels = by or Measure.SCORE, [variant.label for variant in variants]
    if len(variants) == 1 and (values := [*_by_seed(variants, main)[0].values()]):
        mean = f"{main.title_of_means}: {show_score(float(np.mean(values)))}."
        return Verdict(None, f"{mean} To compare, vary a setting.")
    winner, text = judge(labels, _by_seed(variants, main), LEVELS[0], main.lower_wins)
    if main is not Measure.SCORE:
        text = f"By {main.label}, {text[0].lower() + text[1:] if winner is None else text}"
    usual = Measure.ERROR if main is Measure.MEAN_ERROR else main
    others = zip((each for each in USUAL_MEASURES if each is not usual), LEVELS[1:], strict=True)
    if by:  # whoever has said what matters is not told of the values, which are only a means
        comparable = [each for each in comparable if not each.is_an_error]
    leads = {
        m: lead for m, level in others if m in comparable and (lead := _clear(variants, m, level))
    }
    quickest = leads[Measure.SPEED].leader if Measure.SPEED in leads else None
    if by is None and winner is None and quickest is not None and _keeps_up(variants, quickest):
        winner, lead = quickest, leads.pop(Measure.SPEED)
        claim = _sooner(variants, winner, "there") or _claim(variants, Measure.SPEED, lead)
        text = f"{_level_scores(variants)}; {labels[winner]} {claim}."
    elif winner is not None and (main is Measure.SPEED or winner == quickest):
        sooner = _sooner(variants, winner, "to a good score")
        text += f" It {sooner}." if sooner else ""
    for leader in dict.fromkeys(lead.leader for lead in leads.values() if lead.leader != winner):
        measure = next(m for m, lead in leads.items() if lead.leader == leader)
        sooner = _sooner(variants, leader, "to a good score") if measure is Measure.SPEED else ""
        text += f" Yet {labels[leader]} {sooner or _claim(variants, measure, leads[measure])}."
    return Verdict(winner, text)


def _by_seed(variants: Sequence[VariantTrials], measure: Measure) -> list[dict[int, float]]:
    return [
        {t.seed: value for t in variant.trials if not math.isnan(value := t.measure(measure))}
        for variant in variants
    ]


def _clear(variants: Sequence[VariantTrials], measure: Measure, level: float) -> Lead | None:
    """If one variant beats each of the others, all of which have this measure."""
    values = _by_seed(variants, measure)
    if any(variant.trials and not known for variant, known in zip(variants, values, strict=True)):
        return None
    lead = find_lead(values, level, measure.lower_wins)
    return lead if lead and lead.is_clear else None


def _keeps_up(variants: Sequence[VariantTrials], index: int) -> bool:
    """Whether no other variant clearly ends with a higher score."""
    scores = _by_seed(variants, Measure.SCORE)
    leads = (find_lead([scores[index], other], LEVELS[0]) for other in scores)
    return not any(lead and lead.is_clear and lead.leader for lead in leads)


def _level_scores(variants: Sequence[VariantTrials]) -> str:
    means = np.array([np.mean([t.score for t in e.trials]) for e in variants if e.trials])
    is_same = np.ptp(means) <= _SAME * np.abs(means).max()
    return "Same final score" if is_same else "No clear winner on the final score"


def _claim(variants: Sequence[VariantTrials], measure: Measure, lead: Lead) -> str:
    """With the means, unless a rare disaster puts them the other way round."""
    values, rival = _by_seed(variants, measure), variants[lead.rival].label
    ours, theirs = (float(np.mean([*values[i].values()])) for i in (lead.leader, lead.rival))
    if (ours < theirs) != measure.lower_wins:
        return f"{_CLAIMS[measure]} on {lead.won:,} of {lead.seeds:,} seeds, against {rival}"
    return "{}: {}, against {} for {}".format(_CLAIMS[measure], *apart(ours, theirs), rival)


def _sooner(variants: Sequence[VariantTrials], leader: int, where: str) -> str:
    """Than the next to reach the target, by the median seed of each. Empty if that is not so."""
    target = variants[leader].target
    needed = {i: median_episodes_to(e.trials, target) for i, e in enumerate(variants) if e.trials}
    ours = needed.pop(leader)
    rival = min(needed, key=needed.__getitem__)
    if target is None or not 0 < _SOONER * ours <= needed[rival] < math.inf:
        return ""
    ratio = needed[rival] / ours
    return (
        f"gets {where} about {ratio:,.{int(ratio < 3)}f} times sooner: {brief(target)} after "
        f"{counted(int(ours), 'episode')}, against {needed[rival]:,.0f} for {variants[rival].label}"
    )


def no_error(every: list[Settings]) -> str:
    """Why those that have no error have none."""
    reasons = dict.fromkeys(filter(None, (why_no_error(each, default_mode()) for each in every)))
    return f"The error cannot be measured: {'; '.join(reasons)}." if reasons else ""


def comparable_in(every: list[Settings]) -> list[Measure]:
    """Unasked, means over runs of different lengths are not compared, nor different optima."""
    measures = [Measure.SCORE]
    if len({settings[shared.EPISODES] for settings in every}) == 1:
        measures += [Measure.SPEED, Measure.REWARD]
    if len({Problem.of(settings) for settings in every}) == 1:
        measures += [Measure.ERROR]
    return measures


def problem_differences(every: list[Settings]) -> list[str]:
    """The settings that differ and change what a score means, not how the world is seen or run."""
    return [
        setting.key
        for settings in every
        for setting in (shared.ENV, *settings.world.settings, *OF_EVERY_WORLD)
        if setting not in (*BUCKETING, shared.ENGINE) and settings[setting] != every[0][setting]
    ]

"""Why a run is not learning, when its own numbers show a cause."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from qtui.analysis.table_view import row_sums
from qtui.config.settings import Settings
from qtui.planning.exact import expected_return, reachable
from qtui.settings import shared
from qtui.slices import Job
from qtui.text import brief, counted, round_step
from qtui.training.history import REWARD, TIMED_OUT
from qtui.training.run import Run
from qtui.training.schedule import make_schedule
from qtui.training.scoring import near_best, target_score
from qtui.worlds.buckets import BUCKETING, BUCKETS

_LEAST_EPISODES = 50
_POOR_BEST = 0.1
_LOOPS = "The greedy policy goes round in loops"


@dataclass(frozen=True)
class Finding:
    cause: str
    remedy: str
    changes: Mapping[str, Any] = field(default_factory=dict)
    """Settings that apply the remedy. None goes back to the default."""
    detail: str = ""

    def __str__(self) -> str:
        return f"{self.cause}. {self.detail}{' ' * bool(self.detail)}Remedy: {self.remedy}."


@dataclass(frozen=True)
class Evidence:
    """What each check below is given. A check returns a finding, or None."""

    run: Run
    defaults: Settings
    """The same world and agent, with no other choices."""
    ending_chance: float = 1.0
    """How likely the greedy policy is to come to an ending. 1 where that cannot be known."""

    def timed_out(self) -> float:
        """The share of recent episodes that reached the step limit."""
        return float(self.run.recent(200)[:, TIMED_OUT].mean())

    def never_won(self) -> bool:
        run, totals = self.run, self.run.totals
        if run.world.pays_for_the_goal_alone:
            return bool(totals[REWARD] == 0)
        return run.world.has_goal and bool(totals[TIMED_OUT] == run.episodes)


def diagnosing(run: Run, score: float, best: float | None) -> Job[list[Finding]]:
    """The likeliest cause first. Nothing for a run that is doing well, or is too young to tell."""
    hard_world, defaults = diagnose_world(run, best), _default_settings(run.settings)
    long_enough = min(run.settings[shared.EPISODES], defaults[shared.EPISODES] // 2)
    if run.episodes < max(_LEAST_EPISODES, long_enough):
        return [hard_world] if hard_world else []
    if hard_world:
        evidence = Evidence(run, defaults)
        is_worth_trying = best and best > _POOR_BEST / 10 and evidence.never_won()
        return [hard_world, _goal_never_reached(evidence)] if is_worth_trying else [hard_world]
    good = target_score(run.settings, None) if best is None else near_best(best)
    if good is None:  # nothing says that the score is poor, so only the settings can be faulted
        checks = _exploration_too_short, _buckets_unvisited, _policy_flips
        return [finding for check in checks if (finding := check(Evidence(run, defaults)))]
    if score >= good:
        flipping = _policy_flips(Evidence(run, defaults))
        return [flipping] if flipping else []
    ending_chance = 1.0
    if run.world.exact:
        model, steps = run.world.model, run.world.max_steps
        ending_chance = yield from expected_return(model, steps, run.policy, run.mode, model.ended)
    return list(_findings(Evidence(run, defaults, ending_chance)))


def diagnose_world(run: Run, best: float | None) -> Finding | None:
    """What can be said before any training: that no policy does well here."""
    if best is None or best >= _POOR_BEST or not run.world.pays_for_the_goal_alone:
        return None
    cause, steps = f"No policy does well: the best scores {brief(best, 5)}", run.world.max_steps
    model = run.world.model
    in_reach = np.isin(np.arange(len(model.rows)), reachable(model, None, run.mode))
    if not model.reward[model.by_outcome(in_reach)].any():
        return Finding("No policy can win: holes cut the goal off", "edit the map")
    default_steps = _default_settings(run.settings)[shared.MAX_STEPS]
    if steps >= default_steps and run.settings[shared.SLIPPERY]:
        detail = f"Every route slides past holes. {run.world.how_to_ease}".strip()
        return Finding(cause, "turn slippery off", {"slippery": False}, detail)
    longer = _longer_step_limit(run, default_steps)
    detail = f"The step limit of {steps:,} cuts episodes off too soon."
    return Finding(cause, f"allow {longer:,} steps", {"max_steps": longer}, detail)


def _findings(evidence: Evidence) -> Iterator[Finding]:
    checks: tuple[Callable[[Evidence], Finding | None], ...]
    if evidence.run.world.max_steps < evidence.defaults[shared.MAX_STEPS] and (
        cut := _cut_off(evidence)
    ):
        yield cut
    elif idling := _waiting_is_free(evidence):
        yield idling
    elif evidence.never_won():
        yield _exploration_ended(evidence) or _goal_never_reached(evidence)
    else:
        checks = (
            _exploration_too_short,
            lambda evidence: exploration_unfinished(evidence.run.settings, evidence.run.episodes),
            _buckets_unvisited,
            _policy_flips,
            lambda evidence: _loops(evidence) or _cut_off(evidence),
        )
        yield from (finding for check in checks if (finding := check(evidence)))


def _exploration_ended(evidence: Evidence) -> Finding | None:
    run, settings = evidence.run, evidence.run.settings
    if shared.EPSILON not in settings.in_effect or evidence.defaults[shared.EPSILON] == 0:
        return None
    schedule = run.schedule
    is_too_short = schedule.epsilon_in(min(run.episodes, _LEAST_EPISODES)) <= 0.1
    if run.rates.epsilon > 0.1 or (schedule.random_ties and not is_too_short):
        return None
    slower = {"epsilon": 1.0, "epsilon_schedule": None, "epsilon_decay": 0.001, "ties": None}
    return Finding(
        "Exploration was over before the first reward",
        "explore for longer",
        slower,
        f"Epsilon is down to {brief(run.rates.epsilon, 2)}. Try epsilon 1, exp decay 0.001.",
    )


def _exploration_too_short(evidence: Evidence) -> Finding | None:
    """Such as from a decay of 0.999, meant for the multiply schedule and given to exp."""
    schedule = evidence.run.schedule
    if schedule.epsilon < 0.5 or schedule.epsilon_in(10) > 0.1:
        return None
    finding = _exploration_ended(evidence)
    return finding and replace(finding, cause="Exploration was over within ten episodes")


def exploration_unfinished(settings: Settings, done: int = 0) -> Finding | None:
    """The default decay suits the default episodes, and a far shorter run never stops exploring."""
    decay_settings = {"epsilon_decay", "epsilon_min", "epsilon_hold", "epsilon_schedule"}
    if shared.EPSILON_DECAY not in settings.in_effect or decay_settings & {*settings.chosen}:
        return None
    schedule, episodes = make_schedule(settings, settings.world), settings[shared.EPISODES]
    left = schedule.epsilon_in(max(episodes, done))
    if episodes < _LEAST_EPISODES or left <= 0.5 or not schedule.decay:
        return None
    decay = float(f"{5 / episodes:.2g}")
    return Finding(
        f"Epsilon is still {brief(left, 2)} after {counted(max(episodes, done), 'episode')}",
        f"set epsilon-decay to {decay:g}",
        {"epsilon_decay": decay},
        "Its default decay is for a longer run, so most moves are random to the end.",
    )


def _goal_never_reached(evidence: Evidence) -> Finding:
    run = evidence.run
    cause = f"Goal never reached in {counted(run.episodes, 'episode')}"
    if run.settings.method.name == "sweeping":
        return _train_longer(evidence, cause)
    settings, untried = run.settings, []
    if shared.INITIAL_Q in settings.in_effect and settings[shared.INITIAL_Q] < 1:
        untried.append("an optimistic start (initial-q 1)")
    if shared.HOLE_PENALTY in settings.in_effect and not settings[shared.HOLE_PENALTY]:
        untried.append("a hole penalty")
    detail = ""
    if run.world.shaping and untried:
        detail = f"{' or '.join(untried)} also helps it to search.".capitalize()
    changes: dict[str, Any] = {setting.name: None for setting in settings.method.settings}
    # It needs a few episodes for each state.
    changes |= {"agent": "sweeping", "episodes": int(round_step(max(4 * len(run.q), 1000)))}
    return Finding(cause, "switch to sweeping", changes, detail)


def _cut_off(evidence: Evidence) -> Finding | None:
    run = evidence.run
    if not run.world.has_goal or evidence.timed_out() <= 0.5:
        return None
    longer = _longer_step_limit(run, evidence.defaults[shared.MAX_STEPS])
    limit = counted(run.world.max_steps, "step")
    cause = f"{evidence.timed_out():.0%} of episodes are cut off at {limit}"
    if run.world.max_steps >= evidence.defaults[shared.MAX_STEPS]:
        return _train_longer(evidence, cause)  # the step limit is long enough for a good policy
    return Finding(cause, f"allow {longer:,} steps", {"max_steps": longer})


def _waiting_is_free(evidence: Evidence) -> Finding | None:
    run, settings = evidence.run, evidence.run.settings
    is_free = settings[shared.GAMMA] == 1 and not settings[shared.STEP_COST]
    if not (is_free and run.world.pays_for_the_goal_alone):
        return None
    if evidence.ending_chance >= 0.5 and evidence.timed_out() <= 0.5:
        return None
    detail, gamma = "With gamma 1, waiting costs nothing.", evidence.defaults[shared.GAMMA]
    return Finding(_LOOPS, f"set gamma to {gamma}", {"gamma": None}, detail)


def _loops(evidence: Evidence) -> Finding | None:
    settings = evidence.run.settings
    if (
        evidence.ending_chance >= 0.5
        or shared.GAMMA not in settings.in_effect
        or not settings.world.has_ending
    ):
        return None
    if settings[shared.GAMMA] < 0.8:
        detail = "With so low a gamma, the goal is too far off to count."
        return Finding(_LOOPS, "set gamma to 0.99", {"gamma": 0.99}, detail)
    finding = _train_longer(evidence, _LOOPS)
    if evidence.timed_out() < 0.5:
        return replace(finding, detail="Training gets out of them, by exploring and learning.")
    return finding


def _policy_flips(evidence: Evidence) -> Finding | None:
    run, scores = evidence.run, np.array(evidence.run.curve.values[-12:])
    if run.rates.alpha < 0.3 or run.rates.alpha <= evidence.defaults[shared.ALPHA]:
        return None
    if run.world.exact and not run.world.model.is_random:
        return None
    if (np.diff(scores) < -0.1 * np.abs(scores).max(initial=1e-9)).sum() < 2:
        return None
    lower = min(evidence.defaults[shared.ALPHA], 0.1)
    return Finding(
        f"Alpha {brief(run.rates.alpha, 2)} is so high that the policy keeps flipping",
        f"set alpha to {brief(lower)}",
        {"alpha": lower},
        f"Lately the score has swung from {brief(scores.min())} to {brief(scores.max())}.",
    )


def _buckets_unvisited(evidence: Evidence) -> Finding | None:
    run = evidence.run
    if BUCKETS not in run.settings.in_effect:
        return None
    share = float((row_sums(run.visits) > 0).mean())
    if share > 0.25:
        return None
    cause = f"Only {brief(100 * share, 2)}% of the buckets have been visited"
    if run.world.axes == evidence.defaults.world.axes:
        return Finding(cause, "use fewer buckets, or narrower ranges")
    changes = {"buckets": None, "ranges": None, "rounding": None}
    return Finding(cause, f"use buckets {evidence.defaults[BUCKETS]}", changes)


def _train_longer(evidence: Evidence, cause: str) -> Finding:
    # A user's world gets many episodes by default only to suit its slow default decay.
    has_own_decay = (
        evidence.run.world.scales_defaults and "epsilon_decay" in evidence.run.settings.chosen
    )
    episodes = max(
        4 * evidence.run.episodes, 0 if has_own_decay else evidence.defaults[shared.EPISODES]
    )
    return Finding(cause, f"train on to {episodes:,} episodes", {"episodes": episodes})


def _longer_step_limit(run: Run, defaults: int) -> int:
    steps = run.world.max_steps
    return defaults if steps < defaults else min(4 * steps, int(shared.MAX_STEPS.high))


def _default_settings(settings: Settings) -> Settings:
    world = settings.world
    kept = ["env", "env_arg", "agent", *(s.name for s in world.settings if s not in BUCKETING)]
    if BUCKETS.name not in world.defaults(settings):  # there are none to fall back on
        kept += ["buckets", "ranges"]
    return Settings(**{name: value for name, value in settings.chosen.items() if name in kept})

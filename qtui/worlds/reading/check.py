"""Checks a table against real episodes, which finds state and chance that reading cannot see."""

import math
import random
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache

from qtui.slices import Job
from qtui.worlds.masks import mask_of
from qtui.worlds.model import Model
from qtui.worlds.progress import Progress
from qtui.worlds.reading.failure import GaveUp
from qtui.worlds.reading.process import Subject
from qtui.worlds.seeding import seed_globals

_LEAST_STEPS, _MOST_STEPS, _STEPS_A_CELL = 5000, 25_000, 30
_LONGEST_EPISODE = 1000
_FALSE_ALARM = 1e-9
"""The most likely that a right table is to fail on one outcome's count."""

_Seen = tuple[int, float, bool]
"""A row, a reward, and whether the episode is over."""
_Belief = tuple[tuple[int, float], ...]
"""The chance of each inner state, given what has been seen."""


def checking(model: Model, subject: Subject, progress: Progress, thorough: bool) -> Job[None]:
    """Every step must be one of the table's outcomes, and come about as often as it says."""
    actions, env, dice = model.shape[1], subject.make_env(), random.Random(0)

    @cache
    def expected(belief: _Belief, action: int) -> dict[_Seen, tuple[float, _Belief]]:
        if action < 0:
            starts = zip(model.start_chances.tolist(), model.starts.tolist(), strict=True)
            return _by_sight(model, ((chance, state, 0.0, False) for chance, state in starts))
        return _by_sight(model, _outcomes(model, belief, action))

    counts: defaultdict[tuple[_Belief, int], Counter[_Seen]] = defaultdict(Counter)

    def take(belief: _Belief, action: int, seen: _Seen) -> _Belief:
        if seen not in (possible := expected(belief, action)):
            raise GaveUp(f"a real episode did what its table rules out{_where(model, belief)}")
        counts[belief, action][seen] += 1
        return possible[seen][1]

    steps = min(max(_STEPS_A_CELL * progress.states * actions, _LEAST_STEPS), _MOST_STEPS)
    last_call = progress.calls + steps * (4 if thorough else 1)
    seed_globals(0)
    seed: int | None = 0
    while progress.calls < last_call:
        (observation, info), seed = env.reset(seed=seed), None
        belief = take((), -1, (row := subject.encode(observation), 0.0, False))
        # A habit for each episode, since a walk at random stays near the start.
        habit, steadiness = dice.choices(range(actions), k=2), dice.random()
        for time in range(1, (model.limit or _LONGEST_EPISODE) + 1):
            allowed = (mask_of(env, info) if subject.masks else None) or (True,) * actions
            if allowed != ((True,) * actions if model.allowed is None else (*model.allowed[row],)):
                raise GaveUp(f"a real episode had another action mask{_where(model, belief)}")
            action = dice.choice(habit) if dice.random() < steadiness else dice.randrange(actions)
            while not allowed[action]:
                action = dice.randrange(actions)
            observation, reward, ended, cut, info = env.step(subject.first_action + action)
            progress.calls += 1
            yield
            if time == model.limit:
                if not (ended or cut):
                    raise GaveUp("a real episode went on past its step limit")
                break
            row, is_over = subject.encode(observation), bool(ended or cut)
            belief = take(belief, action, (row, round(float(reward), 9), is_over))
            if is_over or progress.calls >= last_call:
                break
    for (belief, action), seen in counts.items():
        for sight, (chance, _) in expected(belief, action).items():
            if _is_implausible(seen[sight], seen.total(), chance):
                raise GaveUp(f"real episodes have other odds than its table{_where(model, belief)}")


def _outcomes(
    model: Model, belief: _Belief, action: int
) -> Iterable[tuple[float, int, float, bool]]:
    for state, weight in belief:
        span = slice(*model.first[state * model.shape[1] + action :][:2])
        columns = weight * model.chance[span], model.next_state[span], model.reward[span]
        over = model.ended[span] | model.cut[span]
        yield from zip(*(column.tolist() for column in (*columns, over)), strict=True)


def _by_sight(
    model: Model, outcomes: Iterable[tuple[float, int, float, bool]]
) -> dict[_Seen, tuple[float, _Belief]]:
    weights: defaultdict[_Seen, Counter[int]] = defaultdict(Counter)
    for chance, state, reward, is_over in outcomes:
        if chance:
            weights[int(model.rows[state]), round(reward, 9), is_over][state] += chance  # type: ignore[assignment]
    return {
        seen: (total := sum(each.values()), tuple((s, w / total) for s, w in sorted(each.items())))
        for seen, each in weights.items()
    }


def _is_implausible(times: int, tries: int, chance: float) -> bool:
    """By Chernoff's bound."""
    share = times / tries
    pairs = (share, chance), (1 - share, 1 - chance)
    divergence = sum(seen * math.log(seen / max(due, 1e-15)) for seen, due in pairs if seen > 0)
    return tries * divergence > -math.log(_FALSE_ALARM)


def _where(model: Model, belief: _Belief) -> str:
    return f", in state {model.rows[belief[0][0]]}" if belief else ", at its start"

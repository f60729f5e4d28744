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
from qtui.worlds.reading.graph import EnvToRead
from qtui.worlds.seeding import seed_globals

_LEAST_STEPS, _MOST_STEPS, _STEPS_A_CELL = 5000, 25_000, 30
_LONGEST_EPISODE = 1000
_FALSE_ALARM = 1e-9
"""A bound on the chance that a correct table fails the check of one outcome's count."""
_RESET = -1
"""In place of an action."""

_Seen = tuple[int, float, bool]
"""A row, a reward, and whether the episode is over."""
_Belief = tuple[tuple[int, float], ...]
"""The chance of each inner state, given what has been seen."""


def checking(model: Model, source: EnvToRead, progress: Progress, thorough: bool) -> Job[None]:
    """Every step must be one of the table's outcomes, and come about as often as it says."""
    actions, env, rng = model.shape[1], source.make_env(), random.Random(0)

    @cache
    def expected(belief: _Belief, action: int) -> dict[_Seen, tuple[float, _Belief]]:
        if action == _RESET:
            starts = zip(model.start_chances.tolist(), model.starts.tolist(), strict=True)
            return _by_what_is_seen(
                model, ((chance, state, 0.0, False) for chance, state in starts)
            )
        return _by_what_is_seen(model, _outcomes(model, belief, action))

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
        observation, info = env.reset(seed=seed)
        row, seed = source.encode(observation), None
        belief = take((), _RESET, (row, 0.0, False))
        # Each episode favours two actions, since a walk at random stays near the start.
        favourites, bias = rng.choices(range(actions), k=2), rng.random()
        for time in range(1, (model.limit or _LONGEST_EPISODE) + 1):
            allowed = (mask_of(env, info) if source.masks else None) or (True,) * actions
            if allowed != ((True,) * actions if model.allowed is None else (*model.allowed[row],)):
                raise GaveUp(f"a real episode had another action mask{_where(model, belief)}")
            action = rng.choice(favourites) if rng.random() < bias else rng.randrange(actions)
            while not allowed[action]:
                action = rng.randrange(actions)
            observation, reward, ended, cut, info = env.step(source.first_action + action)
            progress.calls += 1
            yield
            if time == model.limit:
                if not (ended or cut):
                    raise GaveUp("a real episode went on past its step limit")
                break
            row, is_over = source.encode(observation), bool(ended or cut)
            belief = take(belief, action, (row, round(float(reward), 9), is_over))
            if is_over or progress.calls >= last_call:
                break
    for (belief, action), seen in counts.items():
        for outcome, (chance, _) in expected(belief, action).items():
            if _is_implausible(seen[outcome], seen.total(), chance):
                raise GaveUp(f"real episodes have other odds than its table{_where(model, belief)}")


def _outcomes(
    model: Model, belief: _Belief, action: int
) -> Iterable[tuple[float, int, float, bool]]:
    for state, weight in belief:
        pair = state * model.shape[1] + action
        span = slice(model.first[pair], model.first[pair + 1])
        columns = weight * model.chance[span], model.next_state[span], model.reward[span]
        over = model.ended[span] | model.cut[span]
        yield from zip(*(column.tolist() for column in (*columns, over)), strict=True)


def _by_what_is_seen(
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
    """Whether so many `times` in so many `tries` are too far from `chance`, by Chernoff's bound."""
    share = times / tries
    pairs = (share, chance), (1 - share, 1 - chance)
    divergence = sum(seen * math.log(seen / max(due, 1e-15)) for seen, due in pairs if seen > 0)
    return tries * divergence > -math.log(_FALSE_ALARM)


def _where(model: Model, belief: _Belief) -> str:
    return f", in state {model.rows[belief[0][0]]}" if belief else ", at its start"

"""The settings in the form that the loop reads, and how rates change by episode."""

import math
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np

from qtui.agents.base import Rates
from qtui.arrays import Mask, Numbers, Table
from qtui.jit import compiled
from qtui.settings import Values, shared
from qtui.text import brief
from qtui.worlds import World

EXP, MULTIPLY, LINEAR = range(3)


@compiled
class Schedule(NamedTuple):
    alpha: float
    alpha_decay: float
    alpha_from: int
    epsilon: float
    floor: float
    decay: float
    shape: int
    epsilon_from: int
    settled: float
    """Episodes of decay after which epsilon is as good as at its floor."""
    refresh_always: bool
    gamma: float
    temperature: float
    random_ties: bool
    step_cost: float
    penalties: Table
    """Taken off the reward for an ending, by the state that it is in."""
    learn_last_step: bool
    exploring_starts: bool
    max_steps: int
    actions: tuple[int, ...]
    allowed: Mask | None
    is_prediction: bool
    guesses: Numbers

    def epsilon_in(self, episode: int) -> float:
        n = max(episode - self.epsilon_from, 0)
        if n > self.settled:
            return self.floor
        if self.shape == EXP:
            left = math.exp(-self.decay * n) if self.decay else 1.0
            return self.floor + (self.epsilon - self.floor) * left
        if self.shape == MULTIPLY:
            return max(self.floor, self.epsilon * math.pow(self.decay, float(n)))
        return max(self.floor, self.epsilon - self.decay * n)

    def rates_in(self, episode: int, epsilon_episode: int) -> Rates:
        alpha = self.alpha
        if self.alpha_decay > 0:
            alpha *= math.exp(-self.alpha_decay * (episode - self.alpha_from))
        epsilon = self.epsilon_in(epsilon_episode)
        return Rates(
            alpha,
            self.gamma,
            epsilon,
            self.temperature,
            self.random_ties,
            self.actions,
            self.allowed,
            self.is_prediction,
            self.guesses,
        )


def make_schedule(values: Values, world: World) -> Schedule:
    softmax = values[shared.EXPLORATION] == "softmax"
    epsilon = 0.0 if softmax else values[shared.EPSILON]
    floor, decay = min(values[shared.EPSILON_MIN], epsilon), values[shared.EPSILON_DECAY]
    shape = [*shared.EPSILON_SCHEDULE.choices].index(values[shared.EPSILON_SCHEDULE])
    return Schedule(
        alpha=values[shared.ALPHA],
        alpha_decay=values[shared.ALPHA_DECAY],
        alpha_from=0,
        epsilon=epsilon,
        floor=floor,
        decay=decay,
        shape=shape,
        epsilon_from=values[shared.EPSILON_HOLD],
        settled=60 / decay if shape == EXP and decay else math.inf,
        refresh_always=values[shared.EPSILON_REFRESH] == "always",
        gamma=values[shared.GAMMA],
        temperature=values[shared.TEMPERATURE] if softmax else 0.0,
        random_ties=values[shared.TIES] == "random",
        step_cost=values[shared.STEP_COST],
        penalties=np.where(world.penalized, values[shared.HOLE_PENALTY], 0.0),
        learn_last_step=values[shared.LEARN_LAST_STEP],
        exploring_starts=values[shared.EXPLORING_STARTS],
        max_steps=world.episode_limit,
        actions=tuple(range(len(world.actions))),
        allowed=world.allowed,
        # Saved runs through Gymnasium have made that draw, and must go on as they would have.
        is_prediction=len(world.actions) == 1 and not world.through_gymnasium,
        guesses=np.zeros(1 << world.table_shape[0].bit_length(), np.uint32),
    )


class Change(NamedTuple):
    """A setting that was changed during the run."""

    episode: int
    steps: int
    name: str
    old: Any
    new: Any


def schedule_after(changes: Iterable[Change], values: Values, world: World) -> Schedule:
    """A rate decays from where it was last set; alpha also from where its decay was."""
    schedule = make_schedule(values, world)
    faded, alpha_from, epsilon_from = 0.0, 0, schedule.epsilon_from
    for episode, _, name, old, _ in changes:
        if name in ("alpha", "alpha_decay"):
            faded = 0.0 if name == "alpha" else faded + old * (episode - alpha_from)
            alpha_from = episode
        elif name == "epsilon":
            epsilon_from = max(epsilon_from, episode)
    alpha = schedule.alpha * math.exp(-faded)
    return schedule._replace(alpha=alpha, alpha_from=alpha_from, epsilon_from=epsilon_from)


def falls_at_once(schedule: Schedule) -> bool:
    return schedule.epsilon > schedule.floor >= schedule.epsilon_in(schedule.epsilon_from + 1)


def describe_epsilon(schedule: Schedule, episodes: int) -> str:
    """Sources mean three things by "decay", so spell out the formula and where it leads."""
    start, floor, decay = (brief(x, 6) for x in (schedule.epsilon, schedule.floor, schedule.decay))
    formula = (
        f"{floor} + {brief(schedule.epsilon - schedule.floor, 6)} × exp(−{decay} n)",
        f"max({floor}, {start} × {decay}^n)",
        f"max({floor}, {start} − {decay} n)",
    )[schedule.shape]
    first = schedule.epsilon_from
    if first:
        formula += f" from episode {first:,}"
    if falls_at_once(schedule):
        return f"{formula}: at its floor after one episode"
    course = (brief(schedule.epsilon_in(n), 2) for n in (0, episodes // 2, episodes))
    return "{}: {} at the start, {} halfway, {} at the end".format(formula, *course)

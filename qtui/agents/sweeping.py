"""Optimistic prioritized sweeping (after Moore and Atkeson 1993; van Seijen and Sutton 2013).

It counts what follows each (s,a), and solves that model twice:

    Q(s,a) = (Σ (r + gamma × V(s')) over the tries + k × imagined) / (tries + k)

It acts on a hopeful solution, in which k imaginary tries went as well as any could, so that what is
rarely tried looks promising. It reports a sober one, in which they came to nothing. After each step
the states whose values have moved most pass the change on to those that lead to them.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Method, Rates, Start, Step, Table, Update
from qtui.agents.choice import best_value, choose
from qtui.agents.counts import NONE, Counts, no_counts
from qtui.agents.priority import Queue, empty_queue
from qtui.jit import compiled
from qtui.settings import Setting
from qtui.settings.shared import EPSILON_GREEDY, GAMMA, MAX_STEPS, SHAPING, TIES

OPTIMISM = Setting(
    "optimism",
    0.1,
    "Imaginary best-case tries of each action. More explores for longer.",
    low=0,
    high=1000,
    live=True,
)
CAUTION = Setting(
    "caution",
    0.0,
    "Imaginary worthless tries of each action in the table on show. More distrusts good luck.",
    low=0,
    high=1000,
    live=True,
)
BACKUPS = Setting(
    "backups",
    20,
    "The most states that pass a change on after each step.",
    low=0,
    high=100_000,
    live=True,
)
SMALLEST_CHANGE = 1e-5
GAMMA_USED, TRIES, IMAGINED = range(3)


@compiled
class Solution(NamedTuple):
    q: Table
    passed_on: Table
    """Each state's value, as the states that lead to it last heard it."""
    queue: Queue
    premises: Table
    """The gamma, the imaginary tries and their value that `q` was worked out with."""

    def assume(self, counts: Counts, tries: float, imagined: float, rates: Rates) -> None:
        premises = self.premises
        if (premises[GAMMA_USED], premises[TRIES], premises[IMAGINED]) == (
            rates.gamma,
            tries,
            imagined,
        ):
            return
        premises[GAMMA_USED], premises[TRIES], premises[IMAGINED] = rates.gamma, tries, imagined
        for state in range(len(self.q)):
            if counts.first_arrival[state] == NONE:
                self.passed_on[state] = imagined
        for state in range(len(self.q)):
            for action in range(len(rates.actions)):
                self.work_out(counts, state, action)
            self.notice(state, rates)

    def work_out(self, counts: Counts, state: int, action: int) -> None:
        seen, tries = counts.entries, counts.tries[state, action]
        gamma, extra, imagined = (
            self.premises[GAMMA_USED],
            self.premises[TRIES],
            self.premises[IMAGINED],
        )
        total, entry = extra * imagined, counts.first_outcome[state, action]
        while entry != NONE:
            future = 0.0 if seen.ended[entry] else self.passed_on[seen.next_state[entry]]
            total += seen.total_reward[entry] + seen.times[entry] * gamma * future
            entry = seen.next_outcome[entry]
        self.q[state, action] = total / (tries + extra) if tries else imagined

    def notice(self, state: int, rates: Rates) -> None:
        value = best_value(self.q, state, rates)
        change = abs(value - self.passed_on[state])
        if change > SMALLEST_CHANGE * abs(value):
            self.queue.push(state, change)

    def absorb(self, counts: Counts, step: Step, backups: int, rates: Rates) -> None:
        self.work_out(counts, step.state, step.action)
        self.notice(step.state, rates)
        seen = counts.entries
        for _ in range(backups):
            if self.queue.length[0] == 0:
                break
            state = self.queue.take()
            value = best_value(self.q, state, rates)
            change, self.passed_on[state] = value - self.passed_on[state], value
            entry = counts.first_arrival[state]
            while entry != NONE:
                if not seen.ended[entry]:
                    pair = seen.state[entry], seen.action[entry]
                    share = seen.times[entry] / (counts.tries[pair] + self.premises[TRIES])
                    self.q[pair] += rates.gamma * share * change
                    self.notice(pair[0], rates)
                entry = seen.next_arrival[entry]


@compiled
class Sweeping(NamedTuple):
    sober: Solution
    hopeful: Solution
    counts: Counts
    best_reward: Table
    optimism: float
    caution: float
    backups: int
    max_steps: int

    @property
    def q(self) -> Table:
        return self.sober.q

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.hopeful.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        best = self.best_reward[0] = max(self.best_reward[0], step.reward)
        horizon = 1 / max(1 - rates.gamma, 1 / self.max_steps)
        old = self.sober.q[step.state, step.action]
        self.sober.assume(self.counts, self.caution, 0.0, rates)
        self.hopeful.assume(self.counts, self.optimism, max(best, best * horizon), rates)
        self.counts.observe_step(step)
        self.sober.absorb(self.counts, step, self.backups, rates)
        self.hopeful.absorb(self.counts, step, self.backups, rates)
        tries = float(self.counts.tries[step.state, step.action])
        return Update(True, old, 1 / tries, tries, self.sober.q[step.state, step.action])


def _create(start: Start) -> Sweeping:
    def solution() -> Solution:
        states = start.shape[0]
        return Solution(np.zeros(start.shape), np.zeros(states), empty_queue(states), np.zeros(3))

    settings = start.settings
    return Sweeping(
        sober=solution(),
        hopeful=solution(),
        counts=no_counts(start.shape),
        best_reward=np.array([1.0 if start.best_reward is None else start.best_reward]),
        optimism=settings[OPTIMISM],
        caution=settings[CAUTION],
        backups=settings[BACKUPS],
        max_steps=settings[MAX_STEPS],
    )


METHOD = Method(
    "sweeping",
    "plans on what it has counted; needs the fewest episodes",
    _create,
    settings=(GAMMA, OPTIMISM, CAUTION, BACKUPS, *EPSILON_GREEDY, TIES, *SHAPING),
    defaults={"epsilon": 0.0, "episodes": 1000},
    explains="{cell} {old} → {new}, from its {future} tries; sweeping moved {others}",
    adopt=None,
)

"""Optimistic prioritized sweeping (after Moore and Atkeson 1993; van Seijen and Sutton 2013).

It counts what follows each (s,a), and solves that model twice:

    Q(s,a) = (Σ (r + gamma × V(s')) over the tries + k × hope) / (tries + k)

It acts on an optimistic solution, in which k imaginary tries went as well as any could, so that
what is rarely tried looks promising. It reports a plain one, with k = 0. After each step the states
whose values have moved most pass the change on to those that lead to them.

A few tries give rough odds, and the wrong action may look best by luck. So if outcomes have proved
about equally likely, the plain solution counts each one that it has seen some extra times.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from qtui.agents.base import Method, Rates, Start, Step, Update
from qtui.agents.choice import best_value, choose
from qtui.agents.counts import NONE, Counts, no_counts
from qtui.agents.priority import Queue, empty_queue
from qtui.arrays import Table
from qtui.jit import compiled
from qtui.settings import Setting, Span
from qtui.settings.shared import EPSILON_GREEDY, GAMMA, MAX_STEPS, SHAPING, TIES

OPTIMISM = Setting(
    "optimism",
    1.0,
    "Imaginary best-case tries of each action. More explores for longer.",
    low=0,
    high=1000,
    live=True,
    search=Span(0.03, 30),
)
BACKUPS = Setting(
    "backups",
    10,
    "The most states that pass a change on after each step.",
    low=0,
    high=100_000,
    live=True,
    search=Span(1, 50),
)
REPLAN_EACH_STEP = Setting(
    "replan_each_step",
    True,
    "Whether the policy that it acts on may change during an episode, or only between them.",
)
SMALLEST_CHANGE = 1e-4
"""As a share of the value. Smaller changes wait until they add up, so a settled model is cheap."""
TRIES_PER_OUTCOME = 5
"""With fewer, the rare outcomes are still unseen, and the rest look more even than they are."""
NEARLY_EVEN = 0.1
EXTRA_COUNT = 8
"""A Dirichlet prior of strength n expects an unevenness of about 1 / n, so this suits the above."""

GAMMA_USED, K, HOPE, EXTRA = range(4)
ONCE, RECURRING = range(2)
SUM, JUDGED = range(2)


@compiled
class Estimate(NamedTuple):
    q: Table
    weights: Table
    """The tries behind each cell, real and imaginary."""
    passed_on: Table
    """Each state's value, as the states that lead to it last heard it."""
    queue: Queue
    parameters: Table
    """The gamma, k, hope and extra count that `q` was worked out with."""

    def assume(self, counts: Counts, k: float, hope: float, extra: int, rates: Rates) -> None:
        """Work every cell out again if a parameter has changed, which is rare."""
        parameters = self.parameters
        if (
            parameters[GAMMA_USED] == rates.gamma
            and parameters[K] == k
            and parameters[HOPE] == hope
            and parameters[EXTRA] == extra
        ):
            return
        parameters[GAMMA_USED], parameters[EXTRA] = rates.gamma, extra
        parameters[K], parameters[HOPE] = k, hope
        for state in range(len(self.q)):
            if counts.first_arrival[state] == NONE:
                self.passed_on[state] = hope
        for state in range(len(self.q)):
            self.work_out_row(counts, state, rates)

    def work_out_row(self, counts: Counts, state: int, rates: Rates) -> None:
        for action in range(len(rates.actions)):
            self.work_out(counts, state, action)
        self.notice(state, rates)

    def work_out(self, counts: Counts, state: int, action: int) -> None:
        gamma, k, hope = self.parameters[GAMMA_USED], self.parameters[K], self.parameters[HOPE]
        seen, tries, extra = counts.entries, counts.tries[state, action], self.parameters[EXTRA]
        total, weight, entry = k * hope, tries + k, counts.first_outcome[state, action]
        while entry != NONE:
            future = 0.0 if seen.ended[entry] else self.passed_on[seen.next_state[entry]]
            total += seen.total_reward[entry] + seen.times[entry] * gamma * future
            if extra:
                total += extra * (seen.total_reward[entry] / seen.times[entry] + gamma * future)
                weight += extra
            entry = seen.next_outcome[entry]
        self.q[state, action] = total / weight if tries else hope
        self.weights[state, action] = weight

    def notice(self, state: int, rates: Rates) -> None:
        value = best_value(self.q, state, rates)
        change = abs(value - self.passed_on[state])
        if change > SMALLEST_CHANGE * abs(value):
            self.queue.push(state, change)

    def absorb(self, counts: Counts, step: Step, backups: int, rates: Rates) -> None:
        self.work_out(counts, step.state, step.action)
        self.notice(step.state, rates)
        self.sweep(counts, backups, rates)

    def absorb_later(self, counts: Counts, step: Step, backups: int, rates: Rates) -> None:
        """Until the episode is over, its states wait at the head of the queue."""
        self.queue.push(step.state, math.inf)
        if step.last:
            while self.queue.greatest_urgency() == math.inf:
                self.work_out_row(counts, self.queue.take(), rates)
            self.sweep(counts, backups * (step.time + 1), rates)

    def sweep(self, counts: Counts, backups: int, rates: Rates) -> None:
        seen, extra = counts.entries, self.parameters[EXTRA]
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
                    share = (seen.times[entry] + extra) / self.weights[pair]
                    self.q[pair] += rates.gamma * share * change
                    self.notice(pair[0], rates)
                entry = seen.next_arrival[entry]


@compiled
class Sweeping(NamedTuple):
    plain: Estimate
    optimistic: Estimate
    counts: Counts
    best_rewards: Table
    """The most that a step can earn, and the most seen on a step that was not an ending."""
    unevenness: Table
    """Its sum over the judgements so far, and their number."""
    optimism: float
    backups: int
    replan_each_step: bool
    max_steps: int

    @property
    def q(self) -> Table:
        return self.plain.q

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.optimistic.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        old = self.plain.q[step.state, step.action]
        self.plain.assume(self.counts, 0.0, 0.0, self.extra_count(), rates)
        self.optimistic.assume(self.counts, self.optimism, self.hope_after(step, rates), 0, rates)
        self.counts.observe_step(step)
        self.judge_unevenness(step.state, step.action)
        self.plain.absorb(self.counts, step, self.backups, rates)
        if self.replan_each_step:
            self.optimistic.absorb(self.counts, step, self.backups, rates)
        else:
            self.optimistic.absorb_later(self.counts, step, self.backups, rates)
        tries = self.counts.tries[step.state, step.action]
        return Update(True, old, 1 / tries, 0.0, self.plain.q[step.state, step.action])

    def judge_unevenness(self, state: int, action: int) -> None:
        """How much more often two tries agree than if their outcomes were equally likely.

        That is about 0 for a fair die, and near 1 for a coin that nearly always falls one way.
        """
        tries = self.counts.tries[state, action]
        if tries > 1 and tries & (tries - 1) == 0:  # each time that they have doubled
            outcomes, agreement = self.counts.variety(state, action)
            if outcomes > 1 and tries >= TRIES_PER_OUTCOME * outcomes:
                self.unevenness[SUM] += outcomes * agreement - 1
                self.unevenness[JUDGED] += 1

    def extra_count(self) -> int:
        """It takes evidence: the mean begins as if one action had been very uneven."""
        is_even = self.unevenness[SUM] + 1 < NEARLY_EVEN * (self.unevenness[JUDGED] + 1)
        return EXTRA_COUNT if is_even else 0

    def hope_after(self, step: Step, rates: Rates) -> float:
        """The best case: the largest reward once, or the largest that can recur on every step.

        Hoping for a goal's reward on every step would keep it exploring for far too long.
        """
        best = self.best_rewards
        best[ONCE] = max(best[ONCE], step.reward)
        if not step.ended:
            best[RECURRING] = max(best[RECURRING], step.reward)
        horizon = 1 / max(1 - rates.gamma, 1 / self.max_steps)
        return float(max(best[ONCE], best[RECURRING] * horizon))


def _create(start: Start) -> Sweeping:
    def estimate() -> Estimate:
        states, q, weights = start.shape[0], np.zeros(start.shape), np.zeros(start.shape)
        return Estimate(q, weights, np.zeros(states), empty_queue(states), np.zeros(4))

    return Sweeping(
        plain=estimate(),
        optimistic=estimate(),
        counts=no_counts(start.shape),
        best_rewards=np.array([1.0 if start.best_reward is None else start.best_reward, 0.0]),
        unevenness=np.zeros(2),
        optimism=start.settings[OPTIMISM],
        backups=start.settings[BACKUPS],
        replan_each_step=start.settings[REPLAN_EACH_STEP],
        max_steps=start.settings[MAX_STEPS],
    )


def _lake_defaults(tiles: int) -> dict[str, float]:
    """The safe way over ice is a slow one, and the longer it is, the nearer gamma must be to 1.

    Each hole is found by falling in, from every side, so episodes grow with the tiles. A small lake
    can afford more optimism, which gives an unlucky action another chance.
    """
    return {
        "gamma": 0.998 if tiles <= 36 else 0.999 if tiles <= 1024 else 0.9995,
        "optimism": 1.5 if tiles <= 36 else 2.0 if tiles <= 100 else 1.0,
        "episodes": 1000 * math.ceil(tiles / 250),
    }


METHOD = Method(
    "sweeping",
    "plans on what it has counted; needs the fewest episodes",
    _create,
    settings=(GAMMA, OPTIMISM, BACKUPS, REPLAN_EACH_STEP, *EPSILON_GREEDY, TIES, *SHAPING),
    defaults={"epsilon": 0.0, "episodes": 1000},
    defaults_by_world={
        # Or it tries 3,000 cells many times over, and news is slow to cross 500 states.
        "Taxi": {"optimism": 0.3, "backups": 30},
        # A bucket's odds depend on how it is entered, so they are best counted under one policy.
        "CartPole": {"optimism": 0.2, "replan_each_step": False},
        "Blackjack": {"optimism": 10.0, "episodes": 50_000},  # One hand says very little.
    },
    defaults_by_size={"FrozenLake": _lake_defaults},
    explains="{cell} {old} → {new}, from its {tries} tries; sweeping moved {others}",
    fixed=SHAPING,
    adopt=None,
)

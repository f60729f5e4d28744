"""The agent behind a user's `update` and `choose`.

The loop is compiled once, and calls them by address. Where there is no address, or a compiled call
fails, it calls back into Python, which either does the work or finds the line that is to blame.
"""

import ctypes
import math
from typing import Any, NamedTuple

from numpy.random import Generator

from qtui.agents.base import FAILED_UPDATE, Rates, Step, Update
from qtui.agents.choice import EXPLORED, GREEDY, allows, best_value, choose, value_of
from qtui.agents.own.faults import LARGEST_VALUE
from qtui.agents.sarsa import ACTION, REASON, STATE, UNPLANNED, is_a_sound_plan, take_plan
from qtui.arrays import Indices, Table
from qtui.jit import call_at, compiled

_INT, _FLOAT = ctypes.c_int64, ctypes.c_double
UpdateCallback = ctypes.CFUNCTYPE(_INT, _INT, _INT, _FLOAT, *[_INT] * 4, *[_FLOAT] * 3)
ChooseCallback = ctypes.CFUNCTYPE(_INT, _INT, _FLOAT)
NOT_COMPILED, NOT_WRITTEN = 0, -1
HERE, NEXT = range(2)


@compiled
class FunctionAgent(NamedTuple):
    q: Table
    numbers: Table
    """The user's own settings."""
    planned: Indices
    """As in SARSA, for an `update` that takes `next_action`."""
    rows: Table
    """Of this state and the next, as they were before a call."""
    looks_ahead: bool
    update_at: int
    choose_at: int
    python_update: Any
    python_choose: Any

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        if self.looks_ahead and take_plan(self.planned, state):
            return self.planned[ACTION], self.planned[REASON]
        return self.pick(state, rates, rng)

    def pick(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        if self.choose_at == NOT_WRITTEN:
            return choose(self.q, state, rates, rng)
        self.hide_forbidden(HERE, state, rates)
        action = -1
        if self.choose_at != NOT_COMPILED:
            action = call_at(self.choose_at, (self.q, self.numbers, rng, state, rates.epsilon))
        if not (0 <= action < len(rates.actions) and allows(rates.allowed, state, action)):
            action = self.python_choose(state, rates.epsilon)
        self.show_forbidden(HERE, state, rates)
        value = value_of(self.q, state, max(action, 0), rates)
        return action, GREEDY if value == best_value(self.q, state, rates) else EXPLORED

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        q, state, next_state, next_action = self.q, step.state, step.next_state, 0
        if self.looks_ahead and not step.ended:
            next_action, reason = self.pick(next_state, rates, rng)
            if next_action < 0:
                return FAILED_UPDATE
            self.planned[ACTION], self.planned[REASON] = next_action, reason
        if self.looks_ahead:
            self.planned[STATE] = UNPLANNED if step.last else next_state
        old, future = q[state, step.action], 0.0
        if not step.ended:
            future = (
                q[next_state, next_action] if self.looks_ahead else best_value(q, next_state, rates)
            )
            self.hide_forbidden(NEXT, next_state, rates)
        self.hide_forbidden(HERE, state, rates)
        moved = state, step.action, step.reward, next_state, next_action
        how = rates.alpha, rates.gamma, rates.epsilon
        cut, status = step.last and not step.ended, -1
        if self.update_at != NOT_COMPILED:
            given = (q, self.numbers, rng) + moved + (step.ended, cut) + how  # noqa: RUF005
            status = call_at(self.update_at, given)
        if status < 0 or not abs(q[state, step.action]) < LARGEST_VALUE:
            q[state, step.action] = old
            status = self.python_update(*moved + (int(step.ended), int(cut)) + how)  # noqa: RUF005
        self.show_forbidden(HERE, state, rates)
        if not step.ended:
            self.show_forbidden(NEXT, next_state, rates)
        if status < 0:
            q[state, step.action] = old
            return FAILED_UPDATE
        return Update(True, old, rates.alpha, future, q[state, step.action])

    def hide_forbidden(self, row: int, state: int, rates: Rates) -> None:
        """With minus infinity in the table itself, the user's own maxima need no mask."""
        for action in range(len(rates.actions)):
            if not allows(rates.allowed, state, action):
                self.rows[row, action], self.q[state, action] = self.q[state, action], -math.inf

    def show_forbidden(self, row: int, state: int, rates: Rates) -> None:
        for action in range(len(rates.actions)):
            if not allows(rates.allowed, state, action):
                self.q[state, action] = self.rows[row, action]

    def is_sound(self, shape: tuple[int, int]) -> bool:
        return is_a_sound_plan(self.planned, shape)

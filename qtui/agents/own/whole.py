"""A whole agent in a user's file, written as the built-in ones are, and kept from doing harm."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from copy import deepcopy
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.random import Generator

from qtui import jit
from qtui.agents.base import FAILED_UPDATE, Method, Rates, Start, Step, Update
from qtui.agents.choice import DRAWN, GREEDY, allows
from qtui.agents.own.faults import UserSupervisor, blamed, runs_as_python
from qtui.agents.own.functions import NotCompiledError
from qtui.agents.supervisor import Tell
from qtui.errors import AgentError
from qtui.jit import Mode

_running = threading.local()


class WholeSupervisor(UserSupervisor):
    def __init__(self, method: Method, name: str, start: Start) -> None:
        try:
            agent: Any = method.create(start)
            is_whole = all(hasattr(agent, part) for part in ("_fields", "q", "act", "learn"))
        except Exception as error:
            raise blamed(error) from error
        if not is_whole:
            raise AgentError(f"{name}: an agent is a NamedTuple with q, act and learn.")
        if not (isinstance(agent.q, np.ndarray) and agent.q.shape == start.shape):
            raise AgentError(f"{name}: q must be an array of shape {start.shape}: start.table().")
        super().__init__(_checked(agent.__class__)(*agent), name)

    def loop(self, choose: Callable[[Mode], Any], mode: Mode, tell: Tell) -> Any:
        try:
            return choose(Mode.INTERPRETED if self.cannot_compile else mode)
        except Exception as error:
            from qtui.agents.own.compiler import obstacle

            self.cannot_compile = True
            tell(runs_as_python(error if isinstance(error, NotCompiledError) else obstacle(error)))
            return choose(Mode.INTERPRETED)

    @contextmanager
    def watching(self, agent: Any) -> Iterator[None]:
        _running.supervisor = self
        with super().watching(agent):
            yield

    def failed(self, state: int, step: Step, rates: Rates) -> None:
        """Compiled code knows no line numbers, so a copy does the same again in Python."""
        agent, rng = self.agent, np.random.default_rng(0)
        if not self.failure:
            with self.watching(copy := deepcopy(agent)):
                copy.learn(step, rates, rng) if step.time >= 0 else copy.act(state, rates, rng)
        self.agent = agent
        self.failure = self.failure or AgentError(f"{self.name} failed in state {state}.")


@jit.compiled
def _valid_choice(choice: Any, state: int, rates: Rates) -> tuple[int, int]:
    action, reason = choice
    if not (0 <= action < len(rates.actions) and allows(rates.allowed, state, action)):
        raise ValueError("act gave an action that this state does not have")
    return int(action), min(max(int(reason), GREEDY), DRAWN)


@jit.compiled
def _valid_update(update: Any) -> Update:
    made, old, alpha, future, new = update
    return Update(bool(made), float(old), abs(float(alpha)), float(future), float(new))


@cache
def _checked(cls: Any) -> Any:
    def attempt(work: Callable[[], Any], on_failure: Any) -> Any:
        try:
            return _running.supervisor.call(work)
        except BaseException as error:
            _running.supervisor.failure = error
            return on_failure

    def act(self: Any, state: int, rates: Rates, rng: Generator) -> Any:
        return attempt(
            lambda: _valid_choice(cls.act(self, state, rates, rng), state, rates), (-1, 0)
        )

    def learn(self: Any, step: Step, rates: Rates, rng: Generator) -> Any:
        return attempt(lambda: _valid_update(cls.learn(self, step, rates, rng)), FAILED_UPDATE)

    checked = type(cls.__name__, (cls,), {"__slots__": (), "act": act, "learn": learn})
    jit.compile_methods_by(checked, partial(_compiled_methods, cls))
    return checked


def _compiled_methods(cls: Any) -> dict[str, Any]:
    from qtui.agents.own.compiler import catching, guarded_methods

    methods = guarded_methods(cls)
    act, learn = methods["act"], methods["learn"]

    def checked_act(self: Any, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        try:
            return _valid_choice(act(self, state, rates, rng), state, rates)
        except Exception:
            return -1, 0

    def checked_learn(self: Any, step: Step, rates: Rates, rng: Generator) -> Update:
        try:
            return _valid_update(learn(self, step, rates, rng))
        except Exception:
            return FAILED_UPDATE

    return methods | {"act": catching(checked_act), "learn": catching(checked_learn)}

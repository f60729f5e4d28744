"""Turns what goes wrong in the user's code into a message, and keeps the table whole."""

import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from qtui.agents.own.functions import is_users_module
from qtui.agents.supervisor import Supervisor
from qtui.errors import AgentError
from qtui.watchdog import EndlessError, watching

T = TypeVar("T")

STEP_SECONDS = 1.5
LARGEST_VALUE = 1e30
"""A value beyond this has run away. No comparison with NaN holds, so one test finds both."""


class UserSupervisor(Supervisor):
    """An exception cannot cross compiled code, so this keeps it until the slice ends."""

    def __init__(self, agent: Any, name: str) -> None:
        super().__init__(agent)
        self.name = name
        self.failure: BaseException | None = None
        self._calls, self._is_calling = 0, False

    def call(self, function: Callable[..., T], *arguments: Any) -> T:
        try:
            self._calls, self._is_calling = self._calls + 1, True
            return function(*arguments)
        finally:
            self._is_calling = False

    @contextmanager
    def watching(self, agent: Any) -> Iterator[None]:
        self.agent, before = agent, agent.q.copy()
        call_under_way = lambda: self._calls if self._is_calling else None  # noqa: E731
        with watching(call_under_way, STEP_SECONDS), np.errstate(all="ignore"):
            yield
        if not (is_sound := np.abs(q := agent.q) < LARGEST_VALUE).all():
            state, action = np.argwhere(~is_sound)[0]
            words = f"{self.name} made Q({state}, {action}) {q[state, action]:g}."
            self.failure = self.failure or AgentError(f"{words} Such cells are put back.")
            np.copyto(q, before, where=~is_sound)

    def raise_failure(self) -> None:
        failure, self.failure = self.failure, None
        if failure:
            raise blamed(failure)


def runs_as_python(obstacle: object) -> str:
    return f"The agent runs as plain Python, which is slower, since {obstacle}."


def blamed(error: BaseException) -> BaseException:
    """With the user's file and line, the innermost of theirs."""
    if isinstance(error, AgentError | KeyboardInterrupt):
        return error
    places = [
        f"{Path(frame.f_code.co_filename).name}:{line}: "
        for frame, line in traceback.walk_tb(error.__traceback__)
        if is_users_module(frame.f_globals.get("__name__")) and frame.f_code.co_filename != "<qtui>"
    ]
    words = f"{type(error).__name__}: {str(error).rstrip('.')}".removesuffix(": ")
    if isinstance(error, EndlessError):
        words = f"still running after {error.seconds:g} s, as if in an endless loop"
    failure = AgentError(f"{''.join(places[-1:])}{words}.")
    failure.__cause__ = error
    return failure

"""Stands for the agent of a saved run, when the user has not named its code."""

from typing import Any, NamedTuple

from qtui.agents.base import Holds, Start
from qtui.agents.supervisor import Supervisor
from qtui.arrays import Table
from qtui.errors import AgentError
from qtui.jit import Mode
from qtui.settings.given import FROM_PYTHON


class Absent(NamedTuple):
    """What a run file says of its agent."""

    settings: tuple[tuple[str, Any], ...]
    holds: Holds


class OnlyTable(NamedTuple):
    q: Table


class AbsentSupervisor(Supervisor):
    def __init__(self, name: str, start: Start) -> None:
        super().__init__(OnlyTable(start.table()))
        self._name = name

    def follow(self, agent: Any, settings: Any) -> Any:
        return agent

    def loop(self, choose: Any, mode: Mode, tell: Any) -> Any:
        return choose(Mode.INTERPRETED)

    def watching(self, agent: Any) -> Any:
        if self._name.startswith(FROM_PYTHON):
            name = self._name.removeprefix(FROM_PYTHON)
            cure = "open it there with qtui.load(path, Settings(agent=...))"
            raise AgentError(f"This run's agent, {name}, was given in Python. To go on, {cure}.")
        raise AgentError(
            f"This run's agent is {self._name}, and opening a run never runs code. "
            "To go on, name that file yourself with --agent."
        )

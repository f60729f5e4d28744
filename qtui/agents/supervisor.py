"""Stands between a run and its agent. qtui's own agents need no watching; a user's does."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import TYPE_CHECKING, Any

from qtui.jit import Mode
from qtui.settings import Values

if TYPE_CHECKING:
    from qtui.agents.base import Rates, Step

Tell = Callable[[str], None]


class Supervisor:
    def __init__(self, agent: Any) -> None:
        self.agent = agent
        self.cannot_compile = False
        self.kept: dict[str, Any] = {}
        """Arrays of an agent whose code is not at hand, so that saving loses none."""

    def follow(self, agent: Any, settings: Values) -> Any:
        """A field that has the name of a setting takes its value."""
        names = [setting.name for setting in settings.in_effect if setting.name in agent._fields]
        return agent._replace(**{name: getattr(settings, name) for name in names})

    def loop(self, choose: Callable[[Mode], Any], mode: Mode, tell: Tell) -> Any:
        """The best form of the training loop that there is now."""
        return choose(mode)

    def for_compiled_loop(self, agent: Any, mode: Mode, tell: Tell) -> Any:
        return agent

    def watching(self, agent: Any) -> AbstractContextManager[None]:
        """Goes round each slice of training."""
        return nullcontext()

    def failed(self, state: int, step: "Step", rates: "Rates") -> None:
        """The agent has stopped the loop: while choosing in `state`, or learning from `step`."""

    def raise_failure(self) -> None:
        """Once a slice is over, and the run is whole."""

"""A terminal laboratory for tabular reinforcement learning.

>>> import qtui
>>> run = qtui.Run(qtui.Settings(slippery=False)).train()
>>> run.score().value
1.0
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qtui.errors import QtuiError

if TYPE_CHECKING:
    from qtui.api.compare import compare
    from qtui.api.evaluate import evaluate
    from qtui.api.load import load
    from qtui.api.result import stopped
    from qtui.api.run import Run
    from qtui.api.solve import solve
    from qtui.api.tune import tune
    from qtui.config.settings import Settings
    from qtui.ui.launch import show

__all__ = [
    "QtuiError",
    "Run",
    "Settings",
    "compare",
    "evaluate",
    "load",
    "show",
    "solve",
    "stopped",
    "tune",
]

_MODULES = {"Settings": "config.settings", "show": "ui.launch", "stopped": "api.result"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a command pays only for what it needs.
    if name not in __all__:
        raise AttributeError(f"module 'qtui' has no attribute {name!r}")
    module = _MODULES.get(name, f"api.{name.lower()}")
    return getattr(import_module(f"qtui.{module}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})

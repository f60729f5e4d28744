"""A terminal laboratory for tabular reinforcement learning.

>>> from qtui import Run, Settings
>>> run = Run(Settings(slippery=False)).train()
>>> run.score().value
1.0
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from qtui.errors import QtuiError

if TYPE_CHECKING:
    from qtui.config.settings import Settings
    from qtui.training.run import Run

__all__ = ["QtuiError", "Run", "Settings"]

_HOMES = {"Run": "qtui.training.run", "Settings": "qtui.config.settings"}


def __getattr__(name: str) -> Any:
    # Imported on first use, so that a command pays only for what it needs.
    if name not in _HOMES:
        raise AttributeError(f"module 'qtui' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)

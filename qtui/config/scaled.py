"""Defaults for a world that qtui has not met before, from its size and its rewards."""

from typing import Any

from qtui.agents.base import Method
from qtui.worlds import World


def scaled_defaults(world: World, method: Method) -> dict[str, Any]:
    return {}

"""Which actions an environment says are allowed."""

from typing import Any

from qtui.errors import WorldError


def mask_of(env: Any, info: Any) -> tuple[bool, ...] | None:
    """From `info["action_mask"]`, or else an `action_masks()` method. None if it has neither."""
    mask = info.get("action_mask") if isinstance(info, dict) else None
    layer = env
    while mask is None and layer is not None:
        mask = layer.action_masks() if hasattr(layer, "action_masks") else None
        layer = vars(layer).get("env")
    if mask is None:
        return None
    allowed = tuple(map(bool, mask))
    if len(allowed) != env.action_space.n:
        raise WorldError(f"its action mask has {len(allowed)} entries, not one for each action")
    return allowed if any(allowed) and not all(allowed) else None

"""Which actions an environment says are allowed."""

from typing import Any

from qtui.errors import WorldError


def mask_of(env: Any, info: Any) -> tuple[bool, ...] | None:
    """From `info["action_mask"]`, or else an `action_masks()` method.

    None if it has neither, or if the mask allows every action or none.
    """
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


def offers_mask(env: Any, info: Any) -> bool:
    """Even one that forbids nothing, for which `mask_of` gives None."""
    is_in_info = isinstance(info, dict) and "action_mask" in info
    return is_in_info or env.has_wrapper_attr("action_masks")

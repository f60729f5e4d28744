"""An environment's own picture in text, which Gymnasium calls its `ansi` rendering."""

from typing import Any

from qtui.worlds.old_gym import takes

_LONGEST_TEXT = 20_000


def renders_ansi(env: Any) -> bool:
    metadata = getattr(env, "metadata", {})
    return "ansi" in metadata.get("render_modes", metadata.get("render.modes", ()))


def render_ansi(env: Any) -> str:
    """Set its `render_mode` first. Old Gym's environments are given the mode as an argument."""
    core = getattr(env, "unwrapped", env)
    text = core.render(mode="ansi") if takes(core.render, "mode") else env.render()
    text = text.getvalue() if hasattr(text, "getvalue") else text
    return text[:_LONGEST_TEXT] if isinstance(text, str) else ""

"""The legend under a board: what its colours mean."""

import numpy as np

from qtui.render.canvas import Canvas
from qtui.render.layers import POLICY, Layer, action_shares, ranked_actions
from qtui.render.palette import Palette
from qtui.text import abbreviate


def draw_ramp(canvas: Canvas, layer: Layer) -> None:
    """On the panel's bottom border: the layer's name, and its colours between their two ends."""
    palette, width = canvas.palette, canvas.width - 2
    if not palette.has_colour:
        pieces = [(f" {layer.name} ", palette.muted)]
    elif layer.name == POLICY:
        pieces = _of_actions(layer, palette, width)
    else:
        low, high = map(abbreviate, layer.limits)
        count = max(3, min(16, width - len(layer.name + low + high) - 5))
        shades = palette.shades((np.arange(count) + 0.5) / count)
        pieces = _between(f"{layer.name} {low}", shades, high, palette)
    x = 1
    for text, ink in pieces:
        x = canvas.put(x, canvas.height - 1, text, ink)


def _of_actions(layer: Layer, palette: Palette, width: int) -> list[tuple[str, str]]:
    """Each action's name if all fit, and else only the first and the last."""
    world = layer.table.world
    actions = [world.actions[action] for action in ranked_actions(world)]
    shades = palette.shades(np.sort(action_shares(layer.table)))
    if sum(len(action.name) + 4 for action in actions) > width:
        some = shades[:: 1 + len(shades) // max(width - 16, 2)]
        return _between(f"{layer.name} {actions[0].glyph}", some, actions[-1].glyph, palette)
    pieces = []
    for action, shade in zip(actions, shades, strict=True):
        pieces += [(" ■", shade), (f" {action.name} ", palette.muted)]
    return pieces


def _between(first: str, shades: list[str], last: str, palette: Palette) -> list[tuple[str, str]]:
    squares = [("■", shade) for shade in shades]
    return [(f" {first} ", palette.muted), *squares, (f" {last} ", palette.muted)]

"""The cart and its pole, and the car on its hill."""

import math

import numpy as np

from qtui.render.canvas import Canvas
from qtui.render.chart import draw_dots
from qtui.render.plot import dots, stroke
from qtui.worlds.layout import Hill, Track


def draw_body(canvas: Canvas, scenery: Track | Hill, body: tuple[float, ...]) -> None:
    if canvas.width < 8 or canvas.height < 3:
        return
    if isinstance(scenery, Track):
        _draw_cart(canvas, scenery, *(body or (0, 0, 0, 0))[::2])
    else:
        _draw_car(canvas, scenery, body[0] if body else scenery.start)


def _draw_cart(canvas: Canvas, scenery: Track, position: float, angle: float) -> None:
    palette, track = canvas.palette, canvas.height - 1
    cart = "███████" if canvas.width > 40 else "█████"
    reach = (canvas.width - len(cart)) // 2
    x = canvas.width // 2 + round(reach * max(-1, min(position / scenery.end, 1)))
    canvas.put(0, track, "├" + "─" * (canvas.width - 2) + "┤", palette.faint)
    canvas.put(canvas.width // 2, track, "┴", palette.faint)
    canvas.put(x - len(cart) // 2, track, cart, palette.key)
    length = 4 * track - 1
    tip = 2 * x + 0.5 + length * math.sin(angle), length * math.cos(angle)
    ink = palette.bad if abs(angle) > scenery.fallen_angle else palette.accent
    draw_dots(canvas, stroke((2 * x + 0.5, 0), tip, (canvas.width, track)), ink, "bold")


def _draw_car(canvas: Canvas, scenery: Hill, position: float) -> None:
    palette, ends, hill = canvas.palette, scenery.ends, canvas.part(0, 1)
    xs = np.linspace(*ends, 2 * hill.width)
    heights = np.sin(scenery.waves * xs)
    draw_dots(hill, dots(xs, heights, ends, (-1, 1), (hill.width, hill.height)), palette.muted)

    def above(place: float) -> tuple[int, int]:
        x = round((place - ends[0]) / (ends[1] - ends[0]) * (hill.width - 1))
        share = (math.sin(scenery.waves * place) + 1) / 2
        return x, hill.height - 1 - round(share * (4 * hill.height - 1)) // 4

    canvas.put(*above(scenery.flag), "⚑", palette.good, attrs="bold")
    canvas.put(*above(position), "●", palette.accent, attrs="bold")

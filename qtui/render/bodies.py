"""The cart and its pole, and the car on its hill."""

import math

import numpy as np

from qtui.render.canvas import Canvas
from qtui.render.chart import draw_dots
from qtui.render.plot import dots, stroke
from qtui.worlds import World, cartpole, mountain_car


def draw_body(canvas: Canvas, world: World, body: tuple[float, ...]) -> None:
    if canvas.width < 8 or canvas.height < 3:
        return
    if isinstance(world, cartpole.CartPole):
        _draw_cart(canvas, *(body or (0, 0, 0, 0))[::2])
    else:
        _draw_car(canvas, body[0] if body else -0.5)


def _draw_cart(canvas: Canvas, position: float, angle: float) -> None:
    palette, track = canvas.palette, canvas.height - 1
    cart = "███████" if canvas.width > 40 else "█████"
    reach = (canvas.width - len(cart)) // 2
    x = canvas.width // 2 + round(reach * max(-1, min(position / cartpole.TRACK_END, 1)))
    canvas.put(0, track, "├" + "─" * (canvas.width - 2) + "┤", palette.faint)
    canvas.put(canvas.width // 2, track, "┴", palette.faint)
    canvas.put(x - len(cart) // 2, track, cart, palette.key)
    length = 4 * track - 1
    tip = 2 * x + 0.5 + length * math.sin(angle), length * math.cos(angle)
    ink = palette.bad if abs(angle) > cartpole.FALLEN else palette.accent
    draw_dots(canvas, stroke((2 * x + 0.5, 0), tip, (canvas.width, track)), ink, "bold")


def _draw_car(canvas: Canvas, position: float) -> None:
    palette, ends = canvas.palette, (mountain_car.WEST_END, mountain_car.EAST_END)
    hill = canvas.part(0, 1)
    xs = np.linspace(*ends, 2 * hill.width)
    draw_dots(
        hill, dots(xs, np.sin(3 * xs), ends, (-1, 1), (hill.width, hill.height)), palette.muted
    )

    def above(place: float) -> tuple[int, int]:
        x = round((place - ends[0]) / (ends[1] - ends[0]) * (hill.width - 1))
        return x, hill.height - 1 - round(
            (math.sin(3 * place) + 1) / 2 * (4 * hill.height - 1)
        ) // 4

    canvas.put(*above(mountain_car.FLAG), "⚑", palette.good, attrs="bold")
    canvas.put(*above(position), "●", palette.accent, attrs="bold")

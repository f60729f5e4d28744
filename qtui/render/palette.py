"""Colours by role, for the terminal at hand."""

import tomllib
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from rich.color import Color
from rich.color_triplet import ColorTriplet

_SMOOTH_SHADES = 25


@dataclass(frozen=True, eq=False)
class Palette:
    """Each colour is a name that Rich knows, or "" for the terminal's own."""

    depth: str
    light: bool
    paper: str = ""
    raised: str = ""
    text: str = ""
    muted: str = ""
    faint: str = ""
    accent: str = ""
    key: str = ""
    good: str = ""
    bad: str = ""
    prize: str = ""
    """Of an exit that pays. It is like no colour of the ramp."""
    unvisited: str = ""
    floor: str = ""
    """Of a small grid's tiles before they are visited: greyer than any colour of the ramp."""
    hole: str = ""
    hole_ink: str = ""
    dark_ink: str = ""
    light_ink: str = ""
    ramp: tuple[str, ...] = ("",)
    series: tuple[str, ...] = ("",)

    @property
    def has_colour(self) -> bool:
        return self.depth != "none"

    def on_any_paper(self) -> "Palette":
        """For printing among the shell's own lines, whose background is not known."""
        return replace(self, text="")

    def shades(self, shares: NDArray[np.float64]) -> list[str]:
        """The colours at these places on the ramp, which runs from 0 to 1."""
        steps = (np.nan_to_num(shares).clip(0, 0.999) * len(self.ramp)).astype(int)
        return [self.ramp[step] for step in steps.ravel().tolist()]

    def of_series(self, index: int) -> str:
        return self.series[index % len(self.series)]

    def ink_on(self, paper: str) -> str:
        """Whichever of the two inks has more contrast."""
        if not paper:
            return self.text
        return self.dark_ink if _luminance(paper) > 0.19 else self.light_ink

    def tint(self, colour: str, strength: float) -> str:
        """The colour faded into the paper, or "" where the terminal has no such shades."""
        if self.depth != "truecolor":
            return ""
        return _blend(self.paper, colour, strength)


@cache
def palette_for(color_system: str | None, light: bool = False) -> Palette:
    """`color_system` is Rich's word for the terminal's depth, or None for no colour."""
    if color_system is None:
        return Palette("none", light)
    depth = "standard" if color_system == "windows" else color_system
    palettes = tomllib.loads(Path(__file__).with_name("palettes.toml").read_text("utf-8"))
    roles = palettes[depth]["light" if light else "dark"]
    ramp, series = (tuple(map(_name, roles.pop(role))) for role in ("ramp", "series"))
    if depth == "truecolor":
        places = np.linspace(0, len(ramp) - 1, _SMOOTH_SHADES, endpoint=True).tolist()
        stops = [*ramp, ramp[-1]]
        ramp = tuple(_blend(stops[int(at)], stops[int(at) + 1], at % 1) for at in places)
    colours = {role: _name(colour) for role, colour in roles.items()}
    return Palette(depth, light, **colours, ramp=ramp, series=series)


def _name(colour: str | int) -> str:
    return f"color({colour})" if isinstance(colour, int) else colour


def rgb(colour: str) -> ColorTriplet:
    return Color.parse(colour).get_truecolor()


@cache
def _blend(start: str, end: str, share: float) -> str:
    mixed = (round(a + (b - a) * share) for a, b in zip(rgb(start), rgb(end), strict=True))
    return ColorTriplet(*mixed).hex


@cache
def _luminance(colour: str) -> float:
    if colour == "color(6)":
        return 0.4  # Terminals draw cyan far lighter than its nominal value.
    red, green, blue = ((part / 255) ** 2.2 for part in rgb(colour))
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)

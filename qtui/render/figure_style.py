"""What all figures share. Importing this needs matplotlib."""

import io
import textwrap
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import matplotlib
import numpy as np
from matplotlib.figure import Figure
from matplotlib.image import AxesImage
from matplotlib.text import Text

from qtui.training.history import CurveName

# Okabe and Ito's colours, which stay apart with any kind of colour blindness.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#000000", "#d55e00", "#56b4e9", "#999999")
BLUE, ORANGE, RED, GREY = (COLOURS[index] for index in (0, 1, 5, 7))
DARK_GREY, PALE_GREY = "#666666", "#e8e8e8"
_DASHES = (
    "-",
    (0, (5, 2)),
    (0, (1, 1.2)),
    (0, (6, 1.5, 1, 1.5)),
    (0, (2.5, 2.5)),
    (0, (6, 1.5, 1, 1.5, 1, 1.5)),
)
_MARKERS = "os^Dv*P"
BAND_LABEL = "95% interval of the mean"
AXIS_LABELS = {
    CurveName.SCORE: "greedy score",
    CurveName.REWARD: "reward in training",
    CurveName.STEPS: "steps in an episode",
    CurveName.ERROR: "RMS error in the values",
    CurveName.CHANGE: "largest change",
    CurveName.OPTIMAL: "share of optimal actions",
    CurveName.MISTAKES: "mistakes in an episode",
    CurveName.ELAPSED: "time steps",
    CurveName.START_VALUE: "value of the start",
}
_STYLE: dict[Any, Any] = {
    "axes.spines.right": False,
    "axes.spines.top": False,
    "axes.titlelocation": "left",
    "axes.titlesize": 10,
    "figure.constrained_layout.h_pad": 0.07,
    "figure.constrained_layout.w_pad": 0.09,
    "font.size": 10,
    "legend.frameon": False,
    "legend.handlelength": 3,
    "pdf.fonttype": 42,  # journals refuse Type 3 fonts
    "savefig.dpi": 170,
    "svg.fonttype": "none",
    "text.parse_math": False,  # users' labels stay text
}


class StyledFigure(Figure):
    """matplotlib reads much of a style only as it draws, so this one carries its own."""

    on_new_width: tuple[Callable[[float], None], ...] = ()
    """Each fits some text to a width in inches."""

    def set_size_inches(self, *arguments: Any, **options: Any) -> None:
        before = self.get_figwidth()
        super().set_size_inches(*arguments, **options)
        with matplotlib.rc_context(_STYLE):
            for fit in self.on_new_width if self.get_figwidth() != before else ():
                fit(self.get_figwidth())

    def draw(self, renderer: Any) -> None:
        with matplotlib.rc_context(_STYLE):
            super().draw(renderer)

    def savefig(self, *arguments: Any, **options: Any) -> None:
        with matplotlib.rc_context(_STYLE):
            super().savefig(*arguments, **options)

    def _repr_png_(self) -> bytes:
        """Jupyter shows a plain `Figure` only once pyplot has been used."""
        self.savefig(buffer := io.BytesIO(), format="png", dpi=100)
        return buffer.getvalue()


@contextmanager
def new_figure(title: str, width: float, height: float) -> Iterator[Figure]:
    """Sizes are in inches. What is drawn inside the block has qtui's style."""
    with matplotlib.rc_context(_STYLE):
        figure = StyledFigure((width, height), layout="constrained")
        heading = figure.suptitle(title, weight="bold")
        _fit_title(heading, title, width)
        figure.on_new_width += (partial(_fit_title, heading, title),)
        yield figure


def _fit_title(heading: Text, title: str, width: float) -> None:
    """A title that the user has changed is left as it is."""
    if heading.get_text() in (title, heading.get_label()):
        scale = text_scale(width)
        text = wrapped(title, max(int(9.5 * width / scale), 10))
        heading.set(text=text, label=text, size=12 * scale)


def text_scale(width: float) -> float:
    """A figure of under 5 inches has a smaller title and legend, to leave room for the plot."""
    return min(max(width / 5, 0.7), 1)


def wrapped(text: str, width: int) -> str:
    return "\n".join(textwrap.fill(line, width, max_lines=3) for line in text.splitlines())


def line_look(index: int) -> dict[str, Any]:
    """Colour, dash and marker all differ, so that lines stay apart in black and white."""
    return {
        "color": COLOURS[index % len(COLOURS)],
        "linestyle": _DASHES[index % len(_DASHES)],
        "marker": _MARKERS[index % len(_MARKERS)],
        "markersize": 5,
        "markerfacecolor": "white" if index % 2 else None,
        "linewidth": 1.5,
    }


def ink_on(image: AxesImage, value: float) -> str:
    """Black or white, whichever can be read on the colour that this value has in the image."""
    red, green, blue, _ = image.to_rgba(np.array(value))
    return "white" if 0.3 * red + 0.59 * green + 0.11 * blue < 0.47 else "black"

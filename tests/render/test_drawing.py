"""Canvas, colours and charts."""

import ast
import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from qtui import Run, Settings
from qtui.analysis.table_view import TableView
from qtui.render.ansi import draw_picture, read_picture
from qtui.render.ascii import to_ascii
from qtui.render.canvas import Canvas
from qtui.render.chart import Line, draw_chart, draw_sparkline, round_limits
from qtui.render.outcomes import outcome_lines
from qtui.render.palette import _luminance, palette_for
from qtui.render.plot import dots
from tests.terminal import ROOT

RICH_PALETTES = [
    palette_for(depth, light) for depth in ("truecolor", "256") for light in (False, True)
]


def contrast(one, other):
    darker, lighter = sorted(map(_luminance, (one, other)))
    return (lighter + 0.05) / (darker + 0.05)


@pytest.mark.parametrize("palette", RICH_PALETTES)
def test_the_ramp_is_ordered_by_lightness_alone_and_text_reads_on_every_shade(palette):
    lightness = [_luminance(shade) for shade in palette.ramp[:: -1 if palette.light else 1]]
    assert all(low < high for low, high in pairwise(lightness))
    assert min(contrast(shade, palette.ink_on(shade)) for shade in palette.ramp) > 4.3
    inks = palette.text, palette.muted, palette.accent, palette.key, palette.bad
    assert min(contrast(ink, palette.paper) for ink in inks) > 4.3


def test_every_character_that_qtui_draws_has_an_ascii_stand_in():
    # What files/ spells out are the characters that it reads in other programs' tables.
    for path in {*(ROOT / "qtui").rglob("*.py")} - {*(ROOT / "qtui" / "files").glob("*.py")}:
        strings = [
            node.value
            for node in ast.walk(ast.parse(path.read_text()))
            if isinstance(node, ast.Constant)
        ]
        for char in set("".join(text for text in strings if isinstance(text, str))) - set("?"):
            assert to_ascii(char) != "?" or not char.isprintable() or char == "\u2e80", (path, char)


def test_text_is_clipped_and_never_taken_for_markup_or_control_codes():
    canvas = Canvas(12, 2, palette_for(None))
    canvas.part(1, 0, 9).put(0, 0, "[b]\x1b[2J and more")
    canvas.put(0, 1, "日本e\u0301|")
    assert str(canvas) == " [b]?[2J a\n日本e\u0301|"


def test_a_line_lands_on_its_dots():
    assert dots([0, 1], [0, 0], (0, 1), (0, 1), (2, 2)) == ("  ", "⣀⣀")
    assert dots([0, 1], [9, 1e300], (0, 1), (0, 1), (2, 2)) == ("⠉⠉", "  ")


def test_a_sparkline_stops_where_the_run_has_got_to():
    canvas = Canvas(8, 1, palette_for(None))
    draw_sparkline(canvas, Line([0.5, 1.5, 2.5, 3.5], [0, 1, 0.43, 1], ""), 8, (0, 1))
    assert str(canvas) == "▁█▄█"


@given(st.lists(st.floats(), max_size=20), st.integers(16, 90), st.integers(5, 30))
def test_no_numbers_upset_a_chart(values, width, height):
    """A NaN or a far point would abort the process inside plotext."""
    canvas = Canvas(width, height, palette_for("truecolor"))
    low, high = round_limits(values)
    draw_chart(canvas, [Line(range(len(values)), values, "", tag="A")], 20, (low, high), best=high)
    assert "└" in str(canvas) and math.isfinite(high - low) and low < high


def test_a_ghost_stays_behind_the_live_curve():
    canvas = Canvas(30, 8, palette_for("256"))
    ghost, live = Line([0, 9], [1, 1], "blue", tag="a"), Line([0, 9], [1, 1], "red")
    draw_chart(canvas, [ghost, live], 10, (0, 2))
    dotted = [each for line in canvas.lines() for each in line if max(each.text) > "\u2800"]
    assert {each.style.color.name for each in dotted} == {"red"}


def test_nothing_is_drawn_between_samples():
    canvas = Canvas(8, 1, palette_for(None))
    draw_sparkline(canvas, Line([0, 400, 799], [0, 1, 0.43], "", sampled=True), 800, (0, 1))
    assert str(canvas) == "▁   █  ▄"
    assert dots([0, 100], [0, 0], (0, 100), (0, 1), (4, 1), sampled=True) == ("⡀  ⢀",)
    assert dots([0, 1], [0, 0], (0, 1), (0, 1), (4, 1), sampled=True) == ("⣀⣀⣀⣀",)


def test_outcomes_come_likeliest_first_and_many_are_counted():
    run = Run(Settings(env="tests.ui.envs:Shop-v0"))
    state = 7 * 5  # stock 5, day 0; demand is 0 to 12, so 8 times in 13 the shelf is emptied
    lines = outcome_lines(TableView.of_run(run), state, None, 33)
    assert lines[0] == ("0→", " 62% stock 0, day 1 (+5)")
    assert lines[-1] == ("…", "15 more, 5 forbidden")


def test_an_ansi_picture_keeps_its_colours_and_loses_its_other_codes():
    picture = read_picture(
        "\n\x1b[2J\x1b[31ma\x1b[0m\tb\r\n\x1b]0;title\x1b\\\x1b[44m \x1b[0mc\n\n"
    )
    for depth, look in (("256", "on color(4)"), (None, "reverse")):
        draw_picture(canvas := Canvas(12, 2, palette_for(depth)), picture)
        assert str(canvas) == "a       b\n c"
        assert look in str(canvas.lines()[1][0].style)

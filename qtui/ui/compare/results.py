"""The comparison as it is drawn: curves above, a row for each variant below."""

import textwrap
from typing import Final, Literal

from textual import events

from qtui.experiments.summary import CURVES, Summary
from qtui.render.canvas import Canvas, shorten
from qtui.render.comparison import draw_bands, draw_heat, tag_of, title_of_curve
from qtui.render.scroll import scrolled
from qtui.training.history import CurveName
from qtui.ui.drawn import draw_frame, draw_tag
from qtui.ui.experiment_screen import Results

HEAT: Final = "heat map"
_ROOM_FOR_BOTH = 130


class ComparisonView(Results):
    summary: Summary | None = None
    command = ""
    chosen = 0
    """The variant whose row is selected."""
    shown = 0
    """The place in `pictures` of the one on show. It wraps round."""
    _first = _table_top = _rows = 0

    @property
    def pictures(self) -> list[CurveName | Literal["heat map"]]:
        variants = self.summary.variants if self.summary else ()
        known = [name for name in map(CurveName, CURVES) if any(v.has(name) for v in variants)]
        curves = known or [CurveName.SCORE]
        return [*curves, HEAT] if self.summary and self.summary.experiment.is_a_grid else [*curves]

    def show(self, name: CurveName) -> None:
        """Unless the heat map is up, which follows the measure by itself."""
        pictures = self.pictures
        if name in pictures and pictures[self.shown % len(pictures)] != HEAT:
            self.shown = pictures.index(name)

    def draw(self, canvas: Canvas) -> None:
        palette, summary = canvas.palette, self.summary
        self.draw_title_bar(canvas, summary.title if summary else "Compare")
        if not summary:
            return
        ink = palette.bad if self.is_error else None
        notes = [
            (line, ink, "bold")
            for line in textwrap.wrap(self.message, canvas.width - 2)[:5] or [""]
        ]
        notes += [
            (line, palette.muted, "")
            for line in textwrap.wrap(self.command, canvas.width - 2, break_on_hyphens=False)[:3]
        ]
        body = canvas.height - 1 - len(notes)
        for y, (line, ink, attrs) in enumerate(notes, 1 + body):
            canvas.put(1, y, line, ink, attrs=attrs)
        table = min(len(summary.variants) + 3, max(body * 2 // 5, 5))
        self._table_top = 1 + body - table
        self._draw_pictures(canvas.part(0, 1, height=body - table), summary)
        self._draw_table(canvas.part(0, self._table_top, height=table), summary)

    def _draw_pictures(self, canvas: Canvas, summary: Summary) -> None:
        pictures, title = self.pictures, summary.by.title_of_means
        name = pictures[self.shown % len(pictures)]
        if summary.experiment.is_a_grid and name != HEAT and canvas.width >= _ROOM_FOR_BOTH:
            split = canvas.width * 2 // 3
            draw_heat(draw_frame(canvas.part(split, 0), title), summary, self.chosen)
            canvas = canvas.part(0, 0, split)
        if not isinstance(name, CurveName):
            draw_heat(draw_frame(canvas, title), summary, self.chosen)
        else:
            inside = draw_frame(canvas, title := title_of_curve(name))
            draw_bands(inside.part(0, 0, inside.width - 1), summary, name, self.chosen)
            unit = "time steps" if name is CurveName.ELAPSED else "episodes"
            draw_tag(canvas, canvas.height - 1, unit)
        tag = " ".join(f"[{each}]" if each == name else each for each in pictures)
        fits = len(title) + len(tag) + 10 <= canvas.width
        draw_tag(canvas, 0, tag if fits else f"{pictures.index(name) + 1} of {len(pictures)}")

    def _draw_table(self, canvas: Canvas, summary: Summary) -> None:
        palette, inside = canvas.palette, draw_frame(canvas, "Variants", focused=True)
        rows = inside.height - 1
        self._first = scrolled(self._first, self.chosen, rows, len(summary.variants))
        variants = summary.variants[self._first :][:rows]
        self._rows = len(variants)
        cells = [result.cells(summary.by) for result in variants]
        gap = 2 if inside.width < 100 else 5
        columns = summary.columns(inside.width - 4, gap)
        widths = list(columns.values())
        room = min(inside.width - sum(widths) - 4, max(len(s.label) for s in summary.variants) + 8)

        def put_cells(y: int, row: list[str], ink: str | None, attrs: str = "") -> None:
            text = "".join(row[c].rjust(width) for c, width in columns.items() if row)
            inside.put(3 + room, y, text, ink, attrs=attrs)

        put_cells(0, summary.headings, palette.muted)
        for y, (result, row) in enumerate(zip(variants, cells, strict=True), 1):
            index = self._first + y - 1
            attrs = "bold" * (index == self.chosen)
            if attrs:
                inside.part(0, y, height=1).fill(palette.raised)
                inside.put(0, y, ">", palette.accent, attrs=attrs)
            inside.put(1, y, tag_of(index), palette.of_series(index), attrs="bold")
            inside.put(3, y, shorten(result.label, room), attrs=attrs)
            if result.error:
                failure = shorten(f"failed: {result.error}", sum(widths) - gap)
                inside.put(3 + room + gap, y, failure, palette.bad)
            else:
                put_cells(y, row, None, attrs)
        if len(summary.variants) > rows:
            draw_tag(canvas, canvas.height - 1, f"{self.chosen + 1} of {len(summary.variants)}")

    def on_click(self, event: events.Click) -> None:
        row = event.y - self._table_top - 2
        if row < -2:
            self.shown += 1
        elif 0 <= row < self._rows:
            self.chosen = self._first + row
        self.redraw()

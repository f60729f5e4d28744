"""The search as it is drawn: curves above, a row for each setting below."""

import textwrap

from qtui.experiments.search.findings import Findings
from qtui.render import tuning
from qtui.render.canvas import Canvas
from qtui.ui.drawn import draw_frame, draw_tag
from qtui.ui.experiment_screen import Results

_LEAST_CHART = 10


class TuningView(Results):
    findings: Findings | None = None

    def draw(self, canvas: Canvas) -> None:
        palette, findings = canvas.palette, self.findings
        self.draw_title_bar(canvas, findings.title if findings else "Tune")
        notes = textwrap.wrap(self.message, canvas.width - 2, max_lines=3, break_on_hyphens=False)
        body = canvas.height - 1 - max(len(notes), 2)
        for y, line in enumerate(notes, 1 + body):
            canvas.put(1, y, line, palette.bad if self.is_error else None, attrs="bold")
        if findings:
            rows = findings.table()
            table = min(len(rows) + 2, body - _LEAST_CHART)
            chart = canvas.part(0, 1, height=body - table)
            inside = draw_frame(chart, tuning.title_of(findings))
            tuning.draw_curves(inside.part(0, 0, inside.width - 1), findings)
            draw_tag(chart, chart.height - 1, "episodes")
            _draw_table(canvas.part(0, 1 + body - table, height=table), rows, findings)


def _draw_table(canvas: Canvas, rows: list[list[str]], findings: Findings) -> None:
    palette, inside = canvas.palette, draw_frame(canvas, "Settings", focused=True)
    widths = [max(8, *map(len, column)) for column in zip(*rows, strict=True)]
    gap = min(max((inside.width - 2 - sum(widths)) // (len(widths) - 1), 1), 6)
    inks = [None, palette.muted, palette.of_series(0), palette.of_series(1), None]
    mattered = {effect.setting.key for effect in findings.effects if effect.mattered}
    for y, row in enumerate(rows[: inside.height]):
        x, attrs = 1, "bold" * (row[0] in mattered)
        for column, (cell, width) in enumerate(zip(row, widths, strict=True)):
            text = cell.ljust(width) if column < 2 else cell.rjust(width)
            inside.put(x, y, text, inks[column] if y else palette.muted, attrs=attrs)
            x += width + gap
    if (hidden := len(rows) - inside.height) > 0:
        draw_tag(canvas, canvas.height - 1, f"and {hidden} more")
    elif findings.effects:
        draw_tag(canvas, canvas.height - 1, "gain: what is lost if that setting alone goes back")

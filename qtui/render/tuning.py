"""A search's curves: where it began, and the best so far."""

from qtui.experiments.measures import Measure
from qtui.experiments.search.findings import Findings
from qtui.experiments.summary import CURVES
from qtui.render.canvas import Canvas
from qtui.render.chart import draw_legend
from qtui.render.comparison import draw_bands, tag_of

ABOUT_GAIN = "Gain: what is lost if that setting alone goes back to the start, ± 95%."


def title_of(findings: Findings) -> str:
    judged = f" (judged by {findings.measure.label})" * (findings.measure is Measure.SPEED)
    return f"{CURVES[findings.measure.curve]}, with 95% bands{judged}"


def draw_curves(canvas: Canvas, findings: Findings) -> None:
    summary, palette = findings.summary(), canvas.palette
    shown = [(index, each.label) for index, each in enumerate(summary.variants) if each.trials]
    if shown:
        chart = canvas.part(0, 0, height=canvas.height - 1)
        draw_bands(chart, summary, findings.measure.curve, chosen=shown[-1][0])
        entries = [(tag_of(index), palette.of_series(index), label) for index, label in shown]
        draw_legend(canvas.part(1, canvas.height - 1), entries)

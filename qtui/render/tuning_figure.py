"""The figure of a search."""

from functools import partial

from matplotlib.figure import Figure, SubFigure

from qtui.errors import QtuiError
from qtui.experiments.search.findings import Findings
from qtui.render.comparison_figure import curve_plot
from qtui.render.figure_style import BAND_LABEL, ORANGE
from qtui.render.line_figure import Row, rows_of_curves, stacked


def tuning_figure(findings: Findings) -> Figure:
    summary = findings.summary()
    if not summary.trials:
        raise QtuiError("There is nothing to draw: no run has finished.")
    plot = curve_plot(summary, findings.measure.curve)
    rows = rows_of_curves(summary.experiment, [plot], BAND_LABEL)
    if any(effect.gain for effect in findings.effects):
        rows.append(Row(7, 0.8 + 0.3 * len(findings.effects), partial(_draw_gains, findings)))
    return stacked(findings.title, rows)


def _draw_gains(findings: Findings, part: SubFigure) -> None:
    gains = {
        f"{each.key} {each.show(findings.start[each])} → {each.show(findings.settings[each])}": gain
        for each, gain in findings.ranked[::-1]
        if gain
    }
    means, margins = zip(*gains.values(), strict=True)
    axes = part.add_subplot(label="gains")
    axes.barh([*gains], means, xerr=margins, color=ORANGE, capsize=3)
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_xlabel(f"gain in {findings.measure.label}, with 95% interval")

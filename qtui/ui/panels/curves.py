"""Panel 3: a sparkline for each curve, and a chart of one of them where there is room."""

from typing import ClassVar

import numpy as np
from textual import events
from textual.binding import Binding, BindingType

from qtui.config.registry import SETTINGS
from qtui.lab.scene import Curve, Ghost, Snapshot
from qtui.render.canvas import Canvas
from qtui.render.chart import (
    DASHES,
    Limits,
    Line,
    draw_chart,
    draw_legend,
    draw_sparkline,
    limits_from_zero,
    round_span,
)
from qtui.text import abbreviate, brief
from qtui.training.history import CurveName, smoothed
from qtui.training.schedule import Change
from qtui.ui.drawn import draw_tag
from qtui.ui.panels.base import Panel

SCORE = CurveName.SCORE
_LABELS = {
    CurveName.REWARD: "reward, last 100",
    CurveName.STEPS: "steps, last 100",
    CurveName.CHANGE: "largest change",
    CurveName.ERROR: "error in values",
    CurveName.OPTIMAL: "optimal actions",
}
_MEANINGS = {
    CurveName.ERROR: "root mean square error in the values",
    CurveName.OPTIMAL: "share of states with an optimal action",
}
_OF_PREDICTION = CurveName.ERROR, CurveName.CHANGE, CurveName.REWARD, CurveName.STEPS
_ON_A_PAGE = 4
"""The curves of convergence come after these, on a second page."""
_ROOM_FOR_A_CHART = 60, 8
_ROOM_FOR_ONE_LINE = 24


class CurvesPanel(Panel):
    hotkey = "3"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k,left,h", "choose(-1)", show=False),
        Binding("down,j,right,l", "choose(1)", show=False),
    ]
    _chosen = 0
    _first = _next = 0
    """The first curve of this page, and of the next."""
    _has_chart = _was_planning = False
    _tops: tuple[int, ...] = ()

    def draw(self, canvas: Canvas) -> None:
        snapshot, inside = self.view.snapshot, self.frame(canvas, "Curves")
        names = list(_curves(snapshot))
        span = _span(snapshot)
        has_chart = inside.width >= _ROOM_FOR_A_CHART[0] and inside.height >= _ROOM_FOR_A_CHART[1]
        column = inside.part(1, 0, max(25, inside.width // 4)) if has_chart else inside
        if snapshot.is_planning != self._was_planning:  # few of a planner's sweeps get a score
            self._was_planning = snapshot.is_planning
            self._chosen = names.index(CurveName.CHANGE) if snapshot.is_planning else 0
        self._chosen %= len(names)
        # Where there is no room for bars beside a label, fewer curves get two lines each.
        fitting = max(column.height // 2, 1) if column.width < _ROOM_FOR_ONE_LINE else _ON_A_PAGE
        count = _ON_A_PAGE if fitting >= _ON_A_PAGE else min(fitting, 2)
        self._first, self._has_chart = self._chosen - self._chosen % count, has_chart
        self._next = self._first + count if self._first + count < len(names) else 0
        page = names[self._first :][:count]
        heights = _share_out(column.height, len(page))
        self._tops = tuple(np.cumsum([0, *heights[:-1]]).tolist())
        for row, name in enumerate(page):
            area, index = column.part(0, self._tops[row], height=heights[row]), self._first + row
            self._draw_sparkline(area, index, name, span, has_chart and index == self._chosen)
        if self.has_focus and len(page) < len(names) and heights[0] > 1:
            more = {0: " ↑ score ", _ON_A_PAGE: " ↓ convergence "}.get(self._next, " ↓ more ")
            canvas.put(2, canvas.height - 1, more, canvas.palette.muted)
        if has_chart:
            self._draw_chart(
                inside.part(column.width + 3, 0, inside.width - column.width - 4),
                names[self._chosen],
                span,
            )
            draw_tag(canvas, canvas.height - 1, f"{snapshot.scene.unit}s")
            return
        if heights[0] == 1 and SCORE in names:
            words = snapshot.score_in_words(inside.width - 8)
            draw_tag(canvas, canvas.height - 1, f"score {words}", canvas.palette.text)
        for change in snapshot.scene.changes:
            x = min(int(change.episode / span * inside.width), inside.width - 1)
            canvas.put(1 + x, canvas.height - 1, "▴", canvas.palette.accent)
        draw_tag(canvas, 0, f"0–{abbreviate(span)}")

    def _draw_sparkline(
        self, area: Canvas, index: int, name: CurveName, span: float, is_charted: bool
    ) -> None:
        snapshot, palette = self.view.snapshot, area.palette
        curve, ink = _curves(snapshot)[name], palette.of_series(index)
        label_ink = None if is_charted else palette.muted
        label = _LABELS.get(name, name)
        if area.height == 1 or len(label) + 7 > area.width:
            label = name.split()[0]
        end = area.put(0, 0, label, label_ink, attrs="bold underline" * is_charted)
        value_ink = None
        if name is not SCORE:
            value = "–" if curve.latest is None else brief(curve.latest)
        elif area.height == 1:
            value = brief(snapshot.score.value) if snapshot.score else "…"
        else:
            value = snapshot.score_in_words(area.width - end - 1)
            value_ink = palette.muted if snapshot.score_is_stale and not snapshot.running else None
        x = area.align("right", 0, value, value_ink, attrs="bold")
        bars = area.part(0, 1) if area.height > 1 else area.part(8, 0, min(area.width - 15, x - 9))
        bars.put(0, bars.height - 1, "▁" * bars.width, palette.tint(ink, 0.3) or palette.faint)
        low, high = _limits(snapshot, name, span)
        # With no label between them, full bars would run into those of the line above.
        limits = low, high + (high - low) / 6 * (area.height == 1)
        for ghost in _ghosts_with(snapshot, name)[-1:] if palette.has_colour else ():
            old = Line(*ghost.curves[name][:2], palette.faint)
            draw_sparkline(bars, old, span, limits)
        line = Line(curve.xs, curve.ys, ink, sampled=_has_gaps(snapshot, name))
        draw_sparkline(bars, line, span, limits)

    def _draw_chart(self, area: Canvas, name: CurveName, span: float) -> None:
        snapshot, palette = self.view.snapshot, area.palette
        ink, curve = palette.of_series(self._chosen), _curves(snapshot)[name]

        def line(curve: Curve, ink: str, tag: str = "") -> Line:
            ys = smoothed(curve.ys) if name.is_noisy else curve.ys
            return Line(curve.xs, ys, ink, tag=tag, sampled=_has_gaps(snapshot, name))

        inks = [palette.muted, palette.faint, palette.faint]
        ghosts = list(zip(_ghosts_with(snapshot, name)[::-1], inks, "abc", strict=False))
        lines = [line(ghost.curves[name], ink, tag) for ghost, ink, tag in ghosts[::-1]]
        best = snapshot.best if name.is_earned else None
        marks = [(change.episode, _in_words(change)) for change in snapshot.scene.changes[-20:]]
        limits = _limits(snapshot, name, span)
        draw_chart(area.part(0, 1), [*lines, line(curve, ink)], span, limits, best, marks)
        legend = [("━━", ink, _describe(snapshot, name))]
        legend += [(DASHES, palette.muted, "best possible")] * (best is not None)
        legend += [(f"━{tag}", ink, ghost.label) for ghost, ink, tag in ghosts]
        draw_legend(area.part(1, 0), legend)
        is_busy = snapshot.running or self.view.help  # in the form and the editor, space is taken
        if not (ghosts or is_busy or curve.xs.any()):
            y = (area.height - 1) // 2
            x = area.align("centre", y, "Press space, and this curve begins.", palette.muted)
            area.put(x + len("Press "), y, "space", palette.key, attrs="bold")

    def action_choose(self, direction: int) -> None:
        """Without a chart there is nothing to choose, so it turns the page."""
        if self._has_chart:
            self._chosen += direction
        else:
            self._chosen = self._next
        self.redraw()

    def on_click(self, event: events.Click) -> None:
        if event.x <= max(26, self.size.width // 4):
            self._chosen = self._first + max(sum(top < event.y for top in self._tops) - 1, 0)
            self.redraw()


def _curves(snapshot: Snapshot) -> dict[CurveName, Curve]:
    """With one action there is no policy to judge, and only the values to get right."""
    curves, world = snapshot.scene.curves, snapshot.settings.world
    if len(world.actions) > 1 or snapshot.is_planning or not world.exact:
        return curves
    return {name: curves.get(name, Curve(np.zeros(0), np.zeros(0))) for name in _OF_PREDICTION}


def _has_gaps(snapshot: Snapshot, name: CurveName) -> bool:
    """A planner is scored only at the sweeps that are seen, which may be the first and the last."""
    return name is SCORE and snapshot.is_planning


def _in_words(change: Change) -> str:
    setting = SETTINGS[change.name]
    return f"{setting.key} {setting.show(change.new)}"


def _ghosts_with(snapshot: Snapshot, name: CurveName) -> list[Ghost]:
    return [ghost for ghost in snapshot.ghosts if name in ghost.curves]


def _describe(snapshot: Snapshot, name: CurveName) -> str:
    if name is SCORE:
        return "exact score" if snapshot.settings.world.exact else "estimated score"
    return f"{name} per episode" if name.is_noisy else (_LABELS | _MEANINGS).get(name, name)


def _share_out(height: int, count: int) -> list[int]:
    """Rows for each sparkline. The first ones get what does not divide evenly."""
    if count < height < 2 * count - 1:  # those of one line stay together, so that they line up
        return [height - count + 1, *[1] * (count - 1)]
    return [height // count + (index < height % count) for index in range(count)]


def _span(snapshot: Snapshot) -> float:
    curves = list(snapshot.scene.curves.values())
    if snapshot.ghosts and not snapshot.episodes:
        curves += snapshot.ghosts[-1].curves.values()
    return round_span(max((curve.xs[-1] for curve in curves if len(curve.xs)), default=0))


def _limits(snapshot: Snapshot, name: CurveName, span: float) -> Limits:
    if name in (CurveName.EPSILON, CurveName.OPTIMAL):
        return 0.0, 1.0
    family = snapshot.settings.world.family
    curves = [each.curves[name] for each in _ghosts_with(snapshot, name) if each.family == family]
    shown = [curve.ys[curve.xs <= span] for curve in (_curves(snapshot)[name], *curves)]
    if name.is_noisy:
        shown = [smoothed(ys) for ys in shown]
    ends = [float(end) for ys in shown if len(ys) for end in (ys.min(), ys.max())]
    if name.is_earned and snapshot.best is not None:
        ends.append(snapshot.best)
    return limits_from_zero(ends)

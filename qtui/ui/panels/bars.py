"""The lines above and below the panels: status, notes, diagnosis and keys."""

import textwrap
from collections.abc import Sequence

from textual import events
from textual.binding import Binding
from textual.widgets import Input

from qtui.analysis.backup import explain_backup
from qtui.analysis.explain import explain_state, mark_of
from qtui.lab.scene import Notice
from qtui.render.canvas import Canvas, shorten
from qtui.text import brief
from qtui.ui.drawn import Drawn
from qtui.ui.layout import SMALLEST
from qtui.ui.panels.base import Part
from qtui.ui.panels.editor import MapEditor
from qtui.ui.panels.world import steering_help

_MOST_NOTE_LINES = 5
_MOST_ERROR_LINES = 7


class Status(Part):
    shows_score = False

    def draw(self, canvas: Canvas) -> None:
        snapshot, world, palette = self.view.snapshot, self.view.world, canvas.palette
        canvas.fill(palette.raised)
        state = "reading" if snapshot.reading else "running" if snapshot.running else "paused"
        # Padded, so that the words before it keep still as the count grows.
        x = canvas.align("right", 0, f"{snapshot.scene.progress:11} ", attrs="bold")
        x -= len(state) + 2
        canvas.put(x, 0, state, palette.good if snapshot.running else palette.accent, attrs="bold")
        title = f"{world.title} · {snapshot.scene.title}"
        extras = ["compiling…" if snapshot.is_compiling else snapshot.speed]
        if self.shows_score:
            extras.insert(0, f"score {snapshot.score_in_words(14)}")
        if snapshot.start_value is not None:
            extras.insert(0, f"start worth {brief(snapshot.start_value, 4):5}")
        for index, extra in enumerate(extras):
            if not index or x - len(extra) - 2 > 8 + len(title):
                x -= len(extra) + 2
                canvas.put(x, 0, extra, palette.muted)
        start = draw_logo(canvas) + 1
        if len(title) > x - start - 1:
            title = title.replace(f"{world.family} ", f"{world.layout.title} ", 1)
        canvas.put(start, 0, shorten(title, x - start - 1))


def draw_logo(canvas: Canvas) -> int:
    palette = canvas.palette
    attrs = "bold" if palette.has_colour else "bold reverse"
    return canvas.put(0, 0, " qtui ", palette.ink_on(palette.key), palette.key, attrs)


class Notes(Part):
    """Two lines on whatever the user is looking at, or a notice until the next key."""

    def lines(self, width: int) -> list[tuple[str, str | None]]:
        standing, palette = self.view.snapshot.standing_notice, self.palette
        first = _wrapped((standing,) if standing else (), width - 2, palette.bad, palette.accent)
        return [*first[: _MOST_ERROR_LINES - 2], *self._changing_lines(width)][:_MOST_ERROR_LINES]

    def _changing_lines(self, width: int) -> list[tuple[str, str | None]]:
        view, palette = self.view, self.palette
        if reading := view.snapshot.reading:
            progress, hint = reading
            news = _wrapped(view.notices or view.help[:1], width - 2, palette.bad, None)
            return [(progress, palette.accent), *(news or [(hint, None)])][:_MOST_NOTE_LINES]
        if view.notices:
            notices = tuple(sorted(view.notices, key=lambda notice: not notice.is_error))
            most = _MOST_ERROR_LINES if notices[0].is_error else _MOST_NOTE_LINES
            return _wrapped(notices, width - 2, palette.bad, palette.key)[:most]
        if view.help:
            lines = _wrapped(view.help[:1], width - 2, palette.bad, None)
            more = [(note.text, palette.muted) for note in view.help[1:]]
            return [*lines, *more][: max(2, len(lines))]
        first, second = self._explanation(width - 2)
        return [(first, None), (second, None)]

    def draw(self, canvas: Canvas) -> None:
        for y, (text, ink) in enumerate(self.lines(canvas.width)):
            canvas.put(1, y, shorten(text, canvas.width - 1), ink)

    def _explanation(self, width: int) -> tuple[str, str]:
        view, scene = self.view, self.view.snapshot.scene
        if scene.last_sweep and not any(scene.explanation[1:]):
            backup = explain_backup(view.world, scene.last_sweep, view.cursor, width)
            return scene.explanation[0], backup
        has_step = any(scene.explanation)
        if view.follows and view.snapshot.is_watchable and has_step:
            return scene.explanation
        if view.steering:
            arrows = "with the arrows or " * (mark_of(view.world) == "arrow")
            return (
                f"You steer {arrows}by number, and it learns. Esc ends this.",
                steering_help(view.world),
            )
        if view.follows and not has_step and not scene.table.known.any():
            mark = mark_of(view.world)
            whole = "policy" if view.world.actions[1:] else "values"
            return (
                f"Nothing is learned yet. A state gets its {mark} once the agent has been there.",
                f"Press s for one step, e for an episode, or space to watch the {whole} form.",
            )
        return explain_state(scene.table, view.cursor, width)


def _wrapped(
    notices: tuple[Notice, ...], width: int, error_ink: str, ink: str | None
) -> list[tuple[str, str | None]]:
    return [
        (line, error_ink if notice.is_error else ink)
        for notice in notices
        for line in textwrap.wrap("! " * notice.is_error + notice.text, max(width, 10))
    ]


class Diagnosis(Part):
    def draw(self, canvas: Canvas) -> None:
        finding, palette = self.view.snapshot.finding, canvas.palette
        if not finding:
            return
        remedy = f" {finding.remedy}"
        room = canvas.width - len(remedy) - 6
        fuller = f"{finding.cause}. {finding.detail}"
        cause = fuller.strip() if len(fuller) <= room else shorten(f"{finding.cause}.", room)
        x = canvas.put(1, 0, f"! {cause} ", palette.accent)
        if finding.changes:
            x = canvas.put(x + 1, 0, "a", palette.key, attrs="bold")
        canvas.put(x, 0, remedy, palette.muted)


class Keys(Drawn):
    """The keys that work now, as many as fit. Help and the way out are always among them."""

    first: Sequence[Binding] = ()
    """What keys mean in the present mode, in place of what they usually do."""
    _spans: tuple[tuple[int, int, str], ...] = ()

    def draw(self, canvas: Canvas) -> None:
        palette, spans = canvas.palette, []
        canvas.fill(palette.raised)
        bindings = self._bindings_to_show()
        right = [each for each in bindings if each.action in ("app.help", "app.quit")]
        left = [each for each in bindings if each not in right]
        split = canvas.width - sum(map(_width_of, right)) + 1
        for group, x, stop in (right, split, canvas.width + 2), (left, 1, split):
            for binding in group:
                if x + _width_of(binding) <= stop:
                    end = canvas.put(x, 0, _spelling(binding), palette.key, attrs="bold")
                    end = canvas.put(end + 1, 0, binding.description, palette.muted)
                    spans.append((x, end, binding.key))
                    x = end + 2
        self._spans = tuple(spans)

    def _bindings_to_show(self) -> list[Binding]:
        """One for each description."""
        if isinstance(self.screen.focused, Input):
            return [Binding("enter", "", "apply"), Binding("escape", "", "cancel")]
        first = () if isinstance(self.screen.focused, MapEditor) else self.first
        taken = {binding.key for binding in first}
        usual = (each.binding for each in self.screen.active_bindings.values())
        shown: dict[str, Binding] = {}
        for binding in (*first, *(each for each in usual if each.key not in taken)):
            if binding.show:
                shown.setdefault(binding.description, binding)
        return list(shown.values())

    def on_click(self, event: events.Click) -> None:
        for start, stop, key in self._spans:
            if start <= event.x < stop:
                self.app.simulate_key(key)


def _spelling(binding: Binding) -> str:
    return binding.key_display or binding.key.replace("escape", "esc")


def _width_of(binding: Binding) -> int:
    return len(f"{_spelling(binding)} {binding.description}  ")


class TooSmall(Drawn):
    def draw(self, canvas: Canvas) -> None:
        message = (
            f"The terminal is too small: {canvas.width}x{canvas.height}. "
            f"qtui needs {SMALLEST.width}x{SMALLEST.height}. Enlarge it, or press q to quit."
        )
        lines = textwrap.wrap(message, max(min(canvas.width, 36), 1))
        for y, line in enumerate(lines, max((canvas.height - len(lines)) // 2, 0)):
            canvas.align("centre", y, line)

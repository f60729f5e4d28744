"""The main screen: four panels, and the keys that drive the worker."""

from collections.abc import Callable
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.screen import Screen

from qtui.config.settings import Settings
from qtui.lab import commands
from qtui.lab.activity import Order
from qtui.lab.scene import Notice, Snapshot
from qtui.lab.session import Session
from qtui.lab.worker import Worker
from qtui.render.layers import ERROR, LAYERS, OPTIMAL, VALUE, layers_of
from qtui.ui import file_dialogs, keys
from qtui.ui.drawn import Drawn
from qtui.ui.layout import SMALLEST, arrange
from qtui.ui.panels.bars import Diagnosis, Keys, Notes, Status, TooSmall
from qtui.ui.panels.base import Panel
from qtui.ui.panels.curves import CurvesPanel
from qtui.ui.panels.editor import MapEditor
from qtui.ui.panels.form import Form
from qtui.ui.panels.table import TablePanel
from qtui.ui.panels.world import WorldPanel
from qtui.ui.view import View


class Dashboard(Screen[None], inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.TRAIN, *keys.LOOK, *keys.ALWAYS, *keys.UNLISTED]
    AUTO_FOCUS = "WorldPanel"
    ALLOW_SELECT = False

    def __init__(self, worker: Worker, first: Snapshot) -> None:
        super().__init__()
        self.worker = worker
        self.view = view = View(first, self._redraw_soon)
        self.world_panel, self.editor = WorldPanel(view, worker), MapEditor(view, worker)
        self.curves, self.form = CurvesPanel(view, worker), Form(view, worker)
        self.panels = self.world_panel, TablePanel(view, worker), self.curves, self.form
        self.status, self.notes = Status(view, worker), Notes(view, worker)
        self.diagnosis, self.footer, self.too_small = Diagnosis(view, worker), Keys(), TooSmall()
        bars = self.status, self.diagnosis, self.notes, self.footer
        self.parts: tuple[Drawn, ...] = (*self.panels, self.editor, *bars, self.too_small)
        self._zoomed: Panel | None = None
        self._redraw_is_due = False
        self._selected = -1

    def compose(self) -> ComposeResult:
        self._place_parts()
        yield from self.parts

    def show(self, snapshot: Snapshot) -> None:
        self.view.show(snapshot)
        self.redraw()

    def redraw(self) -> None:
        self._redraw_is_due = False
        view = self.view
        if (view.snapshot.learned_model or view.snapshot.picture) and view.cursor != self._selected:
            self._selected = view.cursor
            self.worker.send(Session.select, view.cursor)
        if self.is_current and self.app.is_running:  # a frame may come as the parts are removed
            view.steering &= self.focused in (self.world_panel, None)
            view.help, self.footer.first = self._help(), self._keys_of_mode()
            self._place_parts()
            for part in self.parts:
                part.redraw()

    def _help(self) -> tuple[Notice, ...]:
        if self.editor.is_open:
            return self.editor.notes()
        return self.form.notes() if self.form.is_active and self.view.is_in_form else ()

    def _keys_of_mode(self) -> list[Binding]:
        if self.view.snapshot.reading:
            return keys.READING
        if self.view.steering:
            return keys.STEERING
        return keys.PLANNING if self.view.snapshot.is_planning else []

    def _redraw_soon(self) -> None:
        if not self._redraw_is_due:
            self._redraw_is_due = True
            self.call_later(self.redraw)

    def on_resize(self) -> None:
        self.redraw()

    def on_screen_resume(self) -> None:
        self._redraw_soon()

    def dismiss_notices(self) -> None:
        if self.view.notices:
            self.view.notices = ()
            self._redraw_soon()

    def _place_parts(self) -> None:
        size, view = self.app.size, self.view
        places: dict[Drawn, Region] = {self.too_small: size.region}
        if size.width >= SMALLEST.width and size.height >= SMALLEST.height:
            places = {}
            places[self.status], body = size.region.split_horizontal(1)
            body, places[self.footer] = body.split_horizontal(-1)
            note_lines = max(2, len(self.notes.lines(size.width)))
            body, places[self.notes] = body.split_horizontal(-note_lines)
            if view.snapshot.finding:
                body, places[self.diagnosis] = body.split_horizontal(-1)
            world = view.snapshot.preview.table.world if view.snapshot.preview else view.world
            picture = self.world_panel.measure_picture()
            panels = zip(self.panels, arrange(body, size, world, picture), strict=True)
            places |= {self._zoomed: body} if self._zoomed else dict(panels)
            if self.editor.is_open:
                places[self.editor] = places.pop(self.world_panel)
        self.status.shows_score = self._zoomed not in (None, self.curves)
        for panel in self.panels:
            panel.can_focus = not self.editor.is_open
        for part in self.parts:
            part.place(places.get(part))
        if not self.focused and self.is_mounted and self.too_small not in places:
            self.set_focus(self.editor if self.editor.is_open else self._zoomed or self.world_panel)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        """While the map is being edited, only its own keys and the zoom are offered."""
        return action == "zoom" or not self.editor.is_open

    def _drive(self, command: Callable[..., Any], *arguments: Any) -> None:
        """Send a command that moves the run, and have the cursor and the notes follow it."""
        self.view.follows, self.view.is_in_form = True, False
        self.worker.send(Session.when_ready, command, *arguments)

    def action_toggle_run(self) -> None:
        self._drive(Session.toggle)

    def action_order(self, episodes: int) -> None:
        self._drive(Session.order, Order(episodes))

    def action_speed(self, direction: int) -> None:
        self.worker.send(Session.change_speed, direction)

    def action_demonstrate(self) -> None:
        self._drive(Session.demonstrate)

    def action_take_back(self) -> None:
        self._drive(Session.take_back)

    def action_restart(self) -> None:
        self._drive(commands.restart)

    def action_plan(self) -> None:
        self.view.steering, self.view.layer_name = False, VALUE
        self._drive(Session.next_planner)

    def action_remedy(self) -> None:
        self._drive(commands.apply_remedy)

    def action_steer(self) -> None:
        self.action_focus_panel(1)
        self.view.steering = not self.view.steering
        self.view.follows = False
        self.worker.send(Session.plan, None)

    def action_edit_map(self) -> None:
        if not self._must_wait() and self.editor.open():
            self.view.steering = False
            self._zoomed = self.world_panel if self._zoomed else None
            self._place_parts()
            self.set_focus(self.editor)

    def on_map_editor_closed(self) -> None:
        self.action_focus_panel(1)

    def action_next_layer(self) -> None:
        view = self.view
        offered = layers_of(view.world)
        if view.snapshot.best is None and not view.snapshot.awaits_best:
            offered = tuple(n for n in offered if n == view.layer_name or n not in (ERROR, OPTIMAL))
        view.layer_name = offered[(offered.index(view.layer_name) + 1) % len(offered)]
        view.tell(LAYERS[view.layer_name])

    def action_focus_panel(self, number: int) -> None:
        panel = self.panels[number - 1]
        self._zoomed = panel if self._zoomed else None
        self.view.is_in_form = True
        self._place_parts()
        self.set_focus(panel)

    def action_next_panel(self, direction: int) -> None:
        index = (self.panels.index(self._active) + direction) % len(self.panels)
        self.action_focus_panel(index + 1)

    def action_zoom(self) -> None:
        self._zoomed = None if self._zoomed else self._active
        self._redraw_soon()

    def action_back(self) -> None:
        """End one thing at a time: reading, steering, the zoom, the focus, then the planner."""
        if self.view.snapshot.reading:
            self.worker.send(Session.stop_reading)
        elif self.view.steering:
            self.view.steering = False
        elif self._zoomed:
            self._zoomed = None
        elif self._active is not self.world_panel:
            self.action_focus_panel(1)
        elif self.view.snapshot.is_planning:
            self._drive(Session.plan, None)
        self._redraw_soon()

    def _must_wait(self) -> bool:
        if self.view.snapshot.reading:
            self.view.tell("That has to wait until reading ends. Esc stops reading.")
        return bool(self.view.snapshot.reading)

    def action_write(self) -> None:
        if not self._must_wait():
            self.app.push_screen(file_dialogs.write_run(self.worker))

    def action_open(self) -> None:
        self.app.push_screen(file_dialogs.open_file(self.worker))

    def action_compare(self) -> None:
        from qtui.ui.compare.screen import Comparing

        if self._must_wait():
            return
        self.worker.send(Session.pause)
        screen = Comparing(self.view.snapshot.settings)
        self.app.push_screen(screen, self._begin_with)
        screen.action_vary()

    def action_tune(self) -> None:
        from qtui.ui.tune.screen import Tuning

        if not self._must_wait():
            self.worker.send(Session.pause)
            self.app.push_screen(Tuning(self.view.snapshot.settings), self._begin_with)

    def _begin_with(self, settings: Settings | None) -> None:
        if settings:
            self._drive(commands.begin, settings)

    @property
    def _active(self) -> Panel:
        return next((panel for panel in self.panels if panel.is_active), self.world_panel)

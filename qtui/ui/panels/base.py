"""What the four panels have in common."""

from qtui.lab.worker import Worker
from qtui.render.canvas import Canvas
from qtui.ui.drawn import Drawn, draw_frame
from qtui.ui.view import View


class Part(Drawn):
    """Draws from the view, and sends its commands to the worker."""

    def __init__(self, view: View, worker: Worker) -> None:
        super().__init__()
        self.view, self.worker = view, worker


class Panel(Part, can_focus=True):
    hotkey = ""

    @property
    def is_active(self) -> bool:
        focused = self.screen.focused
        return focused is not None and self in focused.ancestors_with_self

    def frame(self, canvas: Canvas, title: str) -> Canvas:
        return draw_frame(canvas, title, self.hotkey, self.is_active)

    def on_focus(self) -> None:
        self.view.changed()

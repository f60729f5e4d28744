"""What the comparison and tuning screens share: a title bar, results, a message and the keys."""

from textual.app import ComposeResult

from qtui.config.settings import Settings
from qtui.render.canvas import Canvas, shorten
from qtui.ui.dialogs import Overlay
from qtui.ui.drawn import Drawn
from qtui.ui.panels.bars import Keys, draw_logo


class Results(Drawn):
    status = message = ""
    is_error = False

    def say(self, message: str, is_error: bool = False) -> None:
        self.message, self.is_error = message, is_error
        self.redraw()

    def draw_title_bar(self, canvas: Canvas, title: str) -> None:
        canvas.part(0, 0, height=1).fill(canvas.palette.raised)
        start = draw_logo(canvas) + 1
        end = canvas.align("right", 0, f"{self.status} ", canvas.palette.accent, attrs="bold")
        while len(title) >= end - start and " · " in title:
            title = title.rpartition(" · ")[0]
        canvas.put(start, 0, shorten(title, end - start - 1))


class ExperimentScreen(Overlay[Settings]):
    """It closes with the settings that the user takes back to the dashboard, if any."""

    results: Results

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._settings, self._footer = settings, Keys()

    def compose(self) -> ComposeResult:
        yield from (self.results, self._footer)

    def on_resize(self) -> None:
        above, below = self.size.region.split_horizontal(-1)
        self.results.place(above)
        self._footer.place(below)

    def on_mount(self) -> None:
        self.on_resize()

    def on_screen_resume(self) -> None:
        self._footer.redraw()

    def on_unmount(self) -> None:
        self.action_cancel()

    def action_cancel(self) -> None:
        """Stop the work, and keep what has finished."""
        raise NotImplementedError

"""Every key, listed from the bindings themselves."""

import math
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.geometry import Region
from textual.screen import Screen

from qtui.render.canvas import Canvas
from qtui.ui.dialogs import Ask, Overlay
from qtui.ui.drawn import Drawn, draw_frame, draw_tag

_COLUMN_WIDTH = 38
_KEYS_WIDTH = 8
_WIDEST = 160
_LEGEND = (
    ("●  •", "The agent, and its path"),
    ("[←]", "The cursor"),
    ("←→  +", "Tied actions"),
    ("↑!", "An arrow that costs value"),
    ("·", "Never visited"),
    ("▸  •", "Last updated; also changed"),
    ("▴", "A setting changed here"),
)


def described(bindings: Iterable[BindingType]) -> list[tuple[str, str, Binding]]:
    """The keys, the words and the binding, for each that has words."""
    return [
        (
            binding.key_display or binding.key.split(",")[0],
            binding.tooltip or binding.description,
            binding,
        )
        for binding in bindings
        if isinstance(binding, Binding) and binding.description
    ]


def command_palette(screen: Screen[Any]) -> Ask:
    """Every key that works on a screen now, to be found by its words."""
    active = (each.binding for each in screen.active_bindings.values())
    commands = {words: (keys, binding.key) for keys, words, binding in described(active)[::-1]}

    async def press(words: str) -> None:
        screen.app.call_later(screen.app.simulate_key, commands[words][1])

    options = {words: keys for words, (keys, _) in reversed(commands.items())}
    return Ask("Commands", options=options, submit=press, hint="Each has the key on its right.")


class Help(Overlay[None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape,question_mark,q,enter", "dismiss"),
        Binding("down,j,right,l,space,pagedown", "turn(1)"),
        Binding("up,k,left,h,pageup", "turn(-1)"),
    ]

    def __init__(self, sections: Mapping[str, Iterable[BindingType]]) -> None:
        super().__init__()
        listed = {
            title: [entry[:2] for entry in described(keys)] for title, keys in sections.items()
        }
        self._page = HelpPage({**listed, "What the marks mean": list(_LEGEND)})

    def compose(self) -> ComposeResult:
        yield self._page

    def on_resize(self) -> None:
        width = min(self.size.width, _WIDEST)
        height = self._page.height_for(width, self.size.height)
        x, y = (self.size.width - width) // 2, (self.size.height - height) // 2
        self._page.place(Region(x, y, width, height))

    def action_turn(self, direction: int) -> None:
        self._page.page += direction
        self._page.redraw()

    def on_click(self) -> None:
        self.dismiss()


class HelpPage(Drawn):
    def __init__(self, sections: Mapping[str, list[tuple[str, str]]]) -> None:
        super().__init__()
        self._sections = sections
        self.page = 0

    def height_for(self, width: int, most: int) -> int:
        """The least that puts every key on one page, if any does."""
        across = (width - 2) // _COLUMN_WIDTH
        least = 1 + max(map(len, self._sections.values()))
        enough = (rows + 2 for rows in range(least, most - 1) if len(self._columns(rows)) <= across)
        return next(enough, most)

    def draw(self, canvas: Canvas) -> None:
        palette, inside = canvas.palette, draw_frame(canvas, "Keys", focused=True)
        columns = self._columns(max(inside.height, 1))
        across = max(min(inside.width // _COLUMN_WIDTH, len(columns)), 1)
        pages = math.ceil(len(columns) / across)
        self.page %= pages
        width = min(inside.width // across, _COLUMN_WIDTH + 10)
        top = (inside.height - max(map(len, columns))) // 2
        for index, column in enumerate(columns[self.page * across :][:across]):
            area = inside.part(
                (inside.width - across * width) // 2 + index * width + 1, top, width - 1
            )
            for y, (keys, words) in enumerate(column):
                if not words:
                    area.put(0, y, keys, palette.accent, attrs="bold")
                else:
                    end = area.put(0, y, keys, palette.key, attrs="bold")
                    area.put(max(_KEYS_WIDTH, end + 1), y, words)
        more = f"page {self.page + 1} of {pages}: space turns · " if pages > 1 else ""
        draw_tag(canvas, canvas.height - 1, f"{more}esc closes")

    def _columns(self, height: int) -> list[list[tuple[str, str]]]:
        columns: list[list[tuple[str, str]]] = [[]]
        for title, entries in self._sections.items():
            if columns[-1] and len(columns[-1]) + len(entries) + 2 > height:
                columns.append([])
            for line in [("", "")] * bool(columns[-1]) + [(title, ""), *entries]:
                if len(columns[-1]) == height:
                    columns.append([])
                columns[-1].append(line)
        return columns

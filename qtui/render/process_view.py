"""What the drawings of a process share: a state's words and colours, and a list of states."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from qtui.render.canvas import Canvas, shorten
from qtui.render.layers import Layer
from qtui.render.palette import Palette
from qtui.render.scroll import scrolled
from qtui.render.tiles import AGENT, COSTLY, UNVISITED, agent_look, number_text
from qtui.worlds import World

_EIGHTHS = " ▏▎▍▌▋▊▉"


class Box(NamedTuple):
    x: int
    y: int
    width: int
    height: int

    def holds(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Boxes(NamedTuple):
    """Where the states went, so that a click can be traced back to one."""

    boxes: dict[int, Box]
    origin: tuple[int, int] = (0, 0)
    more: str = ""
    """Arrows towards what is out of view."""

    def state_at(self, x: int, y: int) -> int | None:
        return next((state for state, box in self.boxes.items() if box.holds(x, y)), None)


@dataclass(frozen=True)
class ProcessView:
    """A decision process, whose states have names, at one instant."""

    layer: Layer
    cursor: int | None = None
    agent: int | None = None

    @property
    def world(self) -> World:
        return self.layer.table.world

    def chosen(self, state: int) -> list[int]:
        """The best actions, once anything is known."""
        if not (self.layer.known[state] and self.world.playable[state]):
            return []
        return np.flatnonzero(self.layer.arrows(np.array([state]))[0]).tolist()

    def choice(self, state: int, room: int) -> str:
        """Those actions in words; nothing where there is no choice to make."""
        actions = [self.world.actions[action] for action in self.chosen(state)]
        if not actions or len(self.world.actions) == 1:
            return ""
        mark = COSTLY * bool(self.layer.costly(np.array([state]))[0])
        forms = ["/".join(action.name for action in actions)]
        if actions[1:]:
            is_any = len(actions) == self.layer.table.allows(state).sum()
            forms += ["any"] if is_any else [f"{actions[0].name} +{len(actions) - 1}", "tie"]
        elif room < 4:
            forms.append(actions[0].glyph)
        room -= len(mark)
        return next((f for f in forms if cell_len(f) <= room), shorten(forms[-1], room)) + mark

    def number(self, state: int, room: int) -> str:
        if not self.world.playable[state]:
            return shorten(self.world.layout.word(state), room)
        if not self.layer.known[state]:
            return UNVISITED
        return number_text(self.layer.by_state[state].item(), room)

    def colours(self, state: int, palette: Palette) -> tuple[str, str]:
        """Ink and paper."""
        if not self.world.playable[state]:
            return palette.muted, palette.raised
        if not self.layer.known[state]:
            return palette.text, palette.unvisited
        [shade] = palette.shades(self.layer.shares(np.array([state])))
        return palette.ink_on(shade), shade

    def draw_card(self, canvas: Canvas, state: int) -> None:
        """Its name, and under that its action and its number."""
        (ink, paper), has_frame = self.colours(state, canvas.palette), canvas.height >= 4
        plain = "" if canvas.palette.has_colour or has_frame else "reverse"
        canvas.fill(paper, plain)
        inside = canvas.frame(ink) if has_frame else canvas
        width = canvas.width - 2 if has_frame else canvas.width
        lines = self._lines(state, width, inside.height)
        top = (inside.height - len(lines)) // 2
        for y, line in enumerate(lines):
            inside.align("centre", top + y, line, ink, attrs=f"{plain} {'bold' * (not y)}")
        if state == self.agent:
            is_in_the_way = not (has_frame or top) and cell_len(lines[0]) >= width - 1
            y = int(is_in_the_way and cell_len("".join(lines[1:2])) < width - 1)
            canvas.put(width if has_frame else width - 1, y, AGENT, *agent_look(canvas))

    def _lines(self, state: int, width: int, height: int) -> list[str]:
        name, is_selected = self.world.layout.names[state], state == self.cursor
        name = _called("state", name, width - 2)
        if is_selected and cell_len(name) == width - 1:  # as in the table, and it stays whole
            name = f">{name}"
        else:
            name = f"[{shorten(name, width - 2)}]" if is_selected else shorten(name, width)
        if self.world.layout.names[state].lower() == self.world.layout.word(state):
            return [name]
        if height >= 3:
            choice = _called("action", self.choice(state, width), width)
            return [name, self.number(state, min(width - 1, 5)), choice]
        number = self.number(state, 5 if width > 12 else 4 if width > 8 else 3)
        choice = self.choice(state, width - len(number) - 1)
        colon = ":" * (choice[-1:].isdecimal() and cell_len(choice + number) + 2 <= width)
        return [name, f"{choice}{colon} {number}".strip()]


def _called(noun: str, name: str, room: int) -> str:
    """A bare number says what it is the number of, if there is room."""
    return f"{noun} {name}" if name[:1].isdecimal() and len(noun + name) < room else name


def draw_list(canvas: Canvas, process: ProcessView, focus: int, first: int) -> Boxes:
    """A line for each state in view: its name, its action, and its number with a bar."""
    palette, names, actions = canvas.palette, process.world.layout.names, process.world.actions
    first = scrolled(first, focus, canvas.height, len(names))
    states = range(first, min(first + canvas.height, len(names)))
    name_width = min(max(cell_len(names[state]) for state in states), canvas.width * 2 // 5)
    longest = max(3, *(cell_len(action.name) + 1 for action in actions)) * (len(actions) > 1)
    action_width = min(longest, canvas.width // 4)
    shares = process.layer.shares(np.array(states)).clip(0, 1)
    for y, state in enumerate(states):
        is_selected = state == process.cursor
        ink, attrs = (palette.accent, "bold") if is_selected else (None, "")
        canvas.put(0, y, AGENT if state == process.agent else ">" * is_selected, palette.accent)
        canvas.put(1, y, shorten(names[state], name_width), ink, attrs=attrs)
        canvas.put(name_width + 2, y, process.choice(state, action_width), palette.key)
        x = canvas.put(name_width + action_width + 3, y, process.number(state, 5).rjust(5)) + 1
        if process.chosen(state):
            whole, part = divmod(max(round(8 * shares[y] * (canvas.width - x - 1)), 1), 8)
            canvas.put(x, y, "█" * whole + _EIGHTHS[part], process.colours(state, palette)[1])
    boxes = {state: Box(0, y, canvas.width, 1) for y, state in enumerate(states)}
    return Boxes(boxes, (first, 0), "↓" * (states.stop < len(names)) + "↑" * (first > 0))

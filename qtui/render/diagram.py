"""A small process as its states and their transitions. Those of the chosen actions are solid."""

from collections.abc import Iterator
from typing import NamedTuple

from rich.cells import cell_len

from qtui.analysis.explain import percent
from qtui.render.canvas import Canvas, shorten
from qtui.render.process_view import Boxes, ProcessView
from qtui.render.routes import Cell, Route, Routes
from qtui.text import brief

_CELLS_FOR_A_LINK, MOST_LINKS = 45, 12
"""Beyond these, the transitions of actions that are not chosen would hide the rest."""


class Transition(NamedTuple):
    is_chosen: bool
    is_selected: bool
    ends: tuple[int, int]
    labels: tuple[str, ...]
    """The fullest first."""


def draw_diagram(canvas: Canvas, process: ProcessView, routes: Routes) -> Boxes:
    palette = canvas.palette
    room = min(canvas.width * canvas.height // _CELLS_FOR_A_LINK, MOST_LINKS)
    links = sorted(link for state in routes.boxes for link in transitions_from(process, state))
    is_crowded = len(links) > room
    if is_crowded and any(link.is_chosen for link in links):
        links = [link for link in links if link.is_chosen or link.is_selected]
    taken: set[Cell] = set()
    heads, inks = {}, {}
    for link in links:
        route = routes.routes[link.ends]
        cells = route.solid if link.is_chosen else route.dotted
        chosen_ink = palette.accent if link.is_selected else palette.key
        inks[link] = ink = chosen_ink if link.is_chosen else palette.muted
        for (x, y), char in cells.items():
            canvas.put(x, y, char, ink)
        heads[x, y] = char, ink
        taken |= {*cells}
    lines = taken.copy()
    for (x, y), (char, ink) in heads.items():
        canvas.put(x, y, char, ink, attrs="bold")
    for state, box in routes.boxes.items():
        process.draw_card(canvas.part(*box), state)
        taken |= {(box.x + x, box.y + y) for x in range(box.width) for y in range(box.height)}
    labelled = [link for link in reversed(links) if link.is_selected or len(links) <= room]
    loops = [link for link in links if link.ends[0] == link.ends[1]]
    beside_loops = {
        (x + step, y)
        for link in loops
        for x, y in routes.routes[link.ends].solid
        for step in (-2, 2)
    }
    for link in labelled:  # a label that touched a loop would be taken for the loop's
        blocked = taken if link in loops else taken | beside_loops
        taken |= _label(canvas, routes.routes[link.ends], link, blocked, lines, inks[link])
    return Boxes(routes.boxes)


def transitions_from(process: ProcessView, state: int) -> Iterator[Transition]:
    """One for each next state. It is labelled by the chosen action, if that can lead there."""
    world, chosen = process.world, process.chosen(state)
    ways: dict[int, dict[int, tuple[float, float]]] = {}
    for action in range(len(world.actions) * bool(world.playable[state])):
        if world.allowed is None or world.allowed[state, action]:
            for chance, reached, reward, *_ in world.model.outcomes(state, action):
                if chance:
                    before = ways.setdefault(reached, {}).get(action, (0.0, 0.0))
                    ways[reached][action] = before[0] + chance, before[1] + chance * reward
    for reached, by_action in ways.items():
        action = next((each for each in chosen if each in by_action), min(by_action))
        (chance, paid), is_chosen = by_action[action], action in chosen
        name = shorten(world.actions[action].name, 12) * (len(world.actions) > 1)
        name = f"action {name}:" if name.isdecimal() else name
        if len(by_action) > 2 and len({*by_action.values()}) == 1:
            name = f"{len(by_action)} actions"
        odds = percent(chance) * (chance < 1 - 1e-9)
        pays = f"{'+' * (paid > 0)}{brief(paid / chance)}" * bool(paid)
        forms = (name, odds, pays), (odds, pays) if is_chosen else (name, odds), (odds or name,)
        labels = tuple(" ".join(filter(None, form)).rstrip(":") for form in forms)
        yield Transition(is_chosen, state == process.cursor, (state, reached), labels)


def _label(
    canvas: Canvas, route: Route, link: Transition, taken: set[Cell], lines: set[Cell], ink: str
) -> set[Cell]:
    """On its line or beside it, and touching no other, in the fullest form that fits.

    Returns the cells that it takes.
    """
    *cells, head = route.solid
    if is_loop := link.ends[0] == link.ends[1]:
        outwards = 1 if route.solid[cells[0]] == "╰" else -1
    middle = sorted(range(len(cells)), key=lambda index: abs(2 * index - len(cells)))
    own = set() if is_loop or len(cells) < 5 else {*cells[1:-1]}
    for text in filter(None, link.labels):
        width = cell_len(text)
        if is_loop:
            x, y = min(max(head[0] - width // 2, 0), canvas.width - width), head[1] + outwards
            beside = [(cells[-1][0] + 1, head[1]), (cells[0][0] - width, head[1])]
            places = [(x, y)] if 0 <= y < canvas.height else []
            places += beside if text == link.labels[-1] or not places else []
        else:
            places = [
                (cells[index][0] + across, cells[index][1] + down)
                for index in middle[: len(cells) // 2 + 1]
                for across, down in ((-width // 2, 0), (1, 0), (-width, 0))
            ]
            places += [
                (cells[i][0] - width // 2, cells[i][1] + d) for i in middle[:1] for d in (-1, 1)
            ]
        for x, y in places:
            needed = {(x + step, y) for step in range(width)}
            is_inside = 0 <= x <= canvas.width - width and 0 <= y < canvas.height
            ends = {(x - 1, y), (x + width, y)}
            if is_inside and not (needed - own) & taken and not (ends - {*route.solid}) & lines:
                canvas.put(x, y, text, ink)
                return needed | {(x + step, y) for step in (-2, -1, width, width + 1)}
    return set()

"""Where each action leads from one state, a line for each."""

import numpy as np
from rich.cells import cell_len

from qtui.analysis.explain import Destination, destination_names, destinations, percent, short_name
from qtui.analysis.table_view import TableView
from qtui.arrays import Mask
from qtui.render.canvas import shorten
from qtui.text import abbreviate, counted
from qtui.worlds import World

_MOST_ACTIONS = 8


def outcome_lines(
    table: TableView, state: int, learned: list[dict[int, float]] | None, width: int
) -> list[tuple[str, str]]:
    """For each action, where it leads; and under that, what the agent has counted.

    A line is its action's glyph, or nothing for a second line, and its text.
    """
    world, lines = table.world, []
    if not world.playable[state]:
        return []
    if state in world.layout.exits:
        return [("·", f"any move ends with {world.layout.pays(state)}")]
    shown, allowed = _actions_to_list(table, state), table.allows(state)
    # An action's number is not to be taken for a state's.
    glyphs = [action.glyph + "→" * action.glyph[-1].isdecimal() for action in world.actions]
    if world.layout.names:
        shown = [index for index in shown if allowed[index]]
        glyphs = [
            shorten(each.name, width // 4) + "→" * each.name[-1].isdecimal()
            for each in world.actions
        ]
    glyph_width = max(cell_len(glyphs[index]) for index in shown)
    width -= glyph_width - 1
    for index in shown:
        glyph = " " * (glyph_width - cell_len(glyphs[index])) + glyphs[index]
        tries = int(table.visits[state, index])
        seen = learned[index] if learned else {}
        margin = f"{abbreviate(tries, 2):>4}× " if width >= 34 and table.visits[state].any() else ""
        if not allowed[index]:
            lines.append((glyph, " " * len(margin) + "forbidden"))
            continue
        found = _destinations(world, state, index) if world.exact else _likeliest_first(seen)
        if not found:
            lines.append((glyph, f"tried {counted(tries, 'time')}"))
            continue
        cells, more = _cells(world, state, found, width - 1 - len(margin))
        lines.append((glyph, margin + " ".join(cells) + more))
        if world.exact and learned:
            text = " ".join(
                ("" if each.ending else percent(seen.get(each.state, 0)))
                .rjust(cell.find("%") + 1)
                .ljust(len(cell))
                for each, cell in zip(found, cells, strict=False)
            )
            lines.append(("", "seen " + (" " * (len(margin) + glyph_width - 1) + text)[4:]))
    return lines + _line_on_the_rest(world, shown, allowed)


def _line_on_the_rest(world: World, shown: list[int], allowed: Mask) -> list[tuple[str, str]]:
    """How many actions are not listed, if any."""
    forbidden = int((~allowed).sum() - (~allowed[shown]).sum())
    hidden = len(world.actions) - len(shown)
    if world.layout.names:  # a process has many actions that belong to other states
        hidden, forbidden = hidden - forbidden, 0
    if not hidden:
        return []
    which = f", {'all' if forbidden == hidden else forbidden} forbidden" if forbidden else ""
    return [("…", f"{hidden} more{which}")]


def _actions_to_list(table: TableView, state: int) -> list[int]:
    """Of many, those that the table rates highest."""
    count = table.q.shape[1]
    ranked = np.argsort(-table.choices(state), kind="stable")
    if count > _MOST_ACTIONS:
        ranked = ranked[: max(min(_MOST_ACTIONS - 2, int(table.allows(state).sum())), 1)]
    return sorted(ranked.tolist())


def _destinations(world: World, state: int, action: int) -> list[Destination]:
    """Endings that have names are kept apart."""
    if not world.layout.names:
        return destinations(world, state, action)
    chances: dict[int, float] = {}
    for outcome in world.model.outcomes(state, action):
        chances[outcome.next_state] = chances.get(outcome.next_state, 0) + outcome.chance
    return _likeliest_first(chances)


def _likeliest_first(seen: dict[int, float]) -> list[Destination]:
    ranked = sorted(seen.items(), key=lambda pair: -pair[1])
    return [Destination(chance, state) for state, chance in ranked]


def _cells(world: World, state: int, found: list[Destination], width: int) -> tuple[list[str], str]:
    """As many as fit, and a count of the rest."""
    column, cells = min((width + 1) // 3 - 1, 11), []
    first, names = found[: width // 4 + 1], world.layout.names
    longest = max((width + 1) // min(len(found), 2) - 6, 4)
    words = [shorten(names[each.state], longest) for each in first if names]
    for each, name in zip(found, words or destination_names(world, state, first), strict=False):
        chance = percent(each.chance)
        is_named = each.ending or short_name(world, state)
        if names:
            cells.append(f"{name}:{chance}" if name.isdecimal() else f"{chance:>3} {name}")
            continue
        cells.append(f"{chance:>4} {name}" if is_named else f"{name}:{chance}".rjust(column))
    while True:
        more = f" (+{len(found) - len(cells)})" * (len(cells) < len(found))
        if cell_len(" ".join(cells) + more) <= width or len(cells) == 1:
            return cells, more
        cells.pop()

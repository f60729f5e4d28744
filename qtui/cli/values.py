"""A world's values in print, unless its picture has them."""

import math

from rich.cells import cell_len

from qtui.analysis.table_view import TableView
from qtui.analysis.value_list import is_listed, value_list, value_map, value_sample
from qtui.cli import output

_SHORT_LIST = 10


def print_values(table: TableView, is_continuing: bool) -> None:
    """As a map if there is one and it fits, and else as a list. Of too many, a sample."""
    from qtui.cli.pictures import picture_shows_values

    if picture_shows_values(table.world):
        return
    if not is_listed(table, is_continuing):
        if sample := is_continuing and value_sample(table):
            heading = "Values of some of those states: --json has them all"
            output.say("", heading, output.table(sample))
        return
    lines = value_map(table)
    if lines and max(map(len, lines)) <= output.console().width:
        output.say("", "Values", *lines)
    else:
        _print_list(value_list(table))


def _print_list(cells: list[list[str]]) -> None:
    """A long one is cut into parts that stand side by side."""
    headings, *rows = cells
    width = sum(max(map(cell_len, column)) + 2 for column in zip(*cells, strict=True))
    fitting = max(min(output.console().width // width, math.ceil(len(rows) / _SHORT_LIST)), 1)
    height = math.ceil(len(rows) / fitting)
    side_by_side = [
        [cell for row in rows[first::height] for cell in row] for first in range(height)
    ]
    listed = output.table([headings * math.ceil(len(rows) / height), *side_by_side])
    for column in listed.columns:
        column.justify = "right" if column.header == "value" else "left"
    output.say("", listed)

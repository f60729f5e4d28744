"""A small world's values, printed in full."""

from qtui.analysis.table_view import TableView
from qtui.analysis.value_list import is_listed, value_list, value_map
from qtui.cli import output


def print_values(table: TableView, is_lasting: bool) -> None:
    """As a map if there is one and it fits, and else as a list."""
    if not is_listed(table, is_lasting):
        return
    lines = value_map(table)
    if lines and max(map(len, lines)) <= output.console().width:
        output.say("", "Values", *lines)
        return
    headings, *rows = value_list(table)
    listed = output.table(*headings)
    listed.columns[0].justify = listed.columns[2].justify = "left"
    for row in rows:
        listed.add_row(*row)
    output.say("", listed)

"""What the tiles can be coloured by."""

import math
from dataclasses import dataclass

import numpy as np

from qtui.agents.base import Holds
from qtui.analysis.arrangement import Shape, arrangement_of
from qtui.analysis.table_view import TableView, row_sums
from qtui.arrays import Indices, Mask, Table, masked, state_values
from qtui.render.chart import Limits, round_limits
from qtui.worlds import World

LAYERS = {
    "value": "Value: what the table says each state is worth.",
    "policy": "Policy: a colour for each action, where it is the greedy one.",
    "visits": "Visits: how often the agent has acted in each state.",
    "error": "Error: how far each value is from the optimal one. ! marks a costly action.",
    "optimal": "Optimal: the policy and values that planning finds, with this gamma.",
}
VALUE, POLICY, VISITS, ERROR, OPTIMAL = LAYERS


@dataclass(frozen=True)
class Layer:
    name: str
    table: TableView
    by_state: Table | Indices
    by_action: Table | Indices
    known: Mask
    limits: Limits

    def shares(self, states: Indices) -> Table:
        """How far up the ramp each state is. Visits span orders of magnitude."""
        low, high = self.limits
        if self.name == POLICY:
            return action_shares(self.table)[self.table.policy[states]]
        if self.name == VISITS:
            return np.log1p(self.by_state[states]) / math.log1p(high)
        return (self.by_state[states] - low) / (high - low)

    def arrows(self, states: Indices) -> Mask:
        table = self.table
        return table.optimal_actions(states) if self.name == OPTIMAL else table.greedy(states)

    def sides(self, state: int) -> list[float | None]:
        """A number for each action, or None for one that is forbidden."""
        pairs = zip(self.by_action[state].tolist(), self.table.allows(state), strict=True)
        return [number if allowed and math.isfinite(number) else None for number, allowed in pairs]

    def costly(self, states: Indices) -> Mask:
        return self.table.costly(states) & (self.name != OPTIMAL)


def is_read_by_colour(world: World) -> bool:
    """Whether it is a map whose actions are amounts either way, which a ramp shows at a glance."""
    arrangement = arrangement_of(world)
    is_map = arrangement.shape is Shape.MAP if arrangement else len(world.axes) == 2
    is_signed = any(
        action.glyph[1:].isdecimal() and action.glyph[0] == "-" for action in world.actions
    )
    return is_map and is_signed and not world.layout.is_grid


def layers_of(world: World) -> tuple[str, ...]:
    """In the order in which they are cycled."""
    planned = (ERROR, OPTIMAL) if world.exact else ()
    if world.layout.chart or is_read_by_colour(world):
        return POLICY, VALUE, VISITS, *planned
    # Where actions are not arrows, only colour shows the policy at a glance.
    has_arrows = world.exact and any(action.offset for action in world.actions)
    return VALUE, VISITS, *planned, *([] if has_arrows else [POLICY])


def ranked_actions(world: World) -> Indices:
    """The actions from the lowest up, if they are numbers; and else as they come."""
    try:
        return np.argsort([float(action.name) for action in world.actions])
    except ValueError:
        return np.arange(len(world.actions))


def action_shares(table: TableView) -> Table:
    """Where on the ramp each action's colour is."""
    return np.linspace(0.15, 0.8, len(table.world.actions))[ranked_actions(table.world).argsort()]


def make_layer(table: TableView, name: str = VALUE) -> Layer:
    """The value layer, if the one asked for needs an optimal table that is not there yet."""
    known, optimal, allowed = table.known, table.optimal, table.allowed
    if name == VISITS:
        visits = row_sums(table.visits)
        most = 10.0 ** len(str(max(int(visits.max()) - 1, 0)))
        return Layer(name, table, visits, table.visits, known, (0.0, most))
    if name == ERROR and optimal is not None:
        errors = np.abs(table.values - state_values(optimal))
        limits = round_limits([0, errors.max(initial=0, where=known)])
        return Layer(name, table, errors, np.abs(table.q - optimal), known, limits)
    if name == OPTIMAL and optimal is not None:
        values, playable = state_values(optimal), table.world.playable
        limits = _limits(
            optimal, np.isfinite(optimal), values, _without_exits(table.world, playable)
        )
        return Layer(name, table, values, optimal, playable, limits)
    if name != POLICY:
        name = "probability" if table.holds is Holds.PROBABILITIES else VALUE
    limits = _limits(table.q, allowed, table.values, _without_exits(table.world, known))
    return Layer(name, table, table.values, table.q, known, limits)


def _without_exits(world: World, states: Mask) -> Mask:
    """Exits have colours of their own, and would only stretch the ramp."""
    states = states.copy()
    states[[*world.layout.exits]] = False
    return states


def _limits(q: Table, allowed: Mask | None, values: Table, known: Mask) -> Limits:
    if not known.any():
        return 0.0, 1.0
    low, high = float(values[known].min()), float(values[known].max())
    if low < 0 or not 0.2 < high <= 1:
        return round_limits([low, high], ticks=4)
    # Chances of winning: the scale ends at 1, and begins at a fifth below the poorest action.
    lowest = float(-state_values(masked(-q, allowed))[known].max())
    return min(max(math.floor(5 * lowest), 0), 4) / 5, 1.0

"""Q-learning with a transition table.

Q(s,a) moves by alpha towards r + gamma × the mean of max Q(s',·) over every s' seen after (s,a),
weighted by how often it was seen.
"""

from typing import NamedTuple

from numpy.random import Generator

from qtui.agents.base import NO_UPDATE, Method, Rates, Start, Step, Update, move_towards
from qtui.agents.choice import EXPLORED, any_action, best_value, choose, normalize_row
from qtui.agents.counts import NONE, Counts, no_counts
from qtui.arrays import Table
from qtui.jit import compiled
from qtui.settings import Setting, Values
from qtui.settings.shared import TEMPORAL_DIFFERENCE

PREFILL = Setting(
    "prefill", 0, "Episodes of random play that fill the counts first.", low=0, high=100_000
)
NORMALIZE_ROWS = Setting(
    "normalize_rows",
    False,
    "Rescale a row to sum to 1 after its update. It is known not to help.",
    live=True,
    label="normalize",
)


@compiled
class Transition(NamedTuple):
    q: Table
    counts: Counts
    normalize_rows: bool

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return choose(self.q, state, rates, rng)

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        self.counts.observe_step(step)
        seen, total = self.counts.entries, 0.0
        entry = self.counts.first_outcome[step.state, step.action]
        while entry != NONE:
            if not seen.ended[entry]:
                total += seen.times[entry] * best_value(self.q, seen.next_state[entry], rates)
            entry = seen.next_outcome[entry]
        future = total / self.counts.tries[step.state, step.action]
        update = move_towards(self.q, step, future, rates)
        if self.normalize_rows:
            normalize_row(self.q, step.state, rates.allowed)
        return update


@compiled
class RandomPlayer(NamedTuple):
    """Plays at random, and only counts."""

    counts: Counts

    def act(self, state: int, rates: Rates, rng: Generator) -> tuple[int, int]:
        return any_action(state, rates, rng), EXPLORED

    def learn(self, step: Step, rates: Rates, rng: Generator) -> Update:
        self.counts.observe_step(step)
        return NO_UPDATE


def _create(start: Start) -> Transition:
    return Transition(start.table(), no_counts(start.shape), start.settings[NORMALIZE_ROWS])


def _warm_up(agent: Transition, settings: Values) -> tuple[RandomPlayer, int]:
    return RandomPlayer(agent.counts), 0 if agent.counts.newest[0] else settings[PREFILL]


METHOD = Method(
    "transition",
    "Q-learning that averages over the outcomes it has counted",
    _create,
    settings=(*TEMPORAL_DIFFERENCE, PREFILL, NORMALIZE_ROWS),
    explains="{cell} = {old} + {alpha} × ({reward} + {gamma} × mean {future} − {old}) = {new}",
    warm_up=_warm_up,
)

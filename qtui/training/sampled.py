"""A short run in one call of compiled code, with its table copied at chosen episodes."""

from typing import NamedTuple

from numpy.random import Generator

from qtui.agents.base import Agent
from qtui.arrays import Indices, Table
from qtui.jit import Kernel
from qtui.training.loop import UNSTEERED, Position, Record, play
from qtui.training.schedule import Schedule
from qtui.worlds.dynamics import Dynamics


class Copies(NamedTuple):
    """The table and the visits, once each of these numbers of episodes is done."""

    q: Table
    """The live table. Compiled code cannot ask every agent for it."""
    episodes: Indices
    tables: Table
    visits: Indices


def play_and_copy(
    world: Dynamics,
    agent: Agent,
    schedule: Schedule,
    record: Record,
    rng: Generator,
    at: Position,
    until_step: int,
    copies: Copies,
) -> Position:
    """Go on until the last copy is made, or to `until_step`. For agents that cannot fail."""
    for place in range(len(copies.episodes)):
        due = copies.episodes[place]
        if at.episode < due and at.steps < until_step:
            at, _ = play(world, agent, schedule, record, rng, at, until_step, due, UNSTEERED)
        if at.episode == due and not at.time:
            for state in range(copies.q.shape[0]):
                for action in range(copies.q.shape[1]):
                    copies.tables[place, state, action] = copies.q[state, action]
                    copies.visits[place, state, action] = record.visits[state, action]
    return at


PLAY_AND_COPY = Kernel(play_and_copy)

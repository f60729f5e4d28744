"""One short run on many seeds, in one call of compiled code."""

from typing import NamedTuple

from numpy.random import Generator

from qtui.agents.base import Agent
from qtui.arrays import Indices, Numbers, Table
from qtui.jit import Kernel, compiled
from qtui.training.history import RECENT, REWARD
from qtui.training.loop import UNSTEERED, Position, Record, play
from qtui.training.nearness import Reference
from qtui.training.restart import Restart
from qtui.training.schedule import Schedule
from qtui.worlds.dynamics import Dynamics


@compiled
class Results(NamedTuple):
    """What is kept of each seed's run."""

    points: Indices
    """The numbers of episodes after which the table is measured. The last ends the run."""
    q: Table
    """The live table. Compiled code cannot ask every agent for it."""
    before: Table
    reference: Reference
    late_episodes: int
    nearness: Table
    """By field of `Nearness`, seed and point."""
    policies: Numbers
    """Each that differs from the one before it, in rows 1 to `newest[0]`."""
    newest: Indices
    policy_at: Numbers
    """A row of `policies`, by seed and point."""
    bins: Table
    late_reward: Table
    steps: Indices

    def keep_table(self, actions: int) -> None:
        for state in range(self.q.shape[0]):
            for action in range(actions):
                self.before[state, action] = self.q[state, action]

    def take_point(self, seed: int, point: int, record: Record, schedule: Schedule) -> None:
        allowed, actions = schedule.allowed, len(schedule.actions)
        near = self.reference.measure(self.q, self.before, record.visits, allowed, actions)
        for field in range(len(near)):
            self.nearness[field, seed, point] = near[field]
        policy, row = self.reference.policy, self.newest[0]
        is_new = row == 0
        for state in range(len(policy)):
            is_new |= policy[state] != self.policies[row, state]
        if is_new:
            row = self.newest[0] = row + 1
            for state in range(len(policy)):
                self.policies[row, state] = policy[state]
        self.policy_at[seed, point] = row

    def take_ending(self, seed: int, at: Position, record: Record) -> None:
        for place in range(self.bins.shape[1]):
            for column in range(self.bins.shape[2]):
                self.bins[seed, place, column] = record.history.bins[place, column]
        late = 0.0
        for episode in range(at.episode - self.late_episodes, at.episode):
            late += record.history.recent[episode & (RECENT - 1), REWARD]
        self.late_reward[seed], self.steps[seed] = late / self.late_episodes, at.steps


class Place(NamedTuple):
    """Where a batch has got to. Seeds and points are counted from 0."""

    seed: int = 0
    point: int = 0
    at: Position = Position()


def play_seeds(
    world: Dynamics,
    agent: Agent,
    schedule: Schedule,
    record: Record,
    rng: Generator,
    restart: Restart,
    results: Results,
    place: Place,
    steps: int,
) -> Place:
    """Go on for so many steps, or until all seeds are done. For agents that cannot fail."""
    seed, point, at = place
    while seed < len(results.steps) and steps > 0:
        if point == 0 and at.steps == 0:
            restart.on_seed(seed)
        due = results.points[point]
        if at.episode < due:
            is_last = at.episode == due - 1
            if is_last and not at.time:
                results.keep_table(len(schedule.actions))
            until, episode = at.steps + steps, due if is_last else due - 1
            at, _ = play(world, agent, schedule, record, rng, at, until, episode, UNSTEERED)
            steps = until - at.steps
        if at.episode == due:
            results.take_point(seed, point, record, schedule)
            point, steps = point + 1, steps - len(results.q)
        if point == len(results.points):
            results.take_ending(seed, at, record)
            seed, point, at = seed + 1, 0, Position(0, 0, 0, 0, 0.0, 0.0, 0)
    return Place(seed, point, at)


PLAY_SEEDS = Kernel(play_seeds)

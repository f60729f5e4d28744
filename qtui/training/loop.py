"""The training loop. Every step that qtui takes, for any purpose, is taken here."""

from typing import NamedTuple

from numpy.random import Generator

from qtui.agents.base import FAILED_UPDATE, NO_UPDATE, Agent, Step, Update
from qtui.agents.choice import EXPLORED, GREEDY, STEERED, allows, any_action
from qtui.agents.trail import Trail
from qtui.arrays import Indices
from qtui.jit import compiled
from qtui.training.history import History
from qtui.training.schedule import Schedule
from qtui.worlds.dynamics import Dynamics

NEVER = 1 << 62
UNSTEERED = -1
_NOT_NEGATIVE = (1 << 32) - 1
"""A mask that changes no index, but spares compiled code from allowing for negative ones."""


class Position(NamedTuple):
    """Where a run has got to. The loop can stop after any step and go on from this."""

    steps: int = 0
    episode: int = 0
    time: int = 0
    """Steps taken in the episode under way."""
    state: int = 0
    earned: float = 0.0
    """Reward so far in the episode under way."""
    earned_before: float = 0.0
    epsilon_episode: int = 0
    """The episode for which epsilon was last refreshed."""


class StepRecord(NamedTuple):
    """The latest step, why it was taken, and what the agent made of it."""

    step: Step
    reason: int
    update: Update


class Record(NamedTuple):
    trail: Trail
    visits: Indices
    history: History


NO_STEP = StepRecord(Step(-1, 0, 0, 0.0, 0, False, False, 0.0), GREEDY, NO_UPDATE)
_NO_ACTION = NO_STEP._replace(update=FAILED_UPDATE)


@compiled
def play(
    world: Dynamics,
    agent: Agent,
    schedule: Schedule,
    record: Record,
    rng: Generator,
    at: Position,
    until_step: int,
    until_episode: int,
    steer: int,
) -> tuple[Position, StepRecord]:
    """Take at least one step, and go on until either limit is reached or the user's code fails.

    A forbidden `steer` takes no step.
    """
    steps, episode, time, state, earned, earned_before, epsilon_episode = at
    rates = schedule.rates_in(episode, epsilon_episode)
    while True:
        if time == 0:
            state = world.reset(episode, rng)
            if state < 0:
                return Position(steps, episode, 0, 0, 0.0, earned_before, epsilon_episode), NO_STEP
        state &= _NOT_NEGATIVE
        time &= _NOT_NEGATIVE
        if steer >= 0 and not allows(rates.allowed, state, steer):
            at = Position(steps, episode, time, state, earned, earned_before, epsilon_episode)
            return at, NO_STEP
        if steer >= 0:
            action, reason = steer, STEERED
        elif time == 0 and schedule.exploring_starts:
            action, reason = any_action(state, rates, rng), EXPLORED
        else:
            action, reason = agent.act(state, rates, rng)
        if action < 0:
            at = Position(steps, episode, time, state, earned, earned_before, epsilon_episode)
            return at, _NO_ACTION
        action &= _NOT_NEGATIVE
        next_state, reward, ended, cut = world.step(state, action, rng)
        if next_state < 0:
            at = Position(steps, episode, time, state, earned, earned_before, epsilon_episode)
            return at, NO_STEP
        last = ended or cut or time + 1 >= schedule.max_steps
        shaped = reward - schedule.step_cost
        if ended:
            shaped -= schedule.penalties[next_state]
        step = Step(time, state, action, shaped, next_state, ended, last, reward)
        learns = not last or schedule.learn_last_step
        update = agent.learn(step, rates, rng) if learns else NO_UPDATE
        record.trail.add(step)
        record.visits[state, action] += 1
        steps, time, state, earned = steps + 1, time + 1, next_state, earned + reward
        if last:
            record.history.log(episode, (earned, float(time), rates.epsilon, 1.0 - ended))
            episode += 1
            if schedule.refresh_always or earned >= earned_before:
                epsilon_episode = episode
            time, earned, earned_before = 0, 0.0, earned
            rates = schedule.rates_in(episode, epsilon_episode)
        if steps >= until_step or episode >= until_episode or update.alpha < 0:
            at = Position(steps, episode, time, state, earned, earned_before, epsilon_episode)
            return at, StepRecord(step, reason, update)

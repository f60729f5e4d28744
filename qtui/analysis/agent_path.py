"""Where the agent is, for drawing."""

from typing import NamedTuple

from qtui.training.player import Player
from qtui.worlds import World

_LONGEST_PATH_SHOWN = 400


class AgentPath(NamedTuple):
    """Where the agent is, and how it came there."""

    state: int | None = None
    path: tuple[int, ...] = ()
    body: tuple[float, ...] = ()
    last_cell: tuple[int, int] | None = None

    @classmethod
    def of(cls, player: Player, world: World) -> "AgentPath":
        step = player.last_step.step
        if step.time < 0:
            starts = world.model.start_rows.tolist() if world.exact else []
            return cls(starts[0] if len(starts) == 1 else None)
        path = player.record.trail.states[: step.time + 1][-_LONGEST_PATH_SHOWN:].tolist()
        return cls(
            step.next_state, (*path, step.next_state), player.body, (step.state, step.action)
        )

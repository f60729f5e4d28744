"""What the panels share: the newest snapshot, and how the user is looking at it."""

from collections.abc import Callable
from functools import lru_cache

from qtui.analysis.plane import first_state, first_to_plan, usual_axes
from qtui.config.registry import is_own
from qtui.lab.scene import Notice, Snapshot
from qtui.render.layers import Layer, layers_of, make_layer
from qtui.worlds import World


class View:
    def __init__(self, snapshot: Snapshot, on_change: Callable[[], None]) -> None:
        self.snapshot = snapshot
        self.changed = on_change
        self.notices: tuple[Notice, ...] = snapshot.notices
        self.help: tuple[Notice, ...] = ()
        """What the form or the editor has to say, while it has the focus."""
        self.is_in_form = False
        """Whether the form was used since the run was last driven, so that its help is wanted."""
        self.steering = False
        self.follows = True
        """Whether the cursor goes with the agent, and the notes explain its step."""
        self.own_agents: dict[str, str] = {}
        """Those that have been in use, by name, so that the form can lead back to them."""
        self._make_layer = lru_cache(maxsize=2)(make_layer)
        self._reset()
        self.show(snapshot)

    @property
    def world(self) -> World:
        return self.snapshot.scene.table.world

    def layer(self, name: str | None = None) -> Layer:
        return self._make_layer(self.snapshot.scene.table, name or self.layer_name)

    @property
    def anchor(self) -> int:
        """The state that the board keeps in sight."""
        walking = self.snapshot.scene.agent_path.state
        if self.follows and self.snapshot.is_watchable and walking is not None:
            return walking if self.world.playable[walking] else self.cursor
        return self.cursor

    def show(self, snapshot: Snapshot) -> None:
        if snapshot.standing_notice not in (None, self.snapshot.standing_notice):
            self.notices = ()
        if is_own(agent := snapshot.settings.agent):
            self.own_agents[str(agent)] = agent if agent.is_from_python else str(agent)
        old, self.snapshot = self.snapshot, snapshot
        if _outline(self.world) != _outline(old.scene.table.world):
            self._reset()
        elif snapshot.is_planning != old.is_planning:
            start = first_state(self.world)
            if (near_goal := first_to_plan(self.world)) != start:
                self.cursor = near_goal if snapshot.is_planning else start
        self.notices = snapshot.notices or self.notices
        last_cell = snapshot.scene.agent_path.last_cell
        if self.follows and snapshot.is_watchable and last_cell:
            self.cursor = last_cell[0]

    def select(self, state: int) -> None:
        self.cursor, self.follows = state, False
        self.changed()

    def tell(self, text: str, is_error: bool = False) -> None:
        self.notices = (Notice(text, is_error),)
        self.changed()

    def _reset(self) -> None:
        self.cursor = (first_to_plan if self.snapshot.is_planning else first_state)(self.world)
        self.layer_name = layers_of(self.world)[0]
        self.axes = usual_axes(self.world)
        self.follows = True


def _outline(world: World) -> object:
    """While this stays the same, the cursor, the layer and the axes still make sense."""
    return world.family, world.shape, world.table_shape, world.exact

"""An environment's own `ansi` picture of each state, for when it is no longer stepped."""

from contextlib import suppress
from typing import Any

from qtui.slices import Job
from qtui.worlds.ansi import render_ansi, renders_ansi
from qtui.worlds.reading.attributes import Attributes, Snapshot, layers_of
from qtui.worlds.reading.draws import Paths
from qtui.worlds.reading.graph import EnvToRead, Origin, StateGraph
from qtui.worlds.reading.unread import AttributeKey, Usage

MOST_STATES = 20_000


class TextReader:
    """Goes to each state by the way that first led there, with nothing left unread."""

    def __init__(self, source: EnvToRead, usages: dict[AttributeKey, Usage]) -> None:
        self._source, self._paths = source, Paths()
        self._env: Any = source.make_env()
        core = layers_of(self._env)[-1]
        self.is_possible = renders_ansi(core)
        core.render_mode = "ansi"
        needed = {name: Usage(is_needed=True) for name in usages}
        self._attributes = Attributes(self._env, self._paths, needed)
        self.standing_in = self._attributes.standing_in

    def reading(self, graph: StateGraph) -> Job[dict[int, str]]:
        snapshots: dict[int | None, Snapshot] = {None: self._attributes.take()}
        texts = {}
        for state, origin in enumerate(graph.origins[:MOST_STATES]):
            self._replay(origin, snapshots)
            snapshots[state] = Snapshot(None, tuple(self._attributes.copies()))
            if graph.rows[state] not in texts:
                texts[graph.rows[state]] = render_ansi(self._env)
            yield
        for row, origin in graph.endings:
            if row not in texts and origin.state in snapshots:
                with suppress(Exception):  # some cannot draw an episode that is over
                    self._replay(origin, snapshots)
                    texts[row] = render_ansi(self._env)
                yield
        return texts

    def _replay(self, origin: Origin, snapshots: dict[int | None, Snapshot]) -> None:
        self._attributes.put(snapshots[origin.state], {})
        self._paths.follow(origin.path)
        if origin.action is None:
            self._env.reset()
        else:
            self._env.step(self._source.first_action + origin.action)

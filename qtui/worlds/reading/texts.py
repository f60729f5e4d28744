"""An environment's own `ansi` picture of each state, for when it is no longer stepped."""

from typing import Any

from qtui.slices import Job
from qtui.worlds.ansi import render_ansi, renders_ansi
from qtui.worlds.reading.attributes import Attributes, Snapshot, layers_of
from qtui.worlds.reading.draws import Paths
from qtui.worlds.reading.graph import EnvToRead, StateGraph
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
        attributes, env, texts = self._attributes, self._env, {}
        snapshots: dict[int | None, Snapshot] = {None: attributes.take()}
        for state, (parent, action, path) in enumerate(graph.origins[:MOST_STATES]):
            attributes.put(snapshots[parent], {})
            self._paths.follow(path)
            if action is None:
                env.reset()
            else:
                env.step(self._source.first_action + action)
            snapshots[state] = Snapshot(None, tuple(attributes.copies()))
            if graph.rows[state] not in texts:
                texts[graph.rows[state]] = render_ansi(env)
            yield
        return texts

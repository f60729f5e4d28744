"""An environment's own `ansi` picture of each state, for when it is no longer stepped."""

from typing import Any

from qtui.slices import Job
from qtui.worlds.reading.attributes import Attributes, Snapshot, layers_of
from qtui.worlds.reading.draws import Paths
from qtui.worlds.reading.process import Process, Subject
from qtui.worlds.reading.unread import Name, Usage

MOST_STATES = 20_000
_LONGEST = 10_000


class TextReader:
    """Goes to each state by the way that first led there, with nothing left unread."""

    def __init__(self, subject: Subject, usages: dict[Name, Usage]) -> None:
        self._subject, self._paths = subject, Paths()
        self._env: Any = subject.make_env()
        core = layers_of(self._env)[-1]
        metadata = getattr(core, "metadata", {})
        self.is_possible = "ansi" in metadata.get("render_modes", metadata.get("render.modes", ()))
        core.render_mode = "ansi"
        needed = {name: Usage(is_needed=True) for name in usages}
        self._attributes = Attributes(self._env, self._paths, needed)
        self.standing_in = self._attributes.standing_in

    def reading(self, process: Process) -> Job[dict[int, str]]:
        attributes, env, texts = self._attributes, self._env, {}
        snapshots: dict[int | None, Snapshot] = {None: attributes.take()}
        for state, (source, action, path) in enumerate(process.origins[:MOST_STATES]):
            attributes.put(snapshots[source], {})
            self._paths.follow(path)
            env.reset() if action is None else env.step(self._subject.first_action + action)
            snapshots[state] = Snapshot(None, tuple(attributes.copies()))
            if process.rows[state] not in texts:
                text = env.render()
                texts[process.rows[state]] = (
                    getattr(text, "getvalue", text.__str__)()[:_LONGEST] if text else ""
                )
            yield
        return texts

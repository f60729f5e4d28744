"""A decision process that is given as data: rows of a CSV, or pymdptoolbox's arrays."""

import dataclasses
from collections.abc import Container, Mapping
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, ClassVar

import numpy as np

from qtui.errors import QtuiError, about_file, nearest
from qtui.settings import Setting, Values
from qtui.settings.given import Given
from qtui.settings.shared import ENV, Group
from qtui.text import decode
from qtui.worlds.base import World, actions_called
from qtui.worlds.data_file import DataFile
from qtui.worlds.layout import Layout
from qtui.worlds.model import Model
from qtui.worlds.process_arrays import read_arrays
from qtui.worlds.process_rows import NamedModel, read_rows
from qtui.worlds.spaces import Axis

START = Setting(
    "start",
    "",
    "The state in which a process starts. Default: its own start, or its first.",
    read=lambda raw: str(raw).strip(),
    metavar="NAME",
)


class Process(World):
    family = "Process"
    settings: Group = (START,)
    scales_defaults = True
    ids: ClassVar[Mapping[str, str]] = {}

    def __init__(self, values: Values) -> None:
        super().__init__(values)
        self.names, actions, model, notices = self.named_model(values)
        self.axes = (Axis("state", len(self.names), names=self.names),)
        self.actions = actions_called(actions)
        self.title, self.notices = Path(self.env_id).name, notices
        self._model = self._starting_in(values[START], model) if values[START] else model
        self.has_goal = self.has_ending
        self.best_reward = float(model.reward.max())

    @classmethod
    def named_model(cls, values: Values) -> NamedModel:
        env = values[ENV]
        assert isinstance(env, Given)
        with about_file(Path(env)):
            return _read_file(env.source)

    @classmethod
    def defaults(cls, chosen: Values) -> Mapping[str, Any]:
        """Where nothing ends, an episode is only a stretch of play."""
        names, _, model, _ = cls.named_model(chosen)
        return {"max_steps": min(max(1000, 10 * len(names)), 100_000) if model.has_ending else 100}

    @cached_property
    def model(self) -> Model:
        return self._model

    @cached_property
    def layout(self) -> Layout:
        return dataclasses.replace(super().layout, title="Process", names=self.names)

    def describe(self, state: int, without: Container[int] = ()) -> str:
        name = self.names[state]
        return f"state {name}" if name.isdecimal() else name

    def state_name(self, state: int) -> str:
        return "" if self.names[state] == str(state) else self.names[state]

    def _starting_in(self, name: str, model: Model) -> Model:
        found = [state for state, each in enumerate(self.names) if each.lower() == name.lower()]
        if not found:
            raise QtuiError(
                f"{self.title} has no state {name!r}.{nearest(name, self.names[:1000])}"
            )
        state = self.names.index(name) if name in self.names else found[0]
        if model.acts_in is not None and not model.acts_in[state]:
            raise QtuiError(f"{name} has no rows, so it is an ending, and cannot be the start.")
        return dataclasses.replace(
            model, starts=np.array([state], np.uint32), start_chances=np.ones(1)
        )


@lru_cache(maxsize=2)
def _read_file(file: DataFile) -> NamedModel:
    is_arrays = file.text.startswith((b"PK", np.lib.format.MAGIC_PREFIX))
    return read_arrays(file.text) if is_arrays else read_rows(decode(file.text))


WORLD = Process

"""Everything that decides a run."""

import shlex
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from qtui.agents.base import Method
from qtui.config.registry import GROUPS, SETTINGS, merge_choices
from qtui.config.resolve import Resolved, names_code, resolve
from qtui.settings import Setting, Values
from qtui.settings.shared import Group
from qtui.slices import Job
from qtui.worlds import World
from qtui.worlds.data_file import DataFile
from qtui.worlds.progress import Progress
from qtui.worlds.user_modules import Script


class Settings(Values):
    """Immutable choices. Bad input raises `QtuiError`.

    Later sources override earlier ones: the defaults of the world and the agent, `preset`, the
    TOML file `config`, and keywords. A file that is named is taken in once, as text; copies and
    pickles hold that. Code that is named is not imported until the settings are used.
    """

    def __init__(
        self, *, preset: str | None = None, config: str | Path | None = None, **choices: Any
    ) -> None:
        self._choices = chosen = merge_choices(preset, config, **choices)
        # A map comes as text with `notes` on how it was read.
        self._notes = [note for value in chosen.values() for note in getattr(value, "notes", ())]
        # Keep only the text, so that copies of these settings do not repeat the notes.
        chosen |= {name: str(value) for name, value in chosen.items() if hasattr(value, "notes")}
        if not names_code(chosen):
            self.check()

    def check(self) -> None:
        """Find the world and the agent now, and raise if that fails."""
        _ = self._resolved

    def reading(self, progress: Progress) -> Job[None]:
        """Read the world's table a slice at a time. Asking for a value would wait for all of it."""
        yield from self.world.reading(progress)

    @property
    def _resolved(self) -> Resolved:
        """Python 3.11's `cached_property` has one lock for all, which a stuck import would hold."""
        known: dict[str, Resolved] = vars(self)
        return known.get("_resolved") or known.setdefault("_resolved", resolve(self._choices))

    @cached_property
    def _by_name(self) -> Mapping[str, Any]:  # type: ignore[override]
        return self._resolved.values()

    @property
    def world(self) -> World:
        return self._resolved.world

    @property
    def method(self) -> Method:
        return self._resolved.method

    @property
    def chosen(self) -> Mapping[str, Any]:
        """What the user chose, as opposed to what follows from it."""
        return self._resolved.chosen

    @property
    def in_effect(self) -> Group:
        """The settings that matter to this world and this agent."""
        return self._resolved.in_effect

    @property
    def ignored(self) -> list[Setting[Any]]:
        names = {setting.name for setting in self.in_effect}
        return [SETTINGS[name] for name in self.chosen if name not in names]

    @property
    def of_the_agent(self) -> list[Setting[Any]]:
        return [setting for setting in self.in_effect if setting in self.method.settings]

    @property
    def scripts(self) -> list[Script]:
        """The user's files of a world or an agent, as they were when they were first read."""
        return [Script(*self.chosen[name].source) for name in self._given_as_files]

    def reloaded(self) -> "Settings":
        """With those files as they are now. Code is run on first use."""
        return self.replace(**{name: str(self.chosen[name]) for name in self._given_as_files})

    @property
    def _given_as_files(self) -> list[str]:
        sources = {
            name: getattr(self.chosen.get(name), "source", None) for name in ("env", "agent")
        }
        return [name for name, s in sources.items() if isinstance(s, Script | DataFile) and s.path]

    @property
    def notices(self) -> list[str]:
        """What the user should know about how their choices were taken."""
        return [*self._notes, *self._resolved.notices, *filter(None, [self.world.why_inexact])]

    def replace(self, **changes: Any) -> "Settings":
        """The same choices but for these. None goes back to the default."""
        kept = {**self._known_choices, **changes}
        return Settings(**{name: value for name, value in kept.items() if value is not None})

    def as_dict(self) -> dict[str, Any]:
        """In a form that JSON and TOML can hold, and that reads back the same."""
        return {setting.name: setting.write(self[setting]) for setting in self.in_effect}

    def differences(self, other: "Settings") -> list[Setting[Any]]:
        return [setting for setting in [*SETTINGS.values()] if self[setting] != other[setting]]

    def is_live(self, setting: Setting[Any]) -> bool:
        return setting.live and setting not in self.method.fixed

    def fixed_differences(self, other: "Settings") -> list[Setting[Any]]:
        """Those that it takes a new run to change."""
        return [setting for setting in self.differences(other) if not self.is_live(setting)]

    def flags(self, without: tuple[str, ...] = ()) -> str:
        """The choices as they would be typed in a shell."""
        words: list[str] = []
        for setting in self.in_effect:
            if setting.name in self.chosen and setting.name not in without:
                words += _flag(setting, self[setting])
        return shlex.join(words)

    @property
    def code_flags(self) -> list[str]:
        """What the user must type again to go on with a saved run, since it names their code."""
        names = [name for name in ("env", "agent") if names_code({name: getattr(self, name)})]
        return [word for name in names for word in (f"--{name}", str(getattr(self, name)))]

    def why_ignored(self, setting: Setting[Any]) -> str:
        if setting in (*self.method.settings, *self.world.settings):
            return f"{setting.key} has no effect with these settings."
        of_the_agent = setting not in (*GROUPS["World"], *GROUPS["Run"])
        return f"{self.method.name if of_the_agent else self.world.title} ignores {setting.key}."

    def __repr__(self) -> str:
        choices = (f"{name}={value!r}" for name, value in self._known_choices.items())
        return f"Settings({', '.join(choices)})"

    def __reduce__(self) -> tuple[Any, ...]:
        return _rebuild, (dict(self._known_choices),)

    @property
    def _known_choices(self) -> Mapping[str, Any]:
        return self.chosen if "_resolved" in vars(self) else self._choices


def _rebuild(chosen: dict[str, Any]) -> Settings:
    return Settings(**chosen)


def _flag(setting: Setting[Any], value: Any) -> list[str]:
    if isinstance(value, bool):
        return [f"--{setting.key}" if value else f"--no-{setting.key}"]
    if isinstance(value, Mapping):
        pairs = (f"{key}={item!r}" for key, item in value.items())
        return [word for pair in pairs for word in (f"--{setting.key}", pair)]
    return [f"--{setting.key}", setting.show(value)]

"""A run file's header, and the settings in it. Code that only the file names is never run."""

import re
from pathlib import PurePath
from typing import Any

import msgspec

from qtui.agents.base import Holds
from qtui.agents.own.absent import Absent
from qtui.config.registry import AGENT, GROUPS, SETTINGS, is_own, method_called
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.files import version_1
from qtui.files.run_checks import damaged
from qtui.settings.given import FROM_PYTHON, Given
from qtui.settings.shared import ENV
from qtui.training.loop import Position, StepRecord
from qtui.training.schedule import Change
from qtui.worlds.registration import is_same_env, names_code, split

FORMAT = "qtui run"
VERSION = 2


class Header(msgspec.Struct, kw_only=True):
    format: str = FORMAT
    version: int = VERSION
    title: str
    settings: dict[str, Any]
    chosen: list[str]
    rows: list[str] | None
    changes: list[Change]
    position: Position
    moment: StepRecord
    generator: dict[str, Any]
    warm_up_steps: int
    seconds: float
    holds: Holds = Holds.VALUES


def settings_in(header: Header, env: str | None, agent: str | None) -> Settings:
    saved = dict(header.settings)
    if is_own(str(saved.get("agent")).strip()):
        saved["agent"] = _agent_to_open_with(header, agent)
    if not set(saved) <= set(SETTINGS):
        raise damaged(f"it has an unknown setting, {min(set(saved) - set(SETTINGS))!r}")
    saved["env"] = check_trusted(saved["env"], env)
    if header.version == 1:
        saved = version_1.settings(saved)
    if header.rows:
        if not all(re.fullmatch("[SFHG]+", row) for row in header.rows):  # never a file's name
            raise damaged("its map cannot be read")
        named = re.fullmatch(r"\dx\d|random:[\d:]+", str(saved["map"]))
        if not named or getattr(Settings(**saved).world, "rows", ()) != tuple(header.rows):
            saved["map"] = header.rows
    code = [name for name in ("env", "agent") if isinstance(saved.get(name), Given)]
    # What was a default stays one in the form, unless today's default differs.
    chosen = {name: value for name, value in saved.items() if name in (*header.chosen, *code)}
    settings, whole = Settings(**chosen), Settings(**saved)
    while drifted := [s for s in settings.differences(whole) if s.name not in settings.chosen]:
        settings = settings.replace(**{setting.name: whole[setting] for setting in drifted})
    return settings


def check_trusted(env_in_file: str, env_from_user: Any) -> str:
    """The env to open a file with. If that is code, the user must have named it too."""
    if not names_code(env_in_file := ENV.parse(env_in_file)):
        return env_in_file
    if env_from_user and is_same_env(env_in_file, given := ENV.parse(env_from_user)):
        return given
    if env_in_file.startswith(FROM_PYTHON):
        raise QtuiError(
            f"Its world, {split(env_in_file)[1]!r}, was an object in Python. "
            "Open it there with the same one: qtui.load(path, Settings(env=...))."
        )
    raise QtuiError(
        f"Its world is in a module, {env_in_file!r}, and importing that would run its code. "
        "If you trust it, name it yourself with --env."
    )


def _agent_to_open_with(header: Header, agent_from_user: Any) -> str:
    """The user's file, if it has the saved one's name. Otherwise a stand-in that runs no code."""
    saved = str(header.settings["agent"]).strip()
    others = {setting.name for name in ("World", "Run") for setting in GROUPS[name]} | {"agent"}
    settings = tuple(item for item in header.settings.items() if item[0] not in others)
    absent = Given.of(Absent(settings, header.holds), saved)
    method_called(absent)  # declares its settings, even any that the code has since dropped
    given = AGENT.parse(agent_from_user) if agent_from_user else ""
    return given if PurePath(given).name == PurePath(saved).name else absent

"""The `.qtui` run file: a zip of one JSON header and NumPy arrays. docs/files.md has the format."""

import copy
import io
import json
import re
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePath
from typing import Any

import msgspec
import numpy as np

from qtui.agents.base import Holds
from qtui.agents.choice import STEERED
from qtui.agents.own.absent import Absent
from qtui.arrays import within
from qtui.config.registry import AGENT, GROUPS, SETTINGS, is_own, method_called
from qtui.config.settings import Settings
from qtui.errors import QtuiError, about_file
from qtui.files import version_1
from qtui.files.atomic import replacing
from qtui.jit import Mode
from qtui.settings.given import FROM_PYTHON, Given
from qtui.settings.shared import ENV
from qtui.text import MEGABYTE, refuse_a_pointer
from qtui.training.checkpoint import BEFORE, Arrays, Checkpoint, checkpoint_of, parts_of, restore
from qtui.training.convergence import Sample, as_table
from qtui.training.history import doublings_after
from qtui.training.loop import NEVER, Position, StepRecord
from qtui.training.run import Change, Run
from qtui.worlds.data_file import DataFile, is_data_file
from qtui.worlds.registration import is_same_env, names_code, split

FORMAT = "qtui run"
VERSION = 2
SUFFIX = ".qtui"
MAX_MEGABYTES = 2048
_HEADER = "run.json"
_WORLD = "world.data"
_TABLE = "agent.q"
_CURVE = ("curve.episodes", "curve.values", "curve.waiting")
_SAMPLES = "convergence.samples"
_STORED_AS = {"plain": "sober", "optimistic": "hopeful", "parameters": "premises"}
"""Fields that the code calls one thing and the file another. The file's names never change."""
_CALLED = {stored: name for name, stored in _STORED_AS.items()}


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


def save_run(run: Run, path: Path, earlier: Checkpoint | None = None) -> None:
    """With `earlier`, the run as it was then."""
    state, settings, curve = earlier or checkpoint_of(run), run.settings, copy.copy(run.curve)
    curve.forget_after(state.at.episode)
    header = Header(
        title=f"{run.world.title} · {settings.method.name}",
        settings=settings.as_dict(),
        chosen=list(settings.chosen),
        rows=list(getattr(run.world, "rows", ())) or None,
        changes=list(state.changes),
        position=state.at,
        moment=state.last_step,
        generator=dict(state.generator),
        warm_up_steps=run.warm_up_steps,
        seconds=run.seconds_in_all,
        holds=settings.method.holds,
    )
    episodes = np.array([*curve.episodes, *(episode for episode, _ in curve.waiting)], np.int64)
    waiting = np.array([policy for _, policy in curve.waiting], np.int64).reshape(-1, len(run.q))
    curve_arrays = zip(_CURVE, (episodes, np.array(curve.values), waiting), strict=True)
    # So that the table can be had without the agent's code.
    arrays = {**({_TABLE: run.q} if settings.method.supervise else {}), **state.arrays}
    arrays[_SAMPLES] = as_table(run.convergence.up_to(state.at.episode))
    with (
        replacing(path) as file,
        zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        archive.writestr(_HEADER, json.dumps(msgspec.to_builtins(header)))
        if isinstance(source := getattr(settings[ENV], "source", None), DataFile):
            archive.writestr(_WORLD, source.text)
        for name, array in (*arrays.items(), *curve_arrays):
            with archive.open(f"{_renamed(name, _STORED_AS)}.npy", "w") as member:
                np.save(member, array, allow_pickle=False)


def load_run(
    path: Path,
    env: str | None = None,
    mode: Mode | None = None,
    cls: type[Run] = Run,
    agent: str | None = None,
) -> Run:
    """Open a run. The user's code in it is run only if `env` or `agent` names that too."""
    with _opened(path) as archive:
        header = _header_in(archive)
        if is_data_file(name := str(header.settings["env"])):
            header.settings["env"] = Given.of(DataFile(None, archive.read(_WORLD)), name)
        run = cls(_settings_in(header, env, agent), mode=mode)
        arrays = {
            _renamed(name.removesuffix(".npy"), _CALLED): np.lib.format.read_array(
                io.BytesIO(archive.read(name))
            )
            for name in archive.namelist()
            if name.endswith(".npy")
        }
        _restore_curve(run, *(arrays.pop(name) for name in _CURVE))
        _restore_samples(run, arrays.pop(_SAMPLES, as_table([])))
        has_before = BEFORE in arrays
        arrays.setdefault(BEFORE, run.convergence.before)
        if header.version == 1 and run.world.through_gymnasium:
            arrays.pop("body", None)  # of a registration whose arguments were overlooked
        if run.settings.method.supervise:
            _fit_own_agent(run, arrays)
        _check_arrays(arrays, checkpoint_of(run).arrays)
        changes = tuple(map(_checked_change, header.changes))
        restore(run, Checkpoint(header.position, header.moment, header.generator, changes, arrays))
        _check_indices(run)
    if not has_before and run.position.time:
        run.convergence.before[:] = run.q
    run.warm_up_steps, run.seconds_in_all = header.warm_up_steps, header.seconds
    return run


def _fit_own_agent(run: Run, arrays: dict[str, Any]) -> None:
    saved = {name: array for name, array in arrays.items() if name.startswith("agent.")}
    if isinstance(run.settings.agent.source, Absent):
        run.player.supervisor.kept = {k: array for k, array in saved.items() if k != _TABLE}
        return
    wanted = {name for name in checkpoint_of(run).arrays if name.startswith("agent.")}
    if {*saved} != {*wanted, _TABLE}:
        raise QtuiError(
            f"{run.settings.method.name} keeps other arrays now than when this run was saved. "
            "Open it without --agent to see, grade or export its table."
        )
    if _TABLE not in wanted:
        del arrays[_TABLE]


def _agent_to_open_with(header: Header, agent_from_user: Any) -> str:
    """The user's own naming of the same code; or else a stand-in, which runs none."""
    saved = str(header.settings["agent"]).strip()
    others = {setting.name for name in ("World", "Run") for setting in GROUPS[name]} | {"agent"}
    settings = tuple(item for item in header.settings.items() if item[0] not in others)
    absent = Given.of(Absent(settings, header.holds), saved)
    method_called(absent)  # declares its settings, even any that the code has since dropped
    given = AGENT.parse(agent_from_user) if agent_from_user else ""
    return given if PurePath(given).name == PurePath(saved).name else absent


def _renamed(dotted: str, names: dict[str, str]) -> str:
    return ".".join(names.get(part, part) for part in dotted.split("."))


def check_trusted(env_in_file: str, env_from_user: Any) -> str:
    """The env to open a file with. If that is code, it is the user's own naming of it."""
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


def read_header(path: Path) -> Header:
    with _opened(path) as archive:
        return _header_in(archive)


def is_run_file(path: Path) -> bool:
    """By its content. A run file that is cut short is still one, and `load_run` says so."""
    with about_file(path), path.open("rb") as file:
        start = file.read(30 + len(_HEADER))
        refuse_a_pointer(start)
    return start.startswith(b"PK") and start.endswith(_HEADER.encode())


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    with about_file(path):
        if path.stat().st_size == 0:
            raise QtuiError("The file is empty.")
        try:
            with zipfile.ZipFile(path) as archive:
                if (
                    sum(member.file_size for member in archive.infolist())
                    > MAX_MEGABYTES * MEGABYTE
                ):
                    raise QtuiError(f"The run is larger than the limit of {MAX_MEGABYTES:,} MB.")
                yield archive
        except QtuiError:
            raise
        except msgspec.ValidationError as error:
            raise _damaged(f"its header is wrong ({error})") from error
        except _SIGNS_OF_DAMAGE as error:
            if is_run_file(path):
                raise _damaged("it is cut short or has been altered") from error
            raise QtuiError("This is not a qtui run file.") from error


_SIGNS_OF_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    tokenize.TokenError,
    SyntaxError,
    EOFError,
    RuntimeError,
    MemoryError,
    ValueError,
    LookupError,
    TypeError,
    OverflowError,
)


def _damaged(cause: str) -> QtuiError:
    return QtuiError(f"The run file is damaged: {cause}. Try an autosave, with `qtui resume`.")


def _header_in(archive: zipfile.ZipFile) -> Header:
    fields = json.loads(archive.read(_HEADER))
    if fields["format"] != FORMAT:
        raise QtuiError("This is not a qtui run file.")
    if fields["version"] > VERSION:
        raise QtuiError(
            f"A newer qtui wrote this, in format {fields['version']}, and this one reads up to "
            f"format {VERSION}. Upgrade qtui to open it."
        )
    return msgspec.convert(version_1.header(fields) if fields["version"] == 1 else fields, Header)


def _settings_in(header: Header, env: str | None, agent: str | None) -> Settings:
    saved = dict(header.settings)
    if is_own(str(saved.get("agent")).strip()):
        saved["agent"] = _agent_to_open_with(header, agent)
    if not set(saved) <= set(SETTINGS):
        raise _damaged(f"it has an unknown setting, {min(set(saved) - set(SETTINGS))!r}")
    saved["env"] = check_trusted(saved["env"], env)
    if header.version == 1:
        saved = version_1.settings(saved)
    if header.rows:
        if not all(re.fullmatch("[SFHG]+", row) for row in header.rows):  # never a file's name
            raise _damaged("its map cannot be read")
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


def _checked_change(change: Change) -> Change:
    setting = SETTINGS.get(change.name)
    if not (setting and setting.live and 0 <= change.episode < NEVER):
        raise _damaged("its record of changes cannot be read")
    return change._replace(old=setting.parse(change.old), new=setting.parse(change.new))


def _restore_curve(run: Run, episodes: Any, values: Any, waiting: Any) -> None:
    states, actions = run.world.table_shape
    kinds = [(array.dtype, array.ndim) for array in (episodes, values, waiting)]
    if kinds != [(np.int64, 1), (np.float64, 1), (np.int64, 2)] or not (
        waiting.shape == (len(episodes) - len(values), states) and within(waiting, actions)
    ):
        raise _damaged("its score curve does not fit its world")
    run.curve.restore(episodes, values, np.ascontiguousarray(waiting))


def _restore_samples(run: Run, table: Any) -> None:
    if (table.dtype, table.shape[1:]) != (np.float64, (len(Sample._fields),)) or (
        np.isinf(table).any() or not within(table[:, 0], NEVER)
    ):
        raise _damaged("its convergence curves cannot be read")
    run.convergence.samples = [Sample(int(episode), *rest) for episode, *rest in table.tolist()]


def _check_arrays(arrays: Arrays, expected: Arrays) -> None:
    for name in sorted({*arrays, *expected}):
        if name not in arrays or name not in expected:
            raise _damaged(f"{name} is {'missing' if name in expected else 'not part of a run'}")
        found, wanted = arrays[name], expected[name]
        fits = found.ndim == 1 if ".entries." in name else found.shape == wanted.shape
        if not (fits and found.dtype == wanted.dtype and found.flags.c_contiguous):
            raise _damaged(f"{name} has shape {found.shape}, and its world needs {wanted.shape}")
    if "allowed" in arrays and not arrays["allowed"].any(axis=1).all():
        raise _damaged("one of its states allows no action")
    if not (np.abs(arrays.get("body", np.zeros(1))) < 1e3).all():
        raise _damaged("its moving body is out of this world")


def _check_indices(run: Run) -> None:
    """Compiled code checks no bounds, so every number that it indexes with is checked here."""
    shape, limit = run.world.table_shape, run.world.max_steps
    at, (step, reason, _) = run.position, run.last_step
    parts = dict(parts_of(run))
    numbers = {
        "step count": (at.steps, NEVER),
        "episode": (at.episode, NEVER),
        "epsilon's episode": (at.epsilon_episode, NEVER),
        "place in the episode": (at.time, limit),
        "state": (at.state, shape[0]),
        "last step": (step.time + 1, limit + 1),
        "last state": (step.state, shape[0]),
        "last next state": (step.next_state, shape[0]),
        "last action": (step.action, shape[1]),
        "last reason": (reason, STEERED + 1),
        "history": (abs(parts["record.history.doublings"][0] - doublings_after(at.episode)), 1),
    }
    wrong = [name for name, (number, stop) in numbers.items() if not 0 <= number < stop]
    wrong += [
        name
        for name, part in parts.items()
        if hasattr(part, "is_sound") and not part.is_sound(shape)
    ]
    if wrong:
        raise _damaged(f"its {wrong[0]} is out of range")

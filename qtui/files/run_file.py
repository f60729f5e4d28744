"""The `.qtui` run file: a zip of one JSON header and NumPy arrays. docs/files.md has the format."""

import copy
import io
import json
import tokenize
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from qtui.agents.own.absent import Absent
from qtui.errors import QtuiError, about_file
from qtui.files import version_1
from qtui.files.atomic import replacing
from qtui.files.run_checks import (
    check_arrays,
    check_indices,
    checked_change,
    damaged,
    restore_curve,
    restore_samples,
)
from qtui.files.run_header import FORMAT, VERSION, Header, settings_in
from qtui.jit import Mode
from qtui.settings.given import Given
from qtui.settings.shared import ENV
from qtui.text import MEGABYTE, refuse_a_pointer
from qtui.training.checkpoint import BEFORE, Checkpoint, checkpoint_of, restore
from qtui.training.convergence import as_table
from qtui.training.run import Run
from qtui.worlds.data_file import DataFile, is_data_file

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


def save_run(run: Run, path: Path, earlier: Checkpoint | None = None) -> None:
    """With `earlier`, the run as it was then."""
    checkpoint, settings, curve = earlier or checkpoint_of(run), run.settings, copy.copy(run.curve)
    curve.forget_after(checkpoint.at.episode)
    header = Header(
        title=f"{run.world.title} · {settings.method.name}",
        settings=settings.as_dict(),
        chosen=list(settings.chosen),
        rows=list(getattr(run.world, "rows", ())) or None,
        changes=list(checkpoint.changes),
        position=checkpoint.at,
        moment=checkpoint.last_step,
        generator=dict(checkpoint.generator),
        warm_up_steps=run.warm_up_steps,
        seconds=run.seconds_in_all,
        holds=settings.method.holds,
    )
    episodes = np.array([*curve.episodes, *(episode for episode, _ in curve.waiting)], np.int64)
    waiting = np.array([policy for _, policy in curve.waiting], np.int64).reshape(-1, len(run.q))
    curve_arrays = zip(_CURVE, (episodes, np.array(curve.values), waiting), strict=True)
    # So that the table can be had without the agent's code.
    arrays = {**({_TABLE: run.q} if settings.method.supervise else {}), **checkpoint.arrays}
    arrays[_SAMPLES] = as_table(run.convergence.up_to(checkpoint.at.episode))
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
        run = cls(settings_in(header, env, agent), mode=mode)
        arrays = _arrays_in(archive)
        restore_curve(run, *(arrays.pop(name) for name in _CURVE))
        restore_samples(run, arrays.pop(_SAMPLES, as_table([])))
        has_before = BEFORE in arrays
        arrays.setdefault(BEFORE, run.convergence.before)
        if header.version == 1 and run.world.through_gymnasium:
            arrays.pop("body", None)  # of a registration whose arguments were overlooked
        if run.settings.method.name == "sweeping" and "agent.unevenness" not in arrays:
            version_1.add_to_sweeping(arrays)  # early files of version 2 lack it too
        if run.settings.method.supervise:
            _fit_own_agent(run, arrays)
        check_arrays(arrays, checkpoint_of(run).arrays)
        changes = tuple(map(checked_change, header.changes))
        restore(run, Checkpoint(header.position, header.moment, header.generator, changes, arrays))
        check_indices(run)
    if not has_before and run.position.time:
        run.convergence.before[:] = run.q
    run.warm_up_steps, run.seconds_in_all = header.warm_up_steps, header.seconds
    return run


def _arrays_in(archive: zipfile.ZipFile) -> dict[str, Any]:
    arrays = {}
    for member in archive.namelist():
        if member.endswith(".npy"):
            name = _renamed(member.removesuffix(".npy"), _CALLED)
            arrays[name] = np.lib.format.read_array(io.BytesIO(archive.read(member)))
    return arrays


def _fit_own_agent(run: Run, arrays: dict[str, Any]) -> None:
    """Check the arrays against the user's code. Without that code, keep them for the next save."""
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


def _renamed(dotted: str, names: dict[str, str]) -> str:
    return ".".join(names.get(part, part) for part in dotted.split("."))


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
                size = sum(member.file_size for member in archive.infolist())
                if size > MAX_MEGABYTES * MEGABYTE:
                    raise QtuiError(f"The run is larger than the limit of {MAX_MEGABYTES:,} MB.")
                yield archive
        except QtuiError:
            raise
        except msgspec.ValidationError as error:
            raise damaged(f"its header is wrong ({error})") from error
        except _ERRORS_OF_DAMAGE as error:
            if is_run_file(path):
                raise damaged("it is cut short or has been altered") from error
            raise QtuiError("This is not a qtui run file.") from error


_ERRORS_OF_DAMAGE = (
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

"""All that changes as a run trains, taken out and put back. Saving and rewinding both use it."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from qtui.training.loop import Position, StepRecord
from qtui.training.run import Run
from qtui.training.schedule import Change

Arrays = Mapping[str, NDArray[Any]]
BEFORE = "convergence.before"


class Checkpoint(NamedTuple):
    at: Position
    last_step: StepRecord
    generator: Mapping[str, Any]
    changes: tuple[Change, ...]
    arrays: Arrays


def checkpoint_of(run: Run) -> Checkpoint:
    """Its arrays are the live ones: copy them to keep them."""
    player = run.player
    arrays = {name: part for name, part in parts_of(run) if isinstance(part, np.ndarray)}
    return Checkpoint(
        player.at, player.last_step, player.rng.bit_generator.state, (*run.changes,), arrays
    )


def restore(run: Run, saved: Checkpoint) -> None:
    """The run takes the arrays over."""
    player, arrays = run.player, saved.arrays
    player.at, player.last_step, player.needs_replay = saved.at, saved.last_step, True
    player.rng.bit_generator.state = saved.generator
    player.agent = _refilled("agent", player.agent, arrays)
    player.record = _refilled("record", player.record, arrays)
    for name, array in _of_the_world(run):
        array[:] = arrays[name]
    run.convergence.before = arrays[BEFORE]
    run.inherited, run.changes = arrays["inherited"], list(saved.changes)
    run.apply(run.settings)


def parts_of(run: Run) -> Iterator[tuple[str, Any]]:
    """Every tuple and array that the run learns into, by a dotted name."""
    yield from _walk("agent", run.player.agent)
    yield from run.player.supervisor.kept.items()
    yield from _walk("record", run.player.record)
    yield "inherited", run.inherited
    yield BEFORE, run.convergence.before
    yield from _of_the_world(run)


def _of_the_world(run: Run) -> list[tuple[str, Any]]:
    parts = {name: getattr(run.player.dynamics, name, None) for name in ("body", "inner")}
    parts["allowed"] = run.player.masks_seen
    return [(name, part) for name, part in parts.items() if part is not None]


def _walk(name: str, part: Any) -> Iterator[tuple[str, Any]]:
    yield name, part
    for field in getattr(part, "_fields", ()):
        yield from _walk(f"{name}.{field}", getattr(part, field))


def _refilled(name: str, part: Any, arrays: Arrays) -> Any:
    if hasattr(part, "_fields"):
        fields = part._asdict().items()
        return part._make(_refilled(f"{name}.{field}", value, arrays) for field, value in fields)
    return arrays.get(name, part)

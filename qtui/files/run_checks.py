"""What is read from a run file is checked against its world before anything uses it."""

from typing import Any

import numpy as np

from qtui.agents.choice import STEERED
from qtui.arrays import within
from qtui.config.registry import SETTINGS
from qtui.errors import QtuiError
from qtui.training.checkpoint import Arrays, parts_of
from qtui.training.convergence import Sample
from qtui.training.history import doublings_after
from qtui.training.loop import NEVER
from qtui.training.run import Run
from qtui.training.schedule import Change


def damaged(cause: str) -> QtuiError:
    return QtuiError(f"The run file is damaged: {cause}. Try an autosave, with `qtui resume`.")


def checked_change(change: Change) -> Change:
    setting = SETTINGS.get(change.name)
    if not (setting and setting.live and 0 <= change.episode < NEVER):
        raise damaged("its record of changes cannot be read")
    return change._replace(old=setting.parse(change.old), new=setting.parse(change.new))


def restore_curve(run: Run, episodes: Any, values: Any, waiting: Any) -> None:
    states, actions = run.world.table_shape
    kinds = [(array.dtype, array.ndim) for array in (episodes, values, waiting)]
    if kinds != [(np.int64, 1), (np.float64, 1), (np.int64, 2)] or not (
        waiting.shape == (len(episodes) - len(values), states) and within(waiting, actions)
    ):
        raise damaged("its score curve does not fit its world")
    run.curve.restore(episodes, values, np.ascontiguousarray(waiting))


def restore_samples(run: Run, table: Any) -> None:
    if (table.dtype, table.shape[1:]) != (np.float64, (len(Sample._fields),)) or (
        np.isinf(table).any() or not within(table[:, 0], NEVER)
    ):
        raise damaged("its convergence curves cannot be read")
    run.convergence.samples = [Sample(int(episode), *rest) for episode, *rest in table.tolist()]


def check_arrays(arrays: Arrays, expected: Arrays) -> None:
    for name in sorted({*arrays, *expected}):
        if name not in arrays or name not in expected:
            raise damaged(f"{name} is {'missing' if name in expected else 'not part of a run'}")
        found, wanted = arrays[name], expected[name]
        fits = found.ndim == 1 if ".entries." in name else found.shape == wanted.shape
        if not (fits and found.dtype == wanted.dtype and found.flags.c_contiguous):
            raise damaged(f"{name} has shape {found.shape}, and its world needs {wanted.shape}")
    if "allowed" in arrays and not arrays["allowed"].any(axis=1).all():
        raise damaged("one of its states allows no action")
    if not (np.abs(arrays.get("body", np.zeros(1))) < 1e3).all():
        raise damaged("its moving body is out of this world")


def check_indices(run: Run) -> None:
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
        raise damaged(f"its {wrong[0]} is out of range")

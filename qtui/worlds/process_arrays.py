"""A decision process as pymdptoolbox has it: `P` by action, state and next state, and `R`."""

import io
import zipfile
from typing import Any

import numpy as np

from qtui.errors import QtuiError
from qtui.settings.setting import LARGEST
from qtui.text import MEGABYTE, brief
from qtui.worlds.base import check_cells
from qtui.worlds.model import model_of_columns
from qtui.worlds.process_rows import NamedModel

MAX_UNPACKED_MEGABYTES = 1024
_HOW_TO_SAVE = "Save it with np.savez(FILE, P=P, R=R)."


def read_arrays(data: bytes) -> NamedModel:
    chances, rewards = _arrays_in(data)
    if chances.ndim != 3 or chances.shape[1] != chances.shape[2] or not chances.size:
        orders = [(1, 0, 2), (2, 0, 1)] if chances.ndim == 3 and chances.size else []
        fitting = [o for o in orders if chances.shape[o[1]] == chances.shape[o[2]]]
        raise QtuiError(
            f"P has shape {chances.shape}, and must be (action, state, next state)."
            + "".join(f" Save P.transpose{order}." for order in fitting)
        )
    actions, states, _ = chances.shape
    check_cells("This process", (states, actions))
    if rewards.shape not in ((states, actions), chances.shape, (states,)):
        raise QtuiError(
            f"R has shape {rewards.shape}, and must be {(states, actions)} or {chances.shape}."
        )
    state, action, reached = np.nonzero(chances.transpose(1, 0, 2))
    chance = chances[action, state, reached].astype(np.float64)
    places = {1: (state,), 2: (state, action), 3: (action, state, reached)}[rewards.ndim]
    reward, pairs = rewards[places].astype(np.float64), state * actions + action
    sums = np.bincount(pairs, chance, states * actions)
    for is_wrong, words in (
        (~(chance > 0), "P[{a}, {s}, {n}] is {chance}, which is no chance."),
        (~(abs(sums[pairs] - 1) < 1e-5), "P[{a}, {s}] sums to {total}, and must sum to 1."),
        (~(abs(reward) <= LARGEST), "R is {reward} for state {s} and action {a}."),
    ):
        for k in np.flatnonzero(is_wrong)[:1]:
            numbers = {"chance": chance[k], "total": sums[pairs[k]], "reward": reward[k]}
            shown = {name: brief(number, 6) for name, number in numbers.items()}
            raise QtuiError(words.format(a=action[k], s=state[k], n=reached[k], **shown))
    if not sums[:actions].any():
        raise QtuiError("P has no chances for state 0, in which it starts.")
    model = model_of_columns((states, actions), pairs, chance / sums[pairs], reached, reward)
    return NamedModel(tuple(map(str, range(states))), tuple(map(str, range(actions))), model, [])


def _arrays_in(data: bytes) -> list[Any]:
    if data.startswith(np.lib.format.MAGIC_PREFIX):
        raise QtuiError(f"It holds one array, and needs P and R. {_HOW_TO_SAVE}")
    try:
        with np.load(io.BytesIO(data), allow_pickle=False) as archive:
            members: list[zipfile.ZipInfo] = archive.zip.infolist()
            if sum(each.file_size for each in members) > MAX_UNPACKED_MEGABYTES * MEGABYTE:
                raise QtuiError(
                    f"It unpacks to more than the limit of {MAX_UNPACKED_MEGABYTES:,} MB."
                )
            if "[Content_Types].xml" in archive:
                raise QtuiError('This is a workbook. Save it as "CSV UTF-8".')
            names = {name.upper(): name for name in archive}
            if not {"P", "R"} <= names.keys():
                raise QtuiError(
                    f"It holds {', '.join([*archive][:6]) or 'nothing'}, and needs P and R. "
                    + _HOW_TO_SAVE
                )
            arrays = [archive[names[name]] for name in "PR"]
            if any(array.dtype.kind not in "biuf" for array in arrays):
                raise TypeError
            return arrays
    except QtuiError:
        raise
    except Exception as error:
        raise QtuiError(
            "This .npz is damaged, or P and R are not dense arrays of numbers."
        ) from error

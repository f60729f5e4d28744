"""Taking back steps and episodes, generator and all."""

from collections import deque
from time import monotonic
from typing import Any, NamedTuple

import numpy as np

from qtui.config.settings import Settings
from qtui.text import MEGABYTE
from qtui.training.checkpoint import Checkpoint, checkpoint_of, restore
from qtui.training.run import Run

MOST_MARKS = 100
MOST_MEGABYTES = 256
_BLOCK = 4096
_WAYPOINT_SECONDS = 0.2
_NEAR = 64


class Blocks(NamedTuple):
    """An array in blocks. Those that did not change are shared with the mark before."""

    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    blocks: list[bytes]


class UndoPoint(NamedTuple):
    checkpoint: Checkpoint
    arrays: dict[str, Blocks]
    settings: Settings
    one_step: bool
    """Whether what followed is a single step, rather than episodes."""
    asked_for: bool
    """Whether the user stopped here. If not, it is only a place to replay from."""
    fresh_bytes: int


class Rewind:
    """A run is deterministic, so any episode after a mark can be reached by replaying."""

    def __init__(self, run: Run) -> None:
        self._run = run
        self._marks: deque[UndoPoint] = deque()
        self._marked_at = monotonic()

    @property
    def megabytes(self) -> float:
        if not self._marks:
            return 0.0
        oldest, *later = self._marks
        whole = sum(sum(map(len, array.blocks)) for array in oldest.arrays.values())
        return (whole + sum(mark.fresh_bytes for mark in later)) / MEGABYTE

    def mark(self, one_step: bool = False, asked_for: bool = True) -> None:
        checkpoint, fresh_bytes = checkpoint_of(self._run), 0
        before = self._marks[-1].arrays if self._marks else {}
        arrays = {}
        for name, array in checkpoint.arrays.items():
            arrays[name], fresh = _split(array, before.get(name))
            fresh_bytes += fresh
        checkpoint = checkpoint._replace(arrays={})
        self._marks.append(
            UndoPoint(checkpoint, arrays, self._run.settings, one_step, asked_for, fresh_bytes)
        )
        while len(self._marks) > MOST_MARKS or (
            len(self._marks) > 1 and self.megabytes > MOST_MEGABYTES
        ):
            self._marks.popleft()
        self._marked_at = monotonic()

    def latest(self) -> Checkpoint:
        mark = self._marks[-1]
        return mark.checkpoint._replace(
            arrays={name: _joined(a) for name, a in mark.arrays.items()}
        )

    def pass_by(self) -> None:
        """Call during a long stretch, so that no replay is long."""
        is_due = monotonic() - self._marked_at > _WAYPOINT_SECONDS
        if is_due and self._marks and self._run.episodes > self._marks[-1].checkpoint.at.episode:
            self.mark(asked_for=False)

    def take_back(self) -> bool:
        """Undo a step or an episode, and say whether there was one to undo.

        The run keeps the settings that it has now.
        """
        run, settings = self._run, self._run.settings
        target = run.episodes - (run.position.time == 0)
        while self._marks and not self._leads_to(self._marks[-1], target):
            self._marks.pop()
        if not self._marks:
            return False
        mark = self._marks[-1]
        run.settings = mark.settings
        restore(run, self.latest())
        if not mark.one_step:
            if target - run.episodes > 2 * _NEAR:
                self._replay_to(target - _NEAR)
                self.mark(asked_for=False)
            self._replay_to(target)
        run.forget_after(run.episodes)
        run.retune(settings)
        return True

    def _leads_to(self, mark: UndoPoint, target: int) -> bool:
        at = mark.checkpoint.at
        is_earlier = (at.episode, at.time) <= (target, 0)
        return at.steps < self._run.steps and (mark.asked_for or is_earlier)

    def _replay_to(self, episode: int) -> None:
        while self._run.episodes < episode:
            self._run.play(until_episode=episode)


def _split(array: np.ndarray[Any, Any], before: Blocks | None) -> tuple[Blocks, int]:
    data = array.tobytes()
    blocks = [data[start : start + _BLOCK] for start in range(0, len(data), _BLOCK)]
    fresh = len(data)
    for index, old in enumerate(before.blocks[: len(blocks)] if before else ()):
        if blocks[index] == old:
            blocks[index] = old
            fresh -= len(old)
    return Blocks(array.dtype, array.shape, blocks), fresh


def _joined(array: Blocks) -> np.ndarray[Any, Any]:
    return np.frombuffer(bytearray().join(array.blocks), array.dtype).reshape(array.shape)

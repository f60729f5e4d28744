"""How near a run's table is to the optimal one, and how much it still moves."""

from bisect import bisect_right
from typing import NamedTuple

import numpy as np

from qtui.agents.base import Holds
from qtui.arrays import Indices, Mask, Table
from qtui.config.settings import Settings
from qtui.jit import Mode
from qtui.slices import Job, finish
from qtui.text import MEGABYTE
from qtui.training.history import CurveName
from qtui.training.nearness import MEASURE, Nearness, reference_to
from qtui.training.optimum import Optimum, Problem, finding_optimum

CONVERGENCE = (CurveName.ERROR, CurveName.CHANGE, CurveName.OPTIMAL)
_SPACING = 1.25
_STATE_SWEEPS = 10_000_000
_SCORES = 10
"""Solving may take so many sweeps of one state, or as long as so many scores if that is more."""
_MOST_KEPT = 64 * MEGABYTE


class Sample(NamedTuple):
    """NaN stands for what is not known."""

    episode: int
    error: float
    change: float
    optimal: float


def finding_quick_optimum(settings: Settings, mode: Mode) -> Job[Optimum | None]:
    """The optimal table, if it takes little work beside that of the score curve."""
    world = settings.world
    if not world.exact:
        return None
    sweeps = max(_STATE_SWEEPS // world.table_shape[0], _SCORES * world.max_steps)
    return (yield from finding_optimum(world, Problem.of(settings), mode, sweeps))


def why_no_error(settings: Settings, mode: Mode) -> str:
    """Empty if the error can be measured."""
    if settings.method.holds is not Holds.VALUES:
        return f"{settings.method.name} learns probabilities, not values"
    if not settings.world.exact:
        return f"the optimal values of {settings.world.title} are not known"
    if not finish(finding_quick_optimum(settings, mode)):
        return f"planning does not settle on optimal values at gamma {Problem.of(settings).gamma:g}"
    return ""


class Convergence:
    """It only reads the table. Each sample is against the optimum for the gamma of its time."""

    def __init__(self, settings: Settings, mode: Mode) -> None:
        self.samples: list[Sample] = []
        self.before = np.zeros(settings.world.table_shape)
        """The table as it was, during an episode that ends in a sample. Otherwise zeros."""
        self._mode, self._settings = mode, settings
        self._optimum: Optimum | None = None
        self._job: Job[Optimum | None] | None = None
        self.is_ready = False
        self.reference = reference_to(None, len(self.before))
        self._measure = MEASURE.function
        self.may_lag = False
        """Whether training may go on while the optimal table is found. Tables are then kept."""
        self._kept: dict[int, tuple[Table, Indices, Mask | None]] = {}
        """By the place of the sample that each is to complete."""

    @property
    def holds_training_up(self) -> bool:
        has_room = (len(self._kept) + 1) * self.before.nbytes <= _MOST_KEPT
        return not (self.is_ready or (self.may_lag and has_room))

    @property
    def optimum(self) -> Optimum | None:
        """Once it is found, and if there is any state to measure in."""
        return self._optimum if self._optimum and len(self._optimum.states) else None

    def follow(self, settings: Settings) -> None:
        if Problem.of(settings) != Problem.of(self._settings):
            self._optimum, self._job, self.is_ready = None, None, False
            self.reference, self._kept = reference_to(None, len(self.before)), {}
        self._settings = settings

    def wants(self, episode: int) -> bool:
        """Of the score's samples it shares a few, such as 30 and 2,000, so as to cost little."""
        if not self.samples:
            return True
        return episode >= _SPACING * self.samples[-1].episode or len(str(episode).strip("0")) == 1

    def prepare(self) -> None:
        """Compile what planning needs, by starting on it."""
        if not self.is_ready:
            self.work()

    def work(self) -> None:
        """Spend one slice on finding the optimal table."""
        job, self._job = self._job or finding_quick_optimum(self._settings, self._mode), None
        try:
            next(job)
            self._job = job
        except StopIteration as end:
            self._optimum, self.is_ready = end.value, True
            self.reference = reference_to(self._optimum, len(self.before))
            while self._kept:
                place, tables = self._kept.popitem()
                old = self.samples[place]
                new = self.sample(old.episode, self.nearness(*tables))
                self.samples[place] = new._replace(change=old.change)

    def nearness(self, q: Table, visits: Indices, allowed: Mask | None) -> Nearness:
        arguments = self.reference, q, self.before, visits, allowed, q.shape[1]
        if self._measure is MEASURE.function:
            self._measure = MEASURE.choose(self._mode, *arguments)
        with np.errstate(all="ignore"):
            return self._measure(*arguments)

    def sample(self, episode: int, near: Nearness) -> Sample:
        """All but the change."""
        error = near.error if self._settings.method.holds is Holds.VALUES else np.nan
        return Sample(episode, error, np.nan, near.optimal)

    def take(self, episode: int, q: Table, visits: Indices, allowed: Mask | None) -> None:
        """At the end of an episode that began with the table in `before`; or before the first."""
        if not self.is_ready:
            self._kept[len(self.samples)] = q.copy(), visits, allowed
        sample = self.sample(episode, near := self.nearness(q, visits, allowed))
        if episode:
            sample = sample._replace(change=near.change)
            self.before.fill(0)
        self.samples.append(sample)

    def forget_after(self, episode: int) -> None:
        self.samples = self.up_to(episode)
        self._kept = {at: kept for at, kept in self._kept.items() if at < len(self.samples)}

    def up_to(self, episode: int) -> list[Sample]:
        return self.samples[: bisect_right(self.samples, episode, key=lambda s: s.episode)]

    def curves(self, now: Sample | None = None) -> dict[CurveName, tuple[Indices, Table]]:
        """Those that have a point."""
        samples = self.samples
        if now and not (samples and samples[-1].episode == now.episode):
            samples = [*samples, now]
        episodes, *columns = as_table(samples).T
        return {
            name: (episodes[known].astype(np.int64), values[known])
            for name, values in zip(CONVERGENCE, columns, strict=True)
            if (known := ~np.isnan(values)).any()
        }


def as_table(samples: list[Sample]) -> Table:
    return np.array(samples, np.float64).reshape(-1, len(Sample._fields))

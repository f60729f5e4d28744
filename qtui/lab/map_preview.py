"""A map that is being edited, solved in the background."""

from dataclasses import replace

import numpy as np

from qtui.analysis.table_view import TableView
from qtui.config.settings import Settings
from qtui.jit import Mode
from qtui.lab.scene import Preview
from qtui.planning.planner import VALUE_ITERATION, Planner
from qtui.slices import Job
from qtui.training.scoring import finding_best


class MapPreview:
    def __init__(self, settings: Settings, mode: Mode) -> None:
        self.settings, world = settings, settings.world
        q, visits = np.zeros(world.table_shape), np.zeros(world.table_shape, np.int64)
        self.preview = Preview(
            TableView(world, q, visits, np.zeros(len(q), np.bool_), visits[:, 0])
        )
        self._job: Job[None] | None = self._solving(settings, mode)

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    def work(self) -> None:
        if self._job and next(self._job, True):
            self._job = None

    def _solving(self, settings: Settings, mode: Mode) -> Job[None]:
        if len(settings.world.playable) > 2500:
            yield  # Reading a large lake's table takes a while. Show the edit first.
        best = yield from finding_best(settings.world, mode)
        self.preview = self.preview._replace(best=best)
        planner = yield from Planner(settings.world, settings, VALUE_ITERATION, mode).solving()
        self.preview = Preview(replace(self.preview.table, optimal=planner.q), best)

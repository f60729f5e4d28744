"""The tuning screen: watch the best curve improve, and take the winner back."""

import asyncio
from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType

from qtui.api.tune import TuningResult
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.measures import Measure
from qtui.experiments.pools import in_background
from qtui.experiments.search.findings import Stage
from qtui.experiments.search.search import Search
from qtui.text import brief
from qtui.ui import keys
from qtui.ui.experiment_screen import ExperimentScreen
from qtui.ui.file_dialogs import ask_for_output
from qtui.ui.tune.results import TuningView

_FRAME_SECONDS = 0.15


class Tuning(ExperimentScreen, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.TUNE, *keys.ALWAYS]
    results: TuningView

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.results = TuningView()
        self._measure = Measure.SCORE
        self._search: Search | None = None

    def on_mount(self) -> None:
        self.run_worker(self._watch(), exclusive=True)

    async def _watch(self) -> None:
        results = self.results
        try:
            self._search = search = Search(self._settings, measure=self._measure)
            searching = asyncio.wrap_future(in_background(search.run))
            while not searching.done():
                if search.findings is not results.findings:
                    results.findings = now = search.findings
                    self._say(now.status, "Starting." if now.score is None else now.verdict)
                await asyncio.wait([searching], timeout=_FRAME_SECONDS)
            await searching
        except QtuiError as error:
            self._say("failed", str(error), is_error=True)
            return
        results.findings = found = search.findings
        status = f"stopped at {found.tried}/{found.planned}"
        if found.stage is Stage.DONE:
            status = f"done in {brief(found.seconds, 2)} s"
        self._say(status, " ".join([found.verdict, *found.problems]))

    def action_cancel(self) -> None:
        if self._search:
            self._search.cancel()

    def action_next_measure(self) -> None:
        known = [m for m in Measure if not m.is_an_error or self._settings.world.exact]
        self._measure = known[(known.index(self._measure) + 1) % len(known)]
        self.action_cancel()
        self.run_worker(self._watch(), exclusive=True)

    def action_take(self) -> None:
        """Taking settings begins a new run, so those that it already has are not taken."""
        found = self.results.findings
        self.dismiss(found.settings if found and found.settings != self._settings else None)

    def action_write(self) -> None:
        async def write(path: Path) -> None:
            if not (found := self.results.findings) or found.score is None:
                raise QtuiError("No trial has finished yet.")
            await asyncio.to_thread(TuningResult(**vars(found)).save, path)
            self.results.say(f"Wrote {path}.")

        offered = {
            "tuned.toml": "the settings, for --config",
            "tuning.png": "a figure; or .svg, .pdf",
            "tuning.json": "the settings, scores and gains",
        }
        self.app.push_screen(ask_for_output("Write", offered, write, ".toml"))

    def _say(self, status: str, message: str, is_error: bool = False) -> None:
        self.results.status = status
        self.results.say(message, is_error)

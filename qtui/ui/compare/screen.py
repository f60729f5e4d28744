"""The comparison screen: choose what to vary, watch it fill in, take a winner back."""

import asyncio
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType

from qtui.api.compare import ComparisonResult
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.compare import Comparison
from qtui.experiments.measures import Measure
from qtui.experiments.pools import in_background
from qtui.experiments.summary import Summary
from qtui.text import brief
from qtui.training.history import CurveName
from qtui.ui import keys
from qtui.ui.compare.request import read_request, suggestions
from qtui.ui.compare.results import ComparisonView
from qtui.ui.dialogs import Ask
from qtui.ui.experiment_screen import ExperimentScreen
from qtui.ui.file_dialogs import ask_for_output

_FRAME_SECONDS = 0.25
"""Drawing holds Python's lock, which the trials need between their slices."""


class Comparing(ExperimentScreen, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [*keys.COMPARE, *keys.ALWAYS]
    results: ComparisonView

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self.results = ComparisonView()
        self._comparison: Comparison | None = None
        self._asked = self._command = ""
        self._by: Measure | None = None
        self._is_training = False

    def action_vary(self) -> None:
        dialog = Ask(
            "What shall vary?",
            hint="Any setting as NAME=A,B, or several with spaces between. Also seeds=N.",
            options=suggestions(self._settings),
            current=self._asked,
            check=lambda text: read_request(text, self._settings),
            submit=self._start,
        )
        self.app.push_screen(dialog, self._leave_if_empty)

    def _leave_if_empty(self, _: None) -> None:
        if not self._comparison:
            self.app.call_later(self.action_dismiss, None)

    async def _start(self, text: str) -> None:
        request = read_request(text, self._settings)
        comparison = await asyncio.wrap_future(
            in_background(lambda: Comparison(request.experiment))
        )
        self.action_cancel()
        self._comparison, self._asked = comparison, request.text
        self._command, self._by, self.results.chosen = request.command, request.experiment.by, 0
        self.run_worker(self._watch(comparison), exclusive=True)

    async def _watch(self, comparison: Comparison) -> None:
        results, training = self.results, asyncio.wrap_future(in_background(comparison.run))
        is_empty = True
        while True:
            self._is_training = not training.done()
            results.status = f"running {comparison.finished}/{comparison.size}"
            summary = self._show_results(comparison)
            if is_empty and summary.trials:
                is_empty = False
                results.show(CurveName(next(iter(summary.experiment.curves), summary.by.curve)))
            if not self._is_training:
                break
            await asyncio.wait([training], timeout=_FRAME_SECONDS)
        await training
        results.status = f"done in {brief(summary.seconds, 2)} s"
        if comparison.finished < comparison.size:
            results.status = f"stopped at {comparison.finished}/{comparison.size}"
        results.redraw()

    def _show_results(self, comparison: Comparison) -> Summary:
        """Every trial has all the measures, so judging by another trains nothing again."""
        experiment = comparison.experiment._replace(by=self._by)
        self.results.summary = summary = replace(comparison.summary(), experiment=experiment)
        flag = f" --by {self._by}" * (self._by != comparison.experiment.by)
        self.results.command = f"$ {self._command}{flag}"
        running = "Space stops it, and keeps what has finished."
        verdict = running if self._is_training else summary.verdict.text
        self.results.say(" ".join([verdict, *summary.notices]))
        return summary

    def action_next_measure(self) -> None:
        if comparison := self._comparison:
            measures: list[Measure | None] = list(Measure)
            if not comparison.experiment.by:  # by the score, but speed may break a tie
                measures[0] = None
            self._by = measures[(measures.index(self._by) + 1) % len(measures)]
            self.results.show((self._by or Measure.SCORE).curve)
            self._show_results(comparison)

    def action_cancel(self) -> None:
        if self._comparison:
            self._comparison.cancel()

    def action_move(self, rows: int) -> None:
        if summary := self.results.summary:
            self.results.chosen = (self.results.chosen + rows) % len(summary.variants)
            self.results.redraw()

    def action_turn(self, direction: int) -> None:
        self.results.shown += direction
        self.results.redraw()

    def action_take(self) -> None:
        if summary := self.results.summary:
            result = summary.variants[self.results.chosen]
            if result.error:
                self.results.say(result.error, is_error=True)
            else:
                self.dismiss(result.settings)

    def action_write(self) -> None:
        async def write(path: Path) -> None:
            if not (summary := self.results.summary) or not summary.trials:
                raise QtuiError("No run has finished yet.")
            await asyncio.to_thread(ComparisonResult.of(summary).save, path)
            self.results.say(f"Wrote {path}.")

        offered = {
            "comparison.png": "a figure; or .svg, .pdf",
            "comparison.csv": "a row for each variant and seed",
            "comparison.json": "everything, curves included",
        }
        self.app.push_screen(ask_for_output("Write", offered, write, ".csv"))

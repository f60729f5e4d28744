"""Works out, a slice at a time and between other things, how the policy on show is doing."""

from time import monotonic

from qtui.analysis.diagnose import Finding, diagnosing
from qtui.arrays import Indices, Table
from qtui.slices import SLICE_SECONDS, Job
from qtui.training.continuing import finding_if_continuing
from qtui.training.optimum import Problem, finding_optimum
from qtui.training.run import Run
from qtui.training.scoring import Score, finding_best

_DIAGNOSIS_SECONDS = 1.0


class Evaluator:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.score: Score | None = None
        self.best: float | None = None
        self.is_continuing = not run.world.has_ending
        self.optimal: Table | None = None
        self.finding: Finding | None = None
        self._asked = b""
        self._scored = b""
        self._diagnosed: object = None
        self._diagnosed_at = 0.0
        self._jobs: dict[str, Job[None]] = {"best": self._finding_best()}
        self.replan()

    @property
    def is_busy(self) -> bool:
        return bool(self._jobs)

    @property
    def awaits_best(self) -> bool:
        return "best" in self._jobs

    def is_current(self, policy: Indices) -> bool:
        return self._scored == policy.tobytes()

    def replan(self) -> None:
        """The optimal table depends on gamma and on the shaping of rewards."""
        if self._run.world.exact:
            self.optimal = None
            self._jobs["optimal"] = self._planning()

    def assess(self, policy: Indices, running: bool) -> None:
        """Start on whatever is out of date, and finish it now if that is quick."""
        run = self._run
        if not (run.convergence.is_ready or "optimal" in self._jobs):  # as after rewinding
            self.replan()
        if running and not run.curve.is_cheap:
            # Training is not held up for it: the curve's last point stands in.
            self._jobs.pop("score", None)
            self._asked = b""
            if run.curve.latest:
                self.score = run.curve.latest
        elif policy.tobytes() != self._asked:
            self._asked = policy.tobytes()
            self._jobs = {"score": self._scoring(policy)} | {
                name: job for name, job in self._jobs.items() if name != "score"
            }
            self._hurry("score")
        case = run.steps, run.settings, self.score, self.awaits_best
        rested = not running or monotonic() - self._diagnosed_at > _DIAGNOSIS_SECONDS
        if self.score and case != self._diagnosed and rested and "diagnosis" not in self._jobs:
            self._diagnosed, self._diagnosed_at = case, monotonic()
            self._jobs["diagnosis"] = self._diagnosing(self.score.value)
            self._hurry("diagnosis")

    def work(self, name: str | None = None) -> bool:
        """Spend a slice on one job, and say whether that finished it."""
        name = name or next(iter(self._jobs))
        finished = True
        try:
            finished = next(self._jobs[name], True) is not None
        finally:
            if finished:
                del self._jobs[name]
        return finished

    def _hurry(self, name: str) -> None:
        deadline = monotonic() + SLICE_SECONDS
        while self._run.curve.is_cheap and not self.work(name) and monotonic() < deadline:
            pass

    def _scoring(self, policy: Indices) -> Job[None]:
        self.score = yield from self._run.curve.scoring(policy)
        self._scored = policy.tobytes()

    def _finding_best(self) -> Job[None]:
        self.is_continuing = yield from finding_if_continuing(self._run.world, self._run.mode)
        self.best = yield from finding_best(self._run.world, self._run.mode)

    def _planning(self) -> Job[None]:
        run = self._run
        while not run.convergence.is_ready:  # first, so that the table is solved only once
            run.convergence.work()
            yield
        optimum = yield from finding_optimum(run.world, Problem.of(run.settings), run.mode)
        self.optimal = optimum.q if optimum else None

    def _diagnosing(self, score: float) -> Job[None]:
        if not self.awaits_best:
            findings = yield from diagnosing(self._run, score, self.best)
            self.finding = findings[0] if findings else None

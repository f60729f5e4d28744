"""A comparison of planners: which are asked for, and what each came to."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from qtui.arrays import Table
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.experiments.panels import name_of_worlds
from qtui.experiments.variants import Experiment, Variant, Varied, make_experiment, make_varied
from qtui.planning.planner import PLANNERS
from qtui.settings import shared
from qtui.text import brief
from qtui.training.history import CurveName
from qtui.training.scoring import Score

PLANNER_CURVES = (CurveName.CHANGE, CurveName.START_VALUE)
_METHOD_KEYS = ("agent", "method")

Listed = Iterable[tuple[str, Any]]
"""What is varied: names, each with its values, not yet checked."""


def planner_experiment(choices: Mapping[str, Any], vary: Listed) -> Experiment | None:
    """None if no planner is named. In the variants, `agent` holds the planning method."""
    methods: list[Any] = []
    others = []
    for key, values in vary:
        if key.strip().lower() in _METHOD_KEYS and isinstance(values, list | tuple):
            methods += values
        else:
            others.append((key, values))
    named = methods or [choices.get("agent")]
    words = [str(each).strip().lower().replace("_", "-") for each in named]
    if not any(word in PLANNERS for word in words):
        return None
    if learners := [each for each, word in zip(named, words, strict=True) if word not in PLANNERS]:
        raise QtuiError(
            f"{learners[0]} is not a planner ({' or '.join(PLANNERS)}). Planners sweep and "
            "learners play episodes, so compare each kind by itself. A comparison of learners "
            "already shows the best possible score, which planning finds."
        )
    rest = {name: value for name, value in choices.items() if name != "agent"}
    problems = make_experiment(rest, [make_varied(*each) for each in others], seeds=1)
    method = Varied("agent", tuple(dict.fromkeys(words)))
    variants = tuple(
        Variant(word if label == "as set" else f"{word}, {label}", {**chosen, "agent": word})
        for word in method.values
        for label, chosen in problems.variants
    )
    return problems._replace(variants=variants, varied=(method, *problems.varied))


class PlannerResult(NamedTuple):
    label: str
    method: str
    settings: Settings
    improvements: int
    """Sweeps that looked for better actions. The others only evaluated the policy."""
    converged: bool
    seconds: float
    score: Score
    best: float | None
    curves: Mapping[CurveName, Table]
    """Each has a value for every sweep."""

    @property
    def sweeps(self) -> int:
        return len(self.curves[CurveName.CHANGE])

    @property
    def start_value(self) -> float:
        return float(self.curves[CurveName.START_VALUE][-1])

    def measured(self) -> dict[str, Any]:
        return {
            "states": self.settings.world.table_shape[0],
            "sweeps": self.sweeps,
            "evaluation_sweeps": self.sweeps - self.improvements,
            "improvement_sweeps": self.improvements,
            "seconds": self.seconds,
            "converged": self.converged,
            "start_value": self.start_value,
            "score": self.score.value,
            "exact": self.score.exact,
            "best": self.best,
        }


@dataclass(frozen=True)
class PlannerSummary:
    experiment: Experiment
    variants: Sequence[PlannerResult]
    """Those that have finished, in the experiment's order."""

    @property
    def title(self) -> str:
        every = [result.settings for result in self.variants]
        gammas = {f"gamma {brief(settings[shared.GAMMA], 6)}" for settings in every}
        basis = "" if all(settings.world.exact for settings in every) else " on an estimated table"
        parts = name_of_worlds(every), f"planning{basis}", *(gammas if len(gammas) == 1 else ())
        return " · ".join(filter(None, parts))

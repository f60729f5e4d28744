"""`qtui.solve(policy=...)`: the values of a policy that stays as it is."""

from pathlib import Path

import numpy as np

from qtui.api.evaluate import Gradable, policy_in
from qtui.api.export import FIGURES, run_format
from qtui.api.solve import Solution
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.planning.evaluation import endless_states, following
from qtui.planning.exact import expected_return
from qtui.planning.planner import (
    MOST_SWEEPS,
    POLICY_EVALUATION,
    TOLERANCE,
    VALUE_ITERATION,
    Planner,
)
from qtui.slices import Job
from qtui.text import brief, counted
from qtui.training.scoring import Score

RANDOM = "random"


class PolicyValues(Solution):
    """Its `q` is what each action is worth if the policy is followed afterwards."""

    def __init__(self, settings: Settings, policy: Gradable, sweeps: int | str | None) -> None:
        chances, self._notices = None, list[str]()
        self._name = "the random policy"
        if not (isinstance(policy, str) and policy == RANDOM):
            settings, chances, self._notices = policy_in(policy, settings.chosen)
            self._name = Path(policy).name if isinstance(policy, str | Path) else "a fixed policy"
        if not (world := settings.world).exact:
            raise QtuiError(
                f"A policy's values need an exact table, and {world.title} has none. "
                "qtui eval scores a policy by playing it."
            )
        allowed = np.ones(world.table_shape) * (1 if world.allowed is None else world.allowed)
        given = allowed if chances is None else chances * allowed
        # A state in which the agent never acts may have been given nothing.
        weights = np.where(given.any(axis=1, keepdims=True), given, allowed)
        self.chances = weights / weights.sum(axis=1, keepdims=True)
        self._chain = following(world.model, self.chances)
        super().__init__(settings, VALUE_ITERATION, sweeps)

    def restart(self) -> None:
        self.method, self._scores = POLICY_EVALUATION, {}
        arguments = self.world, self.settings, self.method, self._mode, self._most_sweeps
        self.planner = Planner(*arguments, chances=self.chances)

    @property
    def title(self) -> str:
        gamma = brief(self.settings.gamma, 6)
        return f"{self.world.title} · values of {self._name} · gamma {gamma}"

    def _scoring(self) -> Job[Score]:
        job = expected_return(self._chain, self.world.max_steps, None, self._mode)
        return Score((yield from job), True)

    def notices(self) -> list[str]:
        if self.converged:
            return [*self._notices]
        if not self._grows_for_ever():
            return self._notices + super().notices()
        states = counted(int(endless_states(self._chain).sum()), "state")
        return [
            *self._notices,
            f"The values never settle: from {states} this policy never ends, and at gamma 1 its "
            "rewards add up for ever. Try a gamma below 1.",
        ]

    def _grows_for_ever(self) -> bool:
        """Whether the last sweep still moved the value of a state from which it never ends."""
        if self.sweeps != MOST_SWEEPS or self.settings.gamma != 1:
            return False
        chain, before = self._chain, self.planner.last_sweep().values_before
        onward = chain.chance * (chain.reward + before[chain.next_state])
        moved = np.abs(np.add.reduceat(onward, chain.first[:-1]) - before)
        return bool((moved[endless_states(chain)] > self.settings[TOLERANCE]).any())

    def export(self, path: Path) -> list[str]:
        notices = super().export(path)
        if run_format(path) not in (*FIGURES, ".toml"):
            notices.append(
                "The table holds this policy's action values. "
                "Their greedy policy may be a better one."
            )
        return notices

"""What a policy can expect within a step limit, exactly."""

import numpy as np

from qtui.arrays import Indices
from qtui.jit import Mode
from qtui.planning.sweeps import REACH, SWEEP, States, blank_arrays
from qtui.slices import Job, Pace
from qtui.worlds.model import PlanningModel

# No later sweep changes a value by more than the last did, so stopping early costs at most this.
_NEGLIGIBLE = 1e-12


def reachable(model: PlanningModel, policy: Indices | None, mode: Mode) -> States:
    """The states in which an episode can act, following the policy or (for None) any."""
    found, seen = np.zeros(len(model.onward), np.int64), np.zeros(len(model.onward), np.bool_)
    arguments = model, found if policy is None else policy, policy is None, found, seen
    return np.sort(found[: REACH.choose(mode, *arguments)(*arguments)]).astype(np.uint32)


def expected_return(
    model: PlanningModel, limit: int, policy: Indices | None, mode: Mode
) -> Job[float]:
    """The undiscounted return of a policy; for None, the most that any policy can expect."""
    states, arrays = reachable(model, policy, mode), blank_arrays(model)
    if policy is not None:
        arrays = arrays._replace(policy=policy)
    pace = Pace(first=1 + (200_000 if mode is Mode.COMPILED else 2000) // len(states))
    left, tolerance = limit, _NEGLIGIBLE / limit
    while True:
        arguments = model, arrays, states, 1.0, policy is None, min(left, pace.size), tolerance, 1.0
        sweep = SWEEP.choose(mode, *arguments)
        pace.start()
        sweeps, _, _, settled = sweep(*arguments)
        pace.finish(sweeps)
        left -= sweeps
        if left == 0 or settled:
            return float(arrays.values[model.starts].sum()) / len(model.starts)
        yield

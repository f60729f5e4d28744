"""Brings a run file of format version 1 up to date, so that it goes on as it would have."""

import re
from typing import Any

import gymnasium
import numpy as np

from qtui.errors import QtuiError
from qtui.worlds.registration import find_spec

_COMPILED = re.compile(
    r"(.*:)?(FrozenLake(8x8)?|CliffWalking(Slippery)?|Taxi|CartPole|MountainCar)-v\d+"
)
_SECONDS_A_STEP = {True: 2e-8, False: 2e-5}


def header(fields: dict[str, Any]) -> dict[str, Any]:
    """Version 1 has no training time, so that is estimated from the steps."""
    saved = fields["settings"]
    compiled = bool(_COMPILED.fullmatch(saved["env"])) and saved["engine"] == "auto"
    return fields | {"seconds": fields["position"][0] * _SECONDS_A_STEP[compiled]}


def add_to_sweeping(arrays: dict[str, Any]) -> None:
    """Version 1 gave outcomes no extra count. An infinite unevenness keeps that count at 0."""
    arrays["agent.unevenness"] = np.array([np.inf, 0])
    for estimate in ("agent.plain", "agent.optimistic"):
        gamma, k, hope = arrays[f"{estimate}.parameters"]
        arrays[f"{estimate}.parameters"] = np.array([gamma, k, hope, 0])
        arrays[f"{estimate}.weights"] = arrays["agent.counts.tries"] + k


def settings(saved: dict[str, Any]) -> dict[str, Any]:
    env, saved = saved["env"], saved | {"mask": False}
    if saved["agent"] == "sweeping":
        saved["replan_each_step"] = True
    try:
        spec = find_spec(env)
    except QtuiError:
        if (name := env.rpartition(":")[2]) not in gymnasium.registry:
            raise
        env, spec = name, find_spec(name)  # module:Id fell back on Gymnasium's own
    if _COMPILED.fullmatch(env) and str(spec.entry_point).startswith("gymnasium.envs."):
        is_fickle = saved["env_arg"].get("fickle_passenger")
        return saved | {"env": env, "engine": "gymnasium" if is_fickle else saved["engine"]}
    # All else was stepped through Gymnasium, with buckets over the bounds of its space.
    if saved.get("ranges") == "" and "classic_control" in str(spec.entry_point):
        space: Any = gymnasium.make(spec).observation_space
        bounds = zip(space.low.tolist(), space.high.tolist(), strict=True)
        ranges = (f"{low}:{high}" if high - low < 1e30 else "" for low, high in bounds)
        saved = saved | {"ranges": ",".join(ranges)}
    return saved | {"env": env, "engine": "gymnasium"}

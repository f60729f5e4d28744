"""The methods, one file each. A new one is a file with a `METHOD`, and its name in this list."""

from importlib import import_module

from qtui.agents.base import Method

_FILES = (
    "q_learning",
    "sweeping",
    "sarsa",
    "expected_sarsa",
    "double_q",
    "n_step_sarsa",
    "q_lambda",
    "sarsa_lambda",
    "monte_carlo",
    "every_visit",
    "dyna_q",
    "transition",
    "probabilistic",
    "propagation",
)

METHODS: dict[str, Method] = {
    method.name: method
    for method in (import_module(f"{__name__}.{file}").METHOD for file in _FILES)
}

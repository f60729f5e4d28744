"""The arguments that a user's `update` and `choose` ask for, and how to pass them."""

import inspect
from collections.abc import Mapping
from pathlib import Path
from types import FunctionType
from typing import Any

from qtui.errors import QtuiError, nearest

_STEP = ("state", "action", "reward", "next_state", "next_action", "terminated", "truncated")
_RATES = ("alpha", "gamma", "epsilon")
OF_UPDATE = (*_STEP, *_RATES)
OF_CHOOSE = ("state", "epsilon")
_ALSO_CALLED = {
    "s": "state", "a": "action", "r": "reward", "done": "terminated", "lr": "alpha",
    "learning_rate": "alpha", "discount": "gamma", "new_state": "next_state", "obs": "state",
    "q_table": "q", "qtable": "q", "s2": "next_state", "next_obs": "next_state",
}  # fmt: skip

Number = bool | int | float


def place_of(function: FunctionType) -> str:
    code = function.__code__
    return f"{Path(code.co_filename).name}:{code.co_firstlineno}"


def numbers_in(function: FunctionType, offered: tuple[str, ...]) -> dict[str, Number]:
    """Its arguments that have a number as their default. Any other must be one that is offered."""
    numbers, known = {}, ("q", *offered, "rng")
    for name, parameter in _named(function).items():
        if parameter.kind is parameter.POSITIONAL_ONLY:
            raise QtuiError(f"{place_of(function)}: arguments go by name, so take out the /.")
        is_given = name in known and name not in _RATES
        if isinstance(parameter.default, Number) and not is_given:
            numbers[name] = parameter.default
        elif name not in known and parameter.default is parameter.empty:
            hint = nearest(_ALSO_CALLED.get(name.lower(), name.lower()), known)
            raise QtuiError(
                f"{place_of(function)}: qtui has no {name} to give {function.__name__}.{hint} It "
                f"may take {', '.join(known)}, and settings with a number as their default."
            )
    return numbers


def takes(function: FunctionType, name: str) -> bool:
    return name in _named(function)


def entry_for(function: FunctionType, offered: tuple[str, ...], kinds: Mapping[str, type]) -> Any:
    """A function of all that is offered, which calls the user's with what that asks for.

    `kinds` has the type of each setting, in the order of the array `numbers`.
    """
    given = {name: f"{kind.__name__}(numbers[{k}])" for k, (name, kind) in enumerate(kinds.items())}
    given |= {name: name for name in ("q", "rng", *offered)}
    call = ", ".join(f"{name}={given[name]}" for name in _named(function) if name in given)
    body = f"return function({call})" if offered is OF_CHOOSE else f"function({call}); return 0"
    space: dict[str, Any] = {"function": function, "__name__": "users_agent"}
    source = f"def entry(q, numbers, rng, {', '.join(offered)}):\n    {body}"
    exec(compile(source, "<qtui>", "exec"), space)
    return space["entry"]


def _named(function: FunctionType) -> dict[str, inspect.Parameter]:
    parameters = inspect.signature(function, follow_wrapped=False).parameters.items()
    return {name: p for name, p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}

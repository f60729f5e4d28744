"""The settings that worlds, agents and runs share. Each world and agent declares its own."""

import ast
import math
import re
from collections.abc import Mapping
from os import PathLike
from typing import Any

import numpy as np

from qtui.errors import QtuiError
from qtui.settings.given import Given, is_instance
from qtui.settings.setting import Setting
from qtui.settings.span import SearchContext, Spacing, Span
from qtui.settings.values import Values

_PLAIN = (bool, int, float, str)


def _read_env(raw: Any) -> str:
    if isinstance(raw, Given):
        return raw
    if callable(raw) or is_instance(raw):
        return Given.of(raw)
    if not isinstance(raw, str | PathLike) or not str(raw).strip():
        raise QtuiError("env must be a Gymnasium id, such as FrozenLake-v1, or a Python file.")
    return str(raw).strip()


def _literal(text: str) -> Any:
    is_a_word = text.lower() in ("true", "false", "none")
    try:
        return ast.literal_eval(text.capitalize() if is_a_word else text)
    except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
        return text


def _read_env_args(raw: Any) -> dict[str, Any]:
    """Python literals, kept as they are: to an environment a tuple is not a list."""
    if isinstance(raw, str):
        raw = re.split(r"\s+(?=\w+=)", raw.strip()) if raw.strip() else []
    if isinstance(raw, list | tuple) and all(re.match(r"\w+=", str(pair)) for pair in raw):
        raw = {key: _literal(text) for key, text in (pair.split("=", 1) for pair in raw)}
    if not isinstance(raw, Mapping):
        raise QtuiError("env-arg must look like KEY=VALUE, such as is_rainy=true.")
    args = {}
    for key, value in raw.items():
        text = repr(value.item() if isinstance(value, np.generic) else value)
        if (literal := _literal(text)) is text:  # it could not be saved with the run
            raise QtuiError(
                f"env-arg {key} must be a finite number, text, true, false, None, or a list, "
                "tuple or dict of those."
            )
        args[str(key)] = literal
    return args


def _write_env_args(args: dict[str, Any]) -> dict[str, Any] | list[str]:
    """As KEY=VALUE texts if a value is one that TOML would lose, such as a tuple or None."""

    def is_plain(value: Any) -> bool:
        return all(map(is_plain, value)) if type(value) is list else type(value) in _PLAIN

    return args if is_plain([*args.values()]) else [f"{k}={v!r}" for k, v in args.items()]


def _read_target_score(raw: Any) -> float | str:
    return "auto" if str(raw).strip() == "auto" else Setting("mark", 0.0, "").parse(raw)


def _is_epsilon_greedy(values: Values) -> bool:
    return values[EXPLORATION] == "epsilon-greedy"


def _decays(context: SearchContext, slowest: float, fastest: float) -> Span:
    """Decay rates, given as rate × episodes, so that they suit a run of any length."""
    low, high = (float(f"{min(n / context.episodes, 1):.2g}") for n in (slowest, fastest))
    return Span(low, high)


def _epsilon_decays(context: SearchContext) -> Span:
    span = _decays(context, 0.1, 300)
    if context.epsilon_schedule == "multiply":
        return Span(round(math.exp(-span.high), 8), round(math.exp(-span.low), 8), Spacing.NEAR_ONE)
    return span if context.epsilon_schedule == "exp" else _decays(context, 0.05, 150)


ENV = Setting(
    "env",
    "FrozenLake-v1",
    "The world: any Gymnasium id with discrete actions, or FILE.py for your own.",
    read=_read_env,
    write=str,
    label="world",
    metavar="ID",
)
ENV_ARG: Setting[dict[str, Any]] = Setting(
    "env_arg",
    {},
    "An argument for gymnasium.make, such as is_rainy=true.",
    read=_read_env_args,
    write=_write_env_args,
    label="arguments",
    metavar="KEY=VALUE",
    rare=True,
)
SLIPPERY = Setting("slippery", True, "Whether a move may slide to either side of the one chosen.")
MAX_STEPS = Setting(
    "max_steps",
    1000,
    "Steps after which an episode is cut off.",
    low=1,
    high=1_000_000,
    label="step limit",
)
ENGINE = Setting(
    "engine",
    "auto",
    "auto uses a compiled copy of the world, or a table read from its code. "
    "gymnasium skips both, and steps the real one.",
    choices=("auto", "gymnasium"),
    rare=True,
)
MASK = Setting(
    "mask", True, "Whether actions that the environment's mask forbids are never taken.", rare=True
)

ALPHA = Setting(
    "alpha",
    0.1,
    "How far one update moves a value towards its target.",
    low=0,
    high=1,
    live=True,
    search=Span(0.03, 1),
)
ALPHA_DECAY = Setting(
    "alpha_decay",
    0.0,
    "The learning rate in episode n is alpha × exp(−decay × n).",
    low=0,
    high=1,
    live=True,
    label="alpha decay",
    rare=True,
    search=lambda context: _decays(context, 0.2, 8),
)
GAMMA = Setting(
    "gamma",
    0.99,
    "What a reward is worth if it comes one step later.",
    low=0,
    high=1,
    live=True,
    search=Span(0.9, 0.999, Spacing.NEAR_ONE),
)
EXPLORATION = Setting(
    "exploration",
    "epsilon-greedy",
    "Try a random action now and then, or draw each action by its value.",
    choices=("epsilon-greedy", "softmax"),
    live=True,
    label="explore",
    rare=True,
)
TEMPERATURE = Setting(
    "temperature",
    0.05,
    "Softmax draws an action in proportion to exp(Q / temperature).",
    low=1e-6,
    live=True,
    when=lambda values: not _is_epsilon_greedy(values),
    rare=True,
    search=Span(0.001, 10),
)
EPSILON = Setting(
    "epsilon",
    1.0,
    "The chance of a random action, at the start.",
    low=0,
    high=1,
    live=True,
    when=_is_epsilon_greedy,
)
EPSILON_MIN = Setting(
    "epsilon_min",
    0.01,
    "The floor that epsilon decays to.",
    low=0,
    high=1,
    live=True,
    when=_is_epsilon_greedy,
    label=" floor",
    search=Span(0.0001, 1),
)
EPSILON_DECAY = Setting(
    "epsilon_decay",
    0.01,
    "How fast epsilon falls, in the terms of its schedule.",
    low=0,
    high=1,
    live=True,
    when=_is_epsilon_greedy,
    label=" decay",
    search=_epsilon_decays,
)
EPSILON_SCHEDULE = Setting(
    "epsilon_schedule",
    "exp",
    "The formula by which epsilon falls.",
    choices=("exp", "multiply", "linear"),
    live=True,
    when=_is_epsilon_greedy,
    label=" schedule",
)
EPSILON_HOLD = Setting(
    "epsilon_hold",
    0,
    "Episodes before epsilon starts to fall.",
    low=0,
    live=True,
    when=_is_epsilon_greedy,
    label="eps hold",
    rare=True,
)
EPSILON_REFRESH = Setting(
    "epsilon_refresh",
    "always",
    "no-worse moves epsilon on only after an episode at least as good as the one before.",
    choices=("always", "no-worse"),
    live=True,
    when=_is_epsilon_greedy,
    label="eps refresh",
    rare=True,
)
TIES = Setting(
    "ties",
    "random",
    "Which of several equally good actions to take in training.",
    choices=("random", "first"),
    live=True,
    rare=True,
)
INITIAL_Q = Setting(
    "initial_q",
    0.0,
    "The value that every cell starts at. A high one makes untried actions tempting.",
    label="initial Q",
    search=lambda context: context.values,
)
INITIAL_SPREAD = Setting(
    "initial_spread",
    0.0,
    "Each cell starts higher by a random amount up to this.",
    low=0,
    label="Q spread",
    rare=True,
)
STEP_COST = Setting(
    "step_cost",
    0.0,
    "Taken off every reward that the agent learns from. The score never includes it.",
    low=0,
    live=True,
    rare=True,
)
HOLE_PENALTY = Setting(
    "hole_penalty",
    0.0,
    "Taken off what the agent learns from when it falls in. The score never includes it.",
    low=0,
    live=True,
    rare=True,
)
LEARN_LAST_STEP = Setting(
    "learn_last_step",
    True,
    "Whether the last step of an episode is learned from.",
    live=True,
    label="learn last",
    rare=True,
)

EPISODES = Setting(
    "episodes", 10_000, "Episodes to train for, in all.", low=0, high=1e12, live=True
)
SEED = Setting("seed", 0, "One seed always gives one result.", low=0, high=2**53)
REPORT_EVERY = Setting(
    "report_every",
    0,
    "Episodes in each row of the report that `qtui train` prints; 0 gives about ten rows.",
    low=0,
    live=True,
)
TARGET_SCORE: Setting[float | str] = Setting(
    "mark",
    "auto",
    "The report counts episodes that earn at least this; a comparison times a score of it. "
    "auto is 90% of the best, where that is known.",
    read=_read_target_score,
    metavar="X|auto",
    live=True,
)

EXPLORING_STARTS = Setting(
    "exploring_starts",
    False,
    "Begin each training episode in any state, with any action. Scores keep the true start.",
    label="any start",
    rare=True,
)

Group = tuple[Setting[Any], ...]

STEP_SIZE: Group = (ALPHA, ALPHA_DECAY)
EPSILON_GREEDY: Group = (
    EPSILON,
    EPSILON_MIN,
    EPSILON_DECAY,
    EPSILON_SCHEDULE,
    EPSILON_HOLD,
    EPSILON_REFRESH,
)
ACTING_ON_VALUES: Group = (
    *EPSILON_GREEDY,
    EXPLORATION,
    TEMPERATURE,
    TIES,
    INITIAL_Q,
    INITIAL_SPREAD,
    EXPLORING_STARTS,
)
SHAPING: Group = (STEP_COST, HOLE_PENALTY)
TEMPORAL_DIFFERENCE: Group = (*STEP_SIZE, GAMMA, *ACTING_ON_VALUES, *SHAPING, LEARN_LAST_STEP)
RUN: Group = (EPISODES, SEED)
REPORT: Group = (REPORT_EVERY, TARGET_SCORE)

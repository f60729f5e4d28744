"""A user's `update` and `choose`: compiled once, and called in Python where that fails."""

import math
import operator
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from types import FunctionType
from typing import Any

import numpy as np

from qtui.agents.base import Start
from qtui.agents.own import agent as own
from qtui.agents.own.faults import LARGEST_VALUE, UserSupervisor, runs_as_python
from qtui.agents.own.functions import NotCompiledError, for_one_run, keeps_state, remade
from qtui.agents.own.signature import OF_CHOOSE, OF_UPDATE, Number, entry_for, place_of, takes
from qtui.agents.sarsa import no_plan
from qtui.agents.supervisor import Tell
from qtui.errors import AgentError
from qtui.jit import Mode, start_compiling
from qtui.settings import Values

MOST_SETTINGS = 32
_UPDATE, _CHOOSE = range(2)
Kinds = tuple[type, ...]


class Rule:
    """Its compiled forms serve every run."""

    def __init__(
        self, update: FunctionType, choose: FunctionType | None, numbers: Mapping[str, Number]
    ) -> None:
        self.functions = [(update, OF_UPDATE), *([(choose, OF_CHOOSE)] if choose else [])]
        self.numbers = numbers
        self._builds: dict[object, Future[list[tuple[int, Any]]]] = {}

    def entries(self, kinds: Kinds) -> list[Any]:
        named = dict(zip(self.numbers, kinds, strict=True))
        return [entry_for(function, offered, named) for function, offered in self.functions]

    def build(self, kinds: Kinds) -> Future[list[tuple[int, Any]]]:
        def compile_entries() -> list[tuple[int, Any]]:
            from qtui.agents.own.compiler import compile_entry

            shared = np.zeros((1, 1)), np.zeros(1), np.random.default_rng(0)
            examples = (*shared, 0, 0, 0.0, 0, 0, True, True, 0.0, 0.0, 0.0), (*shared, 0, 0.0)
            return [*map(compile_entry, self.entries(kinds), examples)]

        return start_compiling(self._builds, kinds, compile_entries)


class RuleSupervisor(UserSupervisor):
    def __init__(self, rule: Rule, name: str, start: Start) -> None:
        self._rule, self._rng = rule, start.rng
        self._convert, self._copies = for_one_run(start.rng), dict[int, Any]()
        self._kinds: Kinds | None = None
        self._python: list[Any] = []
        agent = own.FunctionAgent(
            q=start.table(),
            numbers=np.zeros(MOST_SETTINGS),
            planned=no_plan(),
            rows=np.zeros((2, start.shape[1])),
            looks_ahead=takes(rule.functions[_UPDATE][0], "next_action"),
            update_at=own.NOT_COMPILED,
            choose_at=own.NOT_COMPILED if rule.functions[_CHOOSE:] else own.NOT_WRITTEN,
            python_update=own.UpdateCallback(self._update),
            python_choose=own.ChooseCallback(self._choose),
        )
        super().__init__(self.follow(agent, start.settings), name)

    def follow(self, agent: Any, settings: Values) -> Any:
        """A default of 3 may be a count, or a number that happened to be whole."""
        values = [getattr(settings, name) for name in self._rule.numbers]
        agent.numbers[: len(values)] = values
        pairs = zip(self._rule.numbers.values(), values, strict=True)
        kinds = tuple(type(default) if value == int(value) else float for default, value in pairs)
        if kinds != self._kinds:
            self._kinds, self._python = kinds, []
        return agent._replace(update_at=own.NOT_COMPILED, choose_at=min(agent.choose_at, 0))

    def for_compiled_loop(self, agent: Any, mode: Mode, tell: Tell) -> Any:
        if agent.update_at != own.NOT_COMPILED or self.cannot_compile:
            return agent
        build = self._rule.build(self._kinds or ())
        if not (build.done() or mode is Mode.COMPILED):
            return agent
        try:
            addresses = [address for address, _ in build.result()]
        except NotCompiledError as obstacle:
            self.cannot_compile = True
            tell(runs_as_python(obstacle))
            if any(keeps_state(function) for function, _ in self._rule.functions):
                tell("Its global variables start afresh with each run. Undo and saving skip them.")
            return agent
        return agent._replace(**dict(zip(("update_at", "choose_at"), addresses, strict=False)))

    def _call(self, which: int, check: Callable[[Any], int], *arguments: Any) -> int:
        if not self._python:  # most runs never need it
            entries = self._rule.entries(self._kinds or ())
            self._python = [remade(each, self._convert, self._copies) for each in entries]
        shared = self.agent.q, self.agent.numbers, self._rng
        try:
            return check(self.call(self._python[which], *shared, *arguments))
        except BaseException as error:
            self.failure = error
            return -1

    def _update(self, state: int, action: int, *rest: Any) -> int:
        def check(_: object) -> int:
            if not abs(value := self.agent.q[state, action]) < LARGEST_VALUE:
                is_masked = np.isneginf(self.agent.q[[state, next_state]]).sum() > (value < 0)
                hint = ". A forbidden action's value is -inf" * int(is_masked)
                raise self._fault(_UPDATE, f"would make Q({state}, {action}) {value:g}{hint}")
            return 0

        reward, next_state, next_action, ended, cut, *rates = rest
        step = state, action, reward, next_state, next_action, bool(ended), bool(cut)
        return self._call(_UPDATE, check, *step, *rates)

    def _choose(self, state: int, epsilon: float) -> int:
        def check(action: Any) -> int:
            row = self.agent.q[state]
            if not (hasattr(action, "__index__") and 0 <= action < len(row)):
                raise self._fault(
                    _CHOOSE, f"gave {action}, and the actions are 0 to {len(row) - 1}"
                )
            if row[action] == -math.inf:
                raise self._fault(_CHOOSE, f"gave {action}, which state {state} forbids: Q is -inf")
            return operator.index(action)

        return self._call(_CHOOSE, check, state, epsilon)

    def _fault(self, which: int, words: str) -> AgentError:
        function = self._rule.functions[which][0]
        return AgentError(f"{place_of(function)}: {function.__name__} {words}.")

"""Compiles users' functions so that they cannot crash or hang. Importing this imports numba."""

import random
import re
import warnings
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.untyped_passes import IRProcessing

from qtui.agents.own.functions import NotCompiledError, instructions, is_users, named_by, remade
from qtui.jit import methods_of

MOST_ROUNDS = 10_000_000
"""Of the loops in one call. After that the call is made again in Python, which has a time limit."""
_GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)


@numba.njit(forceinline=True)  # type: ignore[untyped-decorator]
def _count_round(rounds: int) -> int:
    if rounds > MOST_ROUNDS:
        raise RuntimeError("a loop does not end")
    return rounds + 1


@register_pass(mutates_CFG=False, analysis_only=False)
class _CountRounds(FunctionPass):  # type: ignore[misc]
    """Compiled code cannot be interrupted, so each loop counts its rounds."""

    _name = "qtui_count_rounds"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        blocks = state.func_ir.blocks
        graph, first = compute_cfg_from_blocks(blocks), blocks[min(blocks)]
        for header in graph.loops():
            block, at = blocks[header], blocks[header].loc
            rounds, count = (block.scope.get_or_define(name, at) for name in ("rounds.", "count."))
            start = [(ir.Const(0, at), rounds), (ir.Global("count", _count_round, at), count)]
            first.body[-1:-1] = [ir.Assign(value, name, at) for value, name in start]
            block.body.insert(-1, ir.Assign(ir.Expr.call(count, [rounds], (), at), rounds, at))
        state.func_ir._definitions = numba.core.ir_utils.build_definitions(blocks)
        return True


class Guarded(CompilerBase):  # type: ignore[misc]
    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_CountRounds, IRProcessing)
        passes.finalize()
        return [passes]


def compile_entry(entry: FunctionType, example: tuple[Any, ...]) -> tuple[int, Any]:
    """The address for `jit.call_at`, and what must be kept for that to stay valid."""
    _refuse_what_would_differ(entry)
    try:
        with warnings.catch_warnings(action="ignore"):
            dispatcher = remade(entry, _for_numba)
            dispatcher.compile(numba.int64(*map(numba.typeof, example)))
    except Exception as error:
        raise NotCompiledError(obstacle(error)) from error
    [result] = dispatcher.overloads.values()
    return result.library.get_pointer_to_function(result.fndesc.llvm_func_name), dispatcher


def obstacle(error: Exception) -> str:
    """One line of the page that numba writes, and the user's place in it."""
    text = re.sub(r"\x1b\[\d+m", "", str(error))
    causes = (
        (r"Untyped global name '(\w+)'", "numba cannot use {}"),
        (r"Unknown attribute '(\w+)'", "numba does not know .{}"),
        (r"Use of unsupported NumPy function '([\w.]+)'", "numba does not know {}"),
        (
            r"(STORE_GLOBAL|setitem\(readonly|Cannot modify readonly)",
            "it changes a global variable",
        ),
        (r"found for signature:\s+>>> (\w+)\(", "numba cannot call {} in this way"),
        (r"(?s)Cannot bind.*?BoundFunction.*?>, '(\w+)'", "numba cannot call {} in this way"),
    )
    found = ((re.search(pattern, text), words) for pattern, words in causes)
    headings = "Failed in", "- Resolution failure"
    lines = (line.strip() for line in text.splitlines() if not line.startswith(headings))
    first = next(filter(None, lines), type(error).__name__).split(". ")[0][:70].rstrip(".:")
    cause = next((words.format(match[1]) for match, words in found if match), first)
    places = re.findall(r'File "([^"]+)", line (\d+)', text)
    own = [(file, line) for file, line in places if not re.search("site-packages|^<qtui", file)]
    return cause + (f" ({Path(own[0][0]).name}:{own[0][1]})" if own else "")


def guarded_methods(cls: type) -> dict[str, Any]:
    """Of a whole agent. The helpers that it takes from qtui are compiled again, with checks."""

    def enters(value: Any) -> bool:
        is_a_helper = isinstance(value, FunctionType) and value.__module__.startswith("qtui.agents")
        return is_a_helper or is_users(value)

    def guarded(method: FunctionType) -> Any:
        _refuse_what_would_differ(method)
        return remade(method, lambda value: _for_numba(value, enters), enters=enters)

    return {name: guarded(method) for name, method in methods_of(cls).items()}


def catching(function: Any) -> Any:
    return numba.njit(_nrt=True)(function)


def _for_numba(value: Any, enters: Callable[[Any], bool] = is_users) -> Any:
    if enters(value) and isinstance(value, FunctionType):
        return numba.njit(boundscheck=True, pipeline_class=Guarded, _nrt=True)(value)
    return tuple(value) if isinstance(value, list) else value


def _refuse_what_would_differ(entry: FunctionType) -> None:
    """numba has global generators of its own, and no end to a recursion."""
    values, words = named_by(entry), [each.argval for each in instructions(entry)]
    owners = [getattr(value, "__self__", value) for value in values]
    if any(
        each is random or each is np.random or isinstance(each, _GENERATORS) for each in owners
    ) or ({("np", "random"), ("numpy", "random")} & set(pairwise(map(str, words)))):
        raise NotCompiledError("it draws from a global generator, and not from its argument rng")
    for each in (value for value in values if isinstance(value, FunctionType) and is_users(value)):
        helpers = (each.__globals__.get(name) for name in each.__code__.co_names)
        reached = (
            v for h in helpers if isinstance(h, FunctionType) and is_users(h) for v in named_by(h)
        )
        if any(getattr(value, "__code__", None) is each.__code__ for value in reached):
            raise NotCompiledError(f"{each.__name__} calls itself")

"""An exact table for an environment that has none to trust. docs/exact.md has the method."""

import io
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, redirect_stdout, suppress
from time import perf_counter
from types import MappingProxyType
from typing import Any, NamedTuple, TypeVar

import numpy as np

from qtui.slices import SLICE_SECONDS, Job
from qtui.worlds.model import Model, Outcome
from qtui.worlds.progress import Progress
from qtui.worlds.reading.attributes import layers_of
from qtui.worlds.reading.check import checking
from qtui.worlds.reading.code import CodeReader
from qtui.worlds.reading.failure import GaveUp
from qtui.worlds.reading.graph import EnvToRead, StateGraph, model_of
from qtui.worlds.reading.texts import TextReader
from qtui.worlds.reading.unread import AttributeKey, ReadAgain, Usage
from qtui.worlds.seeding import GlobalStreams

__all__ = ["EnvToRead", "ReadResult", "reading"]

T = TypeVar("T")


class ReadResult(NamedTuple):
    model: Model | None
    failure: str = ""
    """Why there is no model, to follow the word "since"."""
    texts: Mapping[int, str] = MappingProxyType({})


def reading(source: EnvToRead, progress: Progress) -> Job[ReadResult]:
    """Read its code; or failing that its table `P`, which may be wrong where no check looks."""
    usages: dict[AttributeKey, Usage] = {}
    try:
        try:
            graph = yield from _reading_code(source, usages, progress)
        except GaveUp as failure:
            if failure.is_state or not (from_p := _graph_from_p(source)):
                raise
            graph, progress.states = from_p, len(from_p.rows)
        model = yield from _in_slices(model_of(graph, source.shape))
        progress.is_checking = True
        yield from _in_slices(checking(model, source, progress, thorough=not graph.origins))
    except GaveUp as failure:
        return ReadResult(None, str(failure))
    except RecursionError:
        return ReadResult(None, "its state is nested too deeply to copy")
    except Exception as error:
        return ReadResult(None, str(GaveUp(f"it raised {type(error).__name__} when tried", error)))
    with suppress(Exception, GaveUp, ReadAgain):  # a picture that fails costs only the picture
        if (reader := TextReader(source, usages)).is_possible:
            texts = yield from _in_slices(reader.reading(graph), reader.standing_in)
            return ReadResult(model, texts=texts)
    return ReadResult(model)


def _reading_code(
    source: EnvToRead, usages: dict[AttributeKey, Usage], progress: Progress
) -> Job[StateGraph]:
    while True:
        usages.update({name: Usage(usage.is_needed) for name, usage in usages.items()})
        reader = CodeReader(source, usages, progress)
        try:
            return (yield from _in_slices(reader.reading(), reader.standing_in))
        except ReadAgain:
            yield


def _in_slices(
    job: Job[T], standing_in: Callable[[], AbstractContextManager[None]] = nullcontext
) -> Job[T]:
    """Between slices, other code finds the generators and stdout as they were."""
    streams = GlobalStreams()
    while True:
        with streams.in_place(), redirect_stdout(io.StringIO()), standing_in():
            deadline = perf_counter() + 2 * SLICE_SECONDS
            try:
                while perf_counter() < deadline:
                    next(job)
            except StopIteration as end:
                result: T = end.value
                return result
        yield


def _graph_from_p(source: EnvToRead) -> StateGraph | None:
    """The environment's own `P`, in the layout of Gymnasium's, if it has that and its starts."""
    env: Any = layers_of(source.make_env())[-1]
    states, actions = source.shape
    try:
        chances = np.asarray(getattr(env, "initial_state_distrib", getattr(env, "isd", ())), float)
        outcomes = [
            [
                [Outcome(float(p), int(to), float(r), bool(end)) for p, to, r, end in env.P[s][a]]
                for a in range(actions)
            ]
            for s in range(states)
        ]
    except (AttributeError, LookupError, TypeError, ValueError):
        return None
    moves = [each for by_action in outcomes for each in by_action]
    totals = [chances.sum(), *(sum(outcome.chance for outcome in each) for each in moves)]
    is_sound = all(p >= 0 and 0 <= to < states for each in moves for p, to, *_ in each)
    if not (is_sound and chances.shape == (states,) and np.allclose(totals, 1, 0, 1e-9)):
        return None
    starts = {state: float(chances[state]) for state in np.flatnonzero(chances).tolist()}
    return StateGraph(starts, list(range(states)), [None] * states, outcomes)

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
from qtui.worlds.reading.process import Process, Subject, model_of
from qtui.worlds.reading.texts import TextReader
from qtui.worlds.reading.unread import Name, Needed, Usage
from qtui.worlds.seeding import GlobalStreams

__all__ = ["Progress", "Reading", "Subject", "reading"]

T = TypeVar("T")


class Reading(NamedTuple):
    model: Model | None
    failure: str = ""
    """Why there is no model, to follow the word "since"."""
    texts: Mapping[int, str] = MappingProxyType({})


def reading(subject: Subject, progress: Progress) -> Job[Reading]:
    """The code comes before `P`, since a `P` may be wrong where no check happens to look."""
    usages: dict[Name, Usage] = {}
    try:
        try:
            process = yield from _reading_code(subject, usages, progress)
        except GaveUp as failure:
            if failure.is_state or not (stated := _stated(subject)):
                raise
            process, progress.states = stated, len(stated.rows)
        model = yield from _in_slices(model_of(process, subject.shape))
        progress.is_checking = True
        yield from _in_slices(checking(model, subject, progress, thorough=not process.origins))
    except GaveUp as failure:
        return Reading(None, str(failure))
    except RecursionError:
        return Reading(None, "its state is nested too deeply to copy")
    except Exception as error:
        return Reading(None, str(GaveUp(f"it raised {type(error).__name__} when tried", error)))
    with suppress(Exception, GaveUp, Needed):  # a picture that fails costs only the picture
        if (reader := TextReader(subject, usages)).is_possible:
            texts = yield from _in_slices(reader.reading(process), reader.standing_in)
            return Reading(model, texts=texts)
    return Reading(model)


def _reading_code(subject: Subject, usages: dict[Name, Usage], progress: Progress) -> Job[Process]:
    while True:
        usages.update({name: Usage(usage.is_needed) for name, usage in usages.items()})
        reader = CodeReader(subject, usages, progress)
        try:
            return (yield from _in_slices(reader.reading(), reader.standing_in))
        except Needed:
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


def _stated(subject: Subject) -> Process | None:
    """The environment's own `P`, in the layout of Gymnasium's, if it has that and its starts."""
    env: Any = layers_of(subject.make_env())[-1]
    states, actions = subject.shape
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
    return Process(starts, list(range(states)), [None] * states, outcomes)

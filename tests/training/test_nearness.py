"""The compiled measures of a table, against their definitions in NumPy."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pytest import approx

from qtui.jit import Mode
from qtui.training.nearness import MEASURE, Reference

SHAPE = 4, 3
TABLES = arrays(np.float64, SHAPE, elements=st.sampled_from([0, 1, -2.5, np.inf, -np.inf, np.nan]))
MASKS = arrays(np.bool_, SHAPE)


@given(TABLES, TABLES, MASKS, MASKS, st.sampled_from([Mode.COMPILED, Mode.INTERPRETED]))
def test_the_measures_follow_their_definitions_even_after_overflow(q, before, allowed, best, mode):
    allowed[:, 1], q[:, 1] = True, np.nan_to_num(q[:, 1], neginf=0)
    states, values, visits = np.array([0, 2, 3]), np.arange(4.0), np.arange(12).reshape(SHAPE)
    arguments = Reference(states, values, best, np.zeros(4, np.uint32)), q, before, visits, allowed
    with np.errstate(all="ignore"):
        near = MEASURE.choose(mode, *arguments, 3)(*arguments, 3)
        moves = np.fmin(np.where(q != before, abs(q - before), 0), 1e99)
    policy = np.where(allowed, q, -np.inf).argmax(axis=1)
    gaps = np.fmin(abs(q[states, policy[states]] - values[states]), 1e99)
    assert arguments[0].policy.tolist() == policy.tolist()
    assert near.error == approx(np.sqrt(np.mean(gaps**2)))
    assert near.optimal == best[states, policy[states]].mean()
    assert near.mistakes == visits[states][~best[states]].sum()
    assert near.change == moves.max()

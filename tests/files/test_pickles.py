"""Pickles that would hang or crash Python's own reader."""

import pickle
from collections import Counter, OrderedDict, defaultdict

import numpy as np
import pytest

from qtui import QtuiError
from qtui.files import pickles
from qtui.files.pickles import read_pickle

DEEP = pickle.EMPTY_TUPLE + pickle.TUPLE1 * 200_000
SHARED = pickle.EMPTY_TUPLE + (pickle.BINPUT + b"\0" + pickle.BINGET + b"\0" + pickle.TUPLE2) * 38
HOLDERS = {
    "dict": b"}%bNs.",
    "dict, in a batch": b"}(%bNu.",
    "dict, all at once": b"(%bNd.",
    "defaultdict": b"ccollections\ndefaultdict\n)R%bNs.",
    "set": b"\x8f(%b\x90.",
    "frozenset": b"(%b\x91.",
    "old set": b"c__builtin__\nset\n]%ba\x85R.",
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_a_key_is_checked_before_it_is_hashed(holder, monkeypatch):
    monkeypatch.setattr(pickles, "_MOST_VALUES", 10_000)
    with pytest.raises(QtuiError, match="nested too deeply"):
        read_pickle(HOLDERS[holder] % DEEP)
    with pytest.raises(QtuiError, match="far more than a table"):
        read_pickle(HOLDERS[holder] % SHARED)


@pytest.mark.parametrize(
    ("keys", "message"), [([n * (2**61 - 1) for n in range(300)], "one hash"), ([9**9999], "long")]
)
def test_numbers_that_are_slow_as_keys_are_refused(keys, message):
    with pytest.raises(QtuiError, match=message):
        read_pickle(pickle.dumps(dict.fromkeys(keys)))


@pytest.mark.parametrize("protocol", range(6))
def test_real_dicts_come_back_as_they_were(protocol):
    rows = {((s, np.int64(-1)), frozenset({("k", s)})): (0.5, s) for s in range(1500)}
    kinds = [rows, defaultdict(list, rows), OrderedDict(rows), Counter("aab"), {1, 2}, {}]
    assert read_pickle(pickle.dumps(kinds, protocol)) == kinds


@pytest.mark.parametrize("protocol", [4, 5])
def test_a_table_with_swapped_axes_comes_back_as_it_was(protocol):
    table = np.moveaxis(np.arange(24.0).reshape(2, 3, 4), 0, -1)
    assert np.array_equal(read_pickle(pickle.dumps(table, protocol)), table)

"""Blackjack tables as students keep them: only the hands that can be played."""

import numpy as np
import pytest

from qtui import QtuiError, Settings, evaluate, solve

BLACKJACK = Settings(env="Blackjack-v1")


@pytest.fixture(scope="module")
def q():
    return np.nan_to_num(solve(BLACKJACK).q).reshape(32, 11, 2, 2)


def lines(q, key):
    hands = np.argwhere(BLACKJACK.world.playable.reshape(32, 11, 2))[::-1].tolist()
    return [f"{key.format(s, c, bool(a))},{q[s, c, a, 0]},{q[s, c, a, 1]}" for s, c, a in hands]


@pytest.mark.parametrize(
    ("header", "key"),
    [("player_sum,dealer_card,usable_ace", "{},{},{}"), ("state", '"({}, {}, {})"')],
)
def test_a_csv_needs_only_the_hands_that_are_played(q, tmp_path, header, key):
    path, rows = tmp_path / "q.csv", [f"{header},stick,hit", *lines(q, key)]
    path.write_text("\n".join(rows))
    assert evaluate(path, BLACKJACK, episodes=0).value_error == pytest.approx(0, abs=1e-9)
    path.write_text("\n".join(rows[:-1]))
    with pytest.raises(QtuiError, match="no row for"):
        evaluate(path, BLACKJACK, episodes=0)


def test_an_array_may_end_at_21(q):
    assert evaluate(q[:22], BLACKJACK, episodes=0).value_error == pytest.approx(0, abs=1e-9)
    for short in (q[:21], q[12:22, 1:]):
        with pytest.raises(QtuiError, match=r"usable ace, action\), that is \(32, 11, 2, 2\)"):
            evaluate(short, BLACKJACK, episodes=0)
    with pytest.raises(QtuiError, match=r"only 10 of the 32 places for sum.*order stick, hit"):
        evaluate(q[12:22, 1:], BLACKJACK, episodes=0)
    whole = np.zeros((32, 11, 2, 2))  # as docs/files.md advises
    whole[4:12, 1:, 0, 1], whole[12:22, 1:] = 1, q[12:22, 1:]
    assert evaluate(whole, BLACKJACK, episodes=0).costly_states == []

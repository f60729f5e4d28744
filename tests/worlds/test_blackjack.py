"""Blackjack's table, against known figures and against Gymnasium's own hands."""

from collections import Counter

import numpy as np
import pytest
from pytest import approx

import qtui
from qtui import Run, Settings
from qtui.analysis.table_view import TableView
from qtui.planning.planner import PLANNERS

RULES = ["", "sab=False", "sab=False natural=True"]
TOTAL, DEALER, ACE = np.indices((32, 11, 2))


def blackjack(rules="", **chosen):
    return Settings(env="Blackjack-v1", env_arg=rules, **chosen)


def state(total, dealer, ace):
    return int(np.ravel_multi_index((total, dealer, ace), TOTAL.shape))


def sticking_from(total):
    return np.eye(2)[(total > TOTAL).ravel().astype(int)]


@pytest.mark.parametrize(
    ("rules", "best", "from_20", "from_17"),
    [
        ("", -0.043113, -0.350111, -0.075852),
        ("natural=True", -0.043113, -0.350111, -0.075852),
        ("sab=False", -0.046556, -0.353554, -0.079295),
        ("sab=False natural=True", -0.025729, -0.332727, -0.058468),
    ],
)
def test_known_scores(rules, best, from_20, from_17):
    for total, expected in ((20, from_20), (17, from_17)):
        run = Run.from_table(blackjack(rules), sticking_from(total))
        assert run.score().exact and run.score().value == approx(expected, abs=5e-7)
    assert run.best() == approx(best, abs=5e-7)


@pytest.mark.parametrize("method", PLANNERS)
@pytest.mark.parametrize("rules", RULES)
def test_the_best_policy(rules, method):
    solution = qtui.solve(blackjack(rules), method)
    hard, soft = [17, 13, 13, 12, 12, 12, 17, 17, 17, 17], [19, *[18] * 7, 19, 19]
    sticks_from = np.array([[0, *hard], [0, *soft]]).T
    dealt = solution.world.playable
    assert dealt.sum() == 280
    assert np.array_equal(solution.policy[dealt], (sticks_from > TOTAL).ravel()[dealt])
    assert solution.score().value == approx(solution.best(), abs=1e-12)


@pytest.mark.parametrize("rules", RULES)
def test_real_hands_fall_as_the_table_says(rules):
    world, rng = blackjack(rules).world, np.random.default_rng(0)
    env, encode, model = world.make_env(), world.encoder, world.model
    env.reset(seed=0)
    seen, tries, deals = Counter(), Counter(), 4000
    for _ in range(deals):
        here, ended = encode(env.reset()[0]), False
        seen["deal", here] += 1
        while not ended:
            observation, reward, ended, _, _ = env.step(action := int(rng.integers(2)))
            tries[here, action] += 1
            seen[(here, action), (here := encode(observation), reward, ended)] += 1
    dealt = np.bincount(model.rows[model.starts], model.start_chances)
    expected = {("deal", row): deals * dealt[row] for row in model.start_rows}
    for move, times in tries.items():
        expected |= {(move, each[1:4]): times * each.chance for each in model.outcomes(*move)}
    assert seen.keys() <= expected.keys()
    # Pearson's statistic, over the outcomes that are frequent enough for it.
    misses = [(seen[key] - mean) ** 2 / mean for key, mean in expected.items() if mean >= 5]
    assert sum(misses) < len(misses) + 3 * np.sqrt(2 * len(misses))


def test_only_the_hands_played_wrongly_are_marked():
    solution, wrong = qtui.solve(blackjack()), state(17, 9, 1)
    q = solution.q
    q[wrong] = q[wrong, ::-1]
    view = TableView.of_run(Run.from_table(blackjack(), q), optimal=solution.q)
    assert np.flatnonzero(view.costly(np.arange(len(q)))).tolist() == [wrong]


def test_hands_have_names():
    names = map(blackjack().world.state_name, (state(17, 9, 1), state(12, 1, 0)))
    assert [*names] == ["soft 17 v 9", "hard 12 v A"]

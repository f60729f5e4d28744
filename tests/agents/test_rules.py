"""Each update rule, on numbers that can be checked by hand."""

import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx

from qtui import Run, Settings
from qtui.agents import METHODS
from qtui.agents.choice import DRAWN, EXPLORED, GREEDY, TIED
from qtui.agents.counts import chances_seen, room
from qtui.agents.priority import empty_queue
from qtui.analysis.explain import explain_update
from qtui.jit import Mode
from qtui.training.schedule import describe_epsilon

LEFT, DOWN, RIGHT, UP = range(4)
PLAIN = {"slippery": False, "initial_q": 0, "alpha": 0.5, "gamma": 0.9, "epsilon": 0}


def lake(rows, agent="q-learning", **settings):
    return Run(Settings(map=rows, agent=agent, **PLAIN | settings), mode=Mode.INTERPRETED)


def walk(run, *actions):
    for action in actions:
        run.step(action)
    return run


def choices(run, times=4000):
    """The share of each action in state 0, and the reasons given."""
    made = [run.player.agent.act(0, run.rates, run.player.rng) for _ in range(times)]
    actions, reasons = zip(*made, strict=True)
    return np.bincount(actions, minlength=4) / times, set(reasons)


def outcomes_seen(run, episodes):
    """Let it play, and count (state, action, next state, ended, reward) independently."""
    seen = Counter()
    while run.episodes < episodes:
        step = run.step().step
        seen[step.state, step.action, step.next_state, step.ended, step.reward] += 1
    return seen


class TestQLearning:
    def test_value_flows_back_one_step_an_episode(self):
        run = walk(lake("SFG/"), RIGHT, RIGHT)
        assert run.q[:2, RIGHT].tolist() == [0, 0.5]
        walk(run, RIGHT, RIGHT)
        assert run.q[:2, RIGHT] == approx([0.225, 0.75])
        assert np.count_nonzero(run.q) == 2

    def test_the_update_reports_its_numbers(self):
        update = walk(lake("SFG/"), RIGHT, RIGHT).step(RIGHT).update
        assert update == approx((True, 0, 0.5, 0.5, 0.225))

    def test_the_last_step_can_go_unlearned(self):
        assert not walk(lake("SG/", learn_last_step=False), RIGHT).q.any()

    def test_a_random_start_lies_in_its_range(self):
        q = lake("8x8", initial_q=2, initial_spread=1).q
        assert 2 <= q.min() < 2.05 and 2.95 < q.max() < 3


BOOTSTRAPPING = ["q-learning", "sarsa", "expected-sarsa", "q-lambda", "dyna-q", "transition"]


@pytest.mark.parametrize("agent", [*BOOTSTRAPPING, "monte-carlo"])
class TestEndings:
    def test_a_time_out_has_a_future(self, agent):
        run = lake("SFFG/", agent, max_steps=1, alpha=1)
        run.q[1, UP] = 0.5
        assert walk(run, RIGHT).q[0, RIGHT] == approx(0.45)
        assert run.episodes == 1

    def test_an_ending_has_none(self, agent):
        assert walk(lake("SG/", agent, initial_q=5, alpha=1), RIGHT).q[0, RIGHT] == 1


def test_sarsa_learns_from_the_action_that_it_then_takes():
    taken = set()
    for seed in range(20):
        run = lake("SFFG/", "sarsa", epsilon=1, seed=seed)
        run.q[1] = values = [1, 2, 3, 4]
        learned = walk(run, RIGHT).q[0, RIGHT]
        action = run.step().step.action
        assert learned == approx(0.5 * 0.9 * values[action])
        taken.add(action)
    assert len(taken) == 4


@pytest.mark.parametrize(
    ("exploring", "future"),
    [
        ({"epsilon": 0.2}, 0.8 * 4 + 0.2 * 1),
        ({"exploration": "softmax", "temperature": 4 / math.log(3)}, 4 * 3 / 6),
    ],
)
def test_expected_sarsa_averages_over_its_policy(exploring, future):
    run = lake("SFFG/", "expected-sarsa", **exploring)
    run.q[1] = [0, 0, 0, 4]
    assert walk(run, RIGHT).q[0, RIGHT] == approx(0.5 * 0.9 * future)


def test_double_q_lets_one_table_choose_and_the_other_judge():
    results = set()
    for seed in range(10):
        run = lake("SFFG/", "double-q", seed=seed)
        pair = run.player.agent.pair
        pair[:, 1] = [[8, 2, 0, 0], [4, 6, 0, 0]]
        walk(run, RIGHT)
        results.add(tuple(pair[:, 0, RIGHT]))
        assert run.q[0, RIGHT] == pair[:, 0, RIGHT].mean()
    assert results == {(0.5 * 0.9 * 4, 0), (0, 0.5 * 0.9 * 2)}


class TestQLambda:
    def test_an_error_fades_by_gamma_lambda_a_step(self):
        run = walk(lake("SFFG/", "q-lambda", trace_decay=0.5), RIGHT, RIGHT, RIGHT)
        assert run.q[:3, RIGHT] == approx([0.5 * 0.45**2, 0.5 * 0.45, 0.5])

    def test_an_exploring_step_cuts_the_trace(self):
        run = lake("SFFG/", "q-lambda", trace_decay=0.5)
        run.q[1, UP] = 0.2
        walk(run, RIGHT, RIGHT, RIGHT)
        assert run.q[:3, RIGHT] == approx([0.5 * 0.9 * 0.2, 0.5 * 0.45, 0.5])

    def test_a_repeat_replaces_its_trace(self):
        run = walk(lake("SG/", "q-lambda", trace_decay=0.5), UP, UP, RIGHT)
        assert run.q[0, UP] == approx(0.5 * 0.45)

    def test_lambda_0_is_q_learning(self):
        icy = {"slippery": True, "initial_q": 1, "epsilon": 0.3}
        traced, plain = lake("4x4", "q-lambda", trace_decay=0, **icy), lake("4x4", **icy)
        assert outcomes_seen(traced, 30) == outcomes_seen(plain, 30)
        assert np.array_equal(traced.q, plain.q)


class TestMonteCarlo:
    def test_it_waits_for_the_end_and_counts_first_visits(self):
        run = walk(lake("SFG/", "monte-carlo"), RIGHT, LEFT, RIGHT)
        assert not run.q.any()
        walk(run, RIGHT)
        assert [run.q[0, RIGHT], run.q[1, LEFT], run.q[1, RIGHT]] == approx([0.729, 0.81, 1])

    @pytest.mark.parametrize(("alpha_min", "value"), [(0, (0.9 + 0.81) / 2), (1, 0.81)])
    def test_returns_are_averaged(self, alpha_min, value):
        run = walk(lake("SFG/", "monte-carlo", alpha_min=alpha_min), RIGHT, RIGHT, RIGHT, UP, RIGHT)
        assert run.q[0, RIGHT] == approx(value)


class TestDynaQ:
    def test_each_planning_step_is_one_more_update(self):
        assert walk(lake("SG/", "dyna-q", planning_steps=2), RIGHT).q[0, RIGHT] == 0.875

    def test_planning_carries_a_reward_back(self):
        run = walk(lake("SFFG/", "dyna-q", planning_steps=300), RIGHT, RIGHT, RIGHT)
        assert run.q[:3, RIGHT] == approx([0.81, 0.9, 1])

    def test_outcomes_are_imagined_as_often_as_they_happened(self):
        run = walk(lake("SG/", "dyna-q", slippery=True, planning_steps=0), *[RIGHT] * 60)
        agent = run.player.agent
        arrivals = [agent.imagine(run.player.rng).next_state for _ in range(3000)]
        assert np.mean(arrivals) == approx(chances_seen(agent.counts, 0, RIGHT)[1], abs=0.03)


class TestTransition:
    def test_the_future_is_the_mean_over_outcomes_seen(self):
        run = lake("SFG/FFF", "transition", slippery=True, max_steps=1, alpha=1)
        worth = {0: 10, 1: 20, 3: 40}
        run.q[list(worth), LEFT] = list(worth.values())
        run.change(gamma=0.1)
        reached = [run.step(RIGHT).step.next_state for _ in range(10)]
        assert set(reached) == set(worth)
        assert run.q[0, RIGHT] == approx(0.1 * np.mean([worth[state] for state in reached]))

    def test_prefill_counts_and_does_not_learn(self):
        run = lake("4x4", "transition", slippery=True, prefill=300).train(0)
        counts = run.player.agent.counts
        assert counts.tries.sum() == run.warm_up_steps > 300
        assert (run.episodes, run.q.any()) == (0, False)
        assert chances_seen(counts, 0, LEFT) == approx({0: 2 / 3, 4: 1 / 3}, abs=0.1)

    def test_a_normalized_row_sums_to_1(self):
        run = walk(lake("SG/", "transition", initial_q=0.5, normalize_rows=True), RIGHT)
        assert run.q[0] == approx(np.array([0.5, 0.5, 0.75, 0.5]) / 2.25)

    def test_a_row_of_zeros_is_left_alone(self):
        assert not walk(lake("SFG/", "transition", normalize_rows=True), RIGHT).q.any()

    def test_counts_grow_as_they_fill(self):
        settings = Settings(agent="transition", map="random:100", ice=1, epsilon_decay=0)
        run = Run(settings)
        first_room = room(run.player.agent.counts)
        while run.steps < 300_000:
            run.advance()
        counts = run.player.agent.counts
        assert counts.newest[0] > first_room
        assert np.array_equal(counts.tries, run.visits)
        assert counts.entries.times.sum() == run.steps


class TestProbabilistic:
    def test_steps_share_the_reward_at_the_end(self):
        run = walk(lake("SFG/", "probabilistic", alpha=0.8), RIGHT)
        assert (run.q == 0.25).all()
        walk(run, RIGHT)
        assert run.q[:2] == approx(np.array([[0.25, 0.25, 0.65, 0.25]] * 2) / 1.4)

    def test_an_unlikely_action_weighs_more(self):
        run = lake("SFG/", "probabilistic", alpha=1, cooperation=0.5)
        run.q[:2] = [[1, 0, 0, 0], [0.5, 0, 0.5, 0]]  # weights 2 and 1
        walk(run, RIGHT, RIGHT)
        assert run.q[:2] == approx(np.array([[3 / 5, 0, 2 / 5, 0], [3 / 8, 0, 5 / 8, 0]]))

    def test_a_repeated_step_gains_once(self):
        run = walk(lake("SG/", "probabilistic", alpha=0.75), UP, UP, RIGHT)
        assert run.q[0] == approx(np.array([1, 1, 2, 2]) / 6)

    @pytest.mark.parametrize(
        ("row", "after"), [([0.25] * 4, [0, 1 / 3, 1 / 3, 1 / 3]), ([1, 0, 0, 0], [0.25] * 4)]
    )
    def test_losses_are_clipped(self, row, after):
        run = lake("HSG/", "probabilistic", hole_penalty=10)
        run.q[1] = row
        assert walk(run, LEFT).q[1] == approx(after)

    def test_actions_are_drawn_from_the_row(self):
        run = lake("SG/", "probabilistic")
        run.q[0] = [0.1, 0, 0.6, 0.3]
        assert choices(run) == (approx(run.q[0], abs=0.03), {DRAWN})


def hand_back_recursively(q, seen, target, amount, gamma):
    if abs(amount) < 1e-9:
        return
    ways_in = {(s, a): n for (s, a, to), n in seen.items() if to == target}
    onward = Counter()
    for (state, action), times in ways_in.items():
        gain = amount * times / sum(ways_in.values())
        q[state, action] += gain
        onward[state] += gamma * gain
    for state in onward.keys() - {target}:
        hand_back_recursively(q, seen, state, onward[state], gamma)


class TestPropagation:
    def test_a_reward_reaches_the_start_at_once(self):
        run = walk(lake("SFFG/", "propagation"), RIGHT, RIGHT, RIGHT)
        assert run.q[:3, RIGHT] == approx([0.405, 0.45, 0.5])

    def test_a_step_that_stays_takes_its_share_and_hands_none_on(self):
        run = walk(lake("SFG/", "propagation"), RIGHT, UP, RIGHT)
        assert [run.q[0, RIGHT], run.q[1, UP], run.q[1, RIGHT]] == approx([0.225, 0.225, 0.5])

    @pytest.mark.parametrize("seed", range(3))
    def test_levels_sum_to_what_the_recursion_does(self, seed):
        run = lake("SFF/FHG", "propagation", slippery=True, epsilon=1, gamma=0.7, seed=seed)
        expected, seen, rewards = np.zeros_like(run.q), Counter(), 0
        while rewards < 3:
            step = run.step().step
            seen[step.state, step.action, step.next_state] += 1
            hand_back_recursively(expected, seen, step.next_state, 0.5 * step.earned, 0.7)
            rewards += step.earned
        assert run.q == approx(expected, abs=1e-5)

    def test_a_cycle_at_gamma_1_stops_at_the_cap(self):
        run = walk(lake("SFG/", "propagation", gamma=1, levels=7), RIGHT, LEFT, RIGHT, RIGHT)
        assert run.q.sum() == approx(7 * 0.5)


def solve_counts(seen, shape, gamma):
    """Value iteration on the counted model."""
    q, tries = np.zeros(shape), np.zeros(shape)
    for (state, action, *_), times in seen.items():
        tries[state, action] += times
    for _ in range(150):
        values, q = q.max(axis=1), np.zeros(shape)
        for (state, action, to, ended, reward), times in seen.items():
            target = reward + gamma * values[to] * (not ended)
            q[state, action] += times / tries[state, action] * target
    return q


class TestSweeping:
    def test_a_reward_reaches_the_start_at_once(self):
        run = walk(lake("SFFG/", "sweeping"), RIGHT, RIGHT, RIGHT)
        assert run.q[:3, RIGHT] == approx([0.81, 0.9, 1])
        assert np.count_nonzero(run.q) == 3

    def test_backups_bound_the_work_of_a_step(self):
        run = walk(lake("SFFG/", "sweeping", backups=1), RIGHT, RIGHT, RIGHT)
        assert run.q[:3, RIGHT] == approx([0, 0.9, 1])
        assert walk(run, UP).q[0, RIGHT] == approx(0.81)

    def test_hope_fades_with_tries(self):
        run = walk(lake("HSG/", "sweeping", optimism=2), LEFT, LEFT, LEFT)
        assert run.player.agent.optimistic.q[1] == approx([2 / (3 + 2), 1, 1, 1])

    def test_it_hopes_for_a_reward_that_recurs_to_go_on(self):
        run = Run(Settings(env="CartPole", agent="sweeping", gamma=0.9), mode=Mode.INTERPRETED)
        assert walk(run, 0).player.agent.optimistic.q.max() == approx(10)

    def test_the_table_solves_the_counted_model_also_after_gamma_changes(self):
        run = lake("SFF/FHG", "sweeping", slippery=True, backups=200)
        seen = outcomes_seen(run, 10)
        assert run.q == approx(solve_counts(seen, run.q.shape, 0.9), abs=1e-3)
        run.change(gamma=0.5)
        seen += outcomes_seen(run, 11)
        assert run.q == approx(solve_counts(seen, run.q.shape, 0.5), abs=1e-3)
        assert run.q.any()

    def test_it_knows_nothing_of_where_it_has_not_been(self):
        near, far = (walk(lake(rows, "sweeping"), RIGHT, UP) for rows in ("SFGH/", "SFHG/"))
        assert np.array_equal(near.player.agent.optimistic.q, far.player.agent.optimistic.q)
        assert np.array_equal(near.q, far.q)

    @given(st.lists(st.none() | st.tuples(st.integers(0, 9), st.integers(1, 50)), max_size=60))
    def test_the_queue_gives_the_most_urgent_first(self, moves):
        queue, urgencies = empty_queue(10), {}
        for move in [*moves, *[None] * 10]:
            if move:
                queue.push(*move)
                urgencies[move[0]] = max(move[1], urgencies.get(move[0], 0))
            elif urgencies:
                assert max(urgencies.values()) == urgencies.pop(queue.take())
            assert queue.is_sound((10, 1))
        assert queue.length[0] == 0


class TestChoosing:
    def test_ties_are_broken_at_random(self):
        run = lake("SG/")
        run.q[0] = [0, 1, 0, 1]
        assert choices(run) == (approx([0, 0.5, 0, 0.5], abs=0.03), {TIED})
        run.change(ties="first")
        assert choices(run) == (approx([0, 1, 0, 0]), {GREEDY})

    def test_epsilon_greedy_on_negative_values(self):
        run = lake("SG/", epsilon=0.4)
        run.q[0] = [-1, -2, -3, -4]
        assert choices(run) == (approx([0.7, 0.1, 0.1, 0.1], abs=0.03), {GREEDY, EXPLORED})

    @pytest.mark.parametrize("offset", [0, 1e6, -1e6])
    def test_softmax_draws_by_value_at_any_height(self, offset):
        run = lake("SG/", exploration="softmax", temperature=0.5)
        run.q[0] = offset + 0.5 * np.log([1, 2, 3, 4])
        assert choices(run) == (approx([0.1, 0.2, 0.3, 0.4], abs=0.03), {DRAWN})


class TestSchedules:
    @staticmethod
    def epsilons(**settings):
        run = lake("SG/", **{"epsilon": 1, "epsilon_min": 0.2} | settings)
        return walk(run, *[RIGHT] * 4).recent()[:, 2]

    @pytest.mark.parametrize(
        ("schedule", "decay", "expected"),
        [
            ("exp", math.log(2), [1, 0.6, 0.4, 0.3]),
            ("multiply", 0.5, [1, 0.5, 0.25, 0.2]),
            ("linear", 0.3, [1, 0.7, 0.4, 0.2]),
        ],
    )
    def test_each_formula_and_its_hold(self, schedule, decay, expected):
        chosen = {"epsilon_schedule": schedule, "epsilon_decay": decay}
        assert self.epsilons(**chosen) == approx(expected)
        assert self.epsilons(**chosen, epsilon_hold=2) == approx([1, 1, *expected[:2]])
        assert not self.epsilons(**chosen, epsilon=0).any()

    def test_no_worse_waits_out_a_worse_episode(self):
        linear = {"epsilon_schedule": "linear", "epsilon_decay": 0.1}
        run = lake("HSG/", epsilon=1, epsilon_refresh="no-worse", **linear)
        assert walk(run, RIGHT, LEFT, LEFT, LEFT).recent()[:, 2] == approx([1, 0.9, 0.9, 0.7])

    def test_a_decay_meant_for_another_schedule_is_pointed_out(self):
        run = lake("SG/", epsilon=1, epsilon_schedule="multiply", epsilon_decay=0.005)
        assert "at its floor after one episode" in describe_epsilon(run.player.schedule, 1000)

    def test_alpha_decays_by_episode(self):
        run = lake("SG/", alpha_decay=math.log(2))
        assert [run.step(RIGHT).update.alpha for _ in range(3)] == approx([0.5, 0.25, 0.125])


class TestShaping:
    def test_it_changes_what_is_learned_and_not_what_is_logged(self):
        run = walk(lake("HSG/", alpha=1, step_cost=0.1, hole_penalty=2), LEFT, RIGHT)
        assert run.q[1, [LEFT, RIGHT]] == approx([-2.1, 0.9])
        assert run.recent()[:, 0].tolist() == [0, 1]
        assert run.score().value == 1

    def test_propagation_ignores_it(self):
        run = walk(lake("HSG/", "propagation", step_cost=0.1, hole_penalty=2), LEFT, RIGHT)
        assert run.q[1].tolist() == [0, 0, 0.5, 0]


@pytest.mark.parametrize("method", METHODS.values(), ids=METHODS)
def test_an_explanation_fits_one_line(method):
    values = dict.fromkeys(["old", "future", "new", "weighted", "tries", "target"], "-12.35")
    rates = {"alpha": "0.03", "gamma": "0.99", "reward": "-100"}
    line = method.explains.format(cell="Q(499,↑)", others="12 other cells", **values, **rates)
    assert len(line) <= 78 and len(method.waits) <= 78


class TestNStepSarsa:
    def test_an_update_waits_for_n_rewards_and_the_end_brings_the_rest(self):
        run = walk(lake("SFFFG/", "n-step-sarsa", n_steps=2, step_cost=1), RIGHT)
        assert not run.q.any()
        assert walk(run, RIGHT).q[:4, RIGHT] == approx([0.5 * -1.9, 0, 0, 0])
        assert explain_update(run, 0) == "Q(0,→) = 0 + 0.5 × (return -1.9 − 0) = -0.95"
        assert walk(run, RIGHT, RIGHT).q[:4, RIGHT] == approx([-0.95, -0.95, -0.5, 0])

    @pytest.mark.parametrize(
        "same",
        [{"agent": "n-step-sarsa", "n_steps": 1}, {"agent": "sarsa-lambda", "trace_decay": 0}],
    )
    def test_looking_one_step_back_is_sarsa(self, same):
        runs = [Run(Settings(**choices)).train(100) for choices in (same, {"agent": "sarsa"})]
        assert np.array_equal(runs[0].q, runs[1].q)


def test_sarsa_lambda_passes_an_error_back_through_exploring_steps_too():
    run = lake("SFFG/", "sarsa-lambda", trace_decay=0.5)
    run.q[1, LEFT] = 1e-12
    assert walk(run, RIGHT, RIGHT, RIGHT).q[:3, RIGHT] == approx([0.5 * 0.45**2, 0.5 * 0.45, 0.5])


def test_every_visit_monte_carlo_moves_a_pair_once_for_each_visit():
    run = walk(lake("SFG/", "every-visit-mc", gamma=1), RIGHT, LEFT, RIGHT, RIGHT)
    assert (run.q[0, RIGHT], run.q[1, LEFT], run.q[1, RIGHT]) == (0.75, 0.5, 0.5)


def test_exploring_starts_try_every_pair_alike_and_leave_the_score_alone():
    run = lake("SFH/FFG", exploring_starts=True, max_steps=1, alpha=0).train(3200)
    assert run.visits[[0, 1, 3, 4]] == approx(np.full((4, 4), 200), abs=50)
    assert not run.visits[[2, 5]].any() and run.best() == 0


def test_with_one_action_gymnasium_still_gives_the_released_versions_run():
    rates = {"alpha": 0.1, "alpha_decay": 0, "gamma": 0.9, "epsilon": 0.5, "epsilon_decay": 0}
    world = {"env": "tests.envs:Drift-v0", "engine": "gymnasium"}
    settings = Settings(agent="double-q", initial_q=0, **world, **rates)
    assert Run(settings, mode=Mode.INTERPRETED).train(20).q.sum() == approx(0.9191995560304661)

"""The dashboard's commands, without a screen."""

import math

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qtui import QtuiError, Run, Settings
from qtui.files import autosave
from qtui.files.autosave import autosaves
from qtui.lab import commands, rewind
from qtui.lab.activity import Order
from qtui.lab.session import Session
from qtui.lab.snapshot import take_snapshot
from qtui.training import convergence
from qtui.training.checkpoint import checkpoint_of

STEP, EPISODE = Order(), Order(episodes=1)


def session_of(**choices):
    return Session(Run(Settings(**choices)), speed=math.inf)


def settle(session):
    while not session.idle_seconds():
        session.work()
    return session


def do(session, *orders):
    for order in orders:
        session.order(order)
        settle(session)


def fingerprint(run):
    state = checkpoint_of(run)
    return (
        state.at,
        state.generator,
        {name: array.tobytes() for name, array in state.arrays.items()},
    )


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=25)
@given(
    st.lists(
        st.sampled_from([STEP, EPISODE, Order(100), "undo", "demo", "plan", "look"]), max_size=12
    )
)
def test_no_way_of_getting_there_changes_the_table(commands):
    session = session_of(episodes=1300)
    for command in commands:
        if isinstance(command, Order):
            session.order(command)
        else:
            {
                "undo": session.take_back,
                "demo": session.demonstrate,
                "plan": session.next_planner,
                "look": lambda: take_snapshot(session),
            }[command]()
        session.work()
    session.plan(None)
    session.toggle()
    straight = Run().train(1300)
    assert fingerprint(settle(session).run) == fingerprint(straight)
    assert session.run.curve.values == straight.curve.values


def test_a_run_pauses_when_done_and_can_go_on():
    session = session_of(episodes=40)
    for expected in (40, 80):
        session.toggle()
        assert (settle(session).run.episodes, session.running) == (expected, False)


@pytest.mark.parametrize(
    "choices", [{}, {"agent": "sweeping"}, {"env": "CartPole-v1"}, {"env": "Blackjack-v1"}], ids=str
)
def test_sixty_steps_and_episodes_can_be_taken_back_and_done_again(choices):
    session, seen = session_of(**choices), []
    orders = [STEP, STEP, EPISODE, Order(steer=1)] * 15
    for order in orders:
        seen.append(fingerprint(session.run))
        session.order(order)
        session.catch_up(math.inf)
    end = fingerprint(session.run)
    for expected in seen[:0:-1]:
        session.take_back()
        assert fingerprint(session.run) == expected
    for order in orders[1:]:
        session.order(order)
        session.catch_up(math.inf)
    assert fingerprint(session.run) == end


def test_after_a_long_run_each_undo_is_one_episode(monkeypatch):
    monkeypatch.setattr(rewind, "_WAYPOINT_SECONDS", 0)
    session = session_of(episodes=30_000)
    session.toggle()
    settle(session)
    for _ in range(70):
        session.take_back()
    assert fingerprint(session.run) == fingerprint(Run().train(29_930))


def test_rewinding_keeps_a_changed_setting_and_the_old_future_as_a_ghost():
    session = session_of()
    do(session, Order(100))
    commands.change(session, {"alpha": 0.5})
    session.take_back()
    session.take_back()
    do(session, Order(100))
    expected = Run().train(98)
    expected.change(alpha=0.5)
    assert np.array_equal(session.run.q, expected.train(198).q)
    assert [ghost.curves["reward"].xs[-1] for ghost in session.ghosts] == [100]


def test_fifty_marks_on_a_large_lake_stay_within_the_bound():
    session = session_of(map="random:200:1", ice=0.95, agent="sweeping")
    for _ in range(55):
        session.order(EPISODE)
        while session.learning.orders:
            session.learning.carry_out_order()
    assert session.learning.rewind.megabytes < rewind.MOST_MEGABYTES / 4
    for _ in range(55):
        session.take_back()
    assert session.run.steps == 0


def test_a_new_epsilon_holds_from_now_and_decays_from_there():
    session = session_of()
    do(session, Order(1000))
    commands.change(session, {"epsilon": 0.5})
    assert session.run.rates.epsilon == 0.5
    do(session, Order(100))
    assert session.run.rates.epsilon == pytest.approx(0.01 + 0.49 / math.e)


def test_a_new_world_autosaves_the_old_run_and_takes_its_own_defaults():
    session = session_of(max_steps=20, gamma=0.9)
    do(session, Order(100))
    commands.change(session, {"env": "Taxi-v4"})
    assert (session.run.settings.max_steps, session.run.settings.gamma, session.run.steps) == (
        200,
        0.9,
        0,
    )
    assert next(autosaves())[1].position.episode == 100
    assert session.ghosts[0].label == "FrozenLake 4x4, slippery"


def test_a_run_is_autosaved_as_it_goes(monkeypatch):
    monkeypatch.setattr(autosave, "PERIOD_SECONDS", 0)
    do(session_of(), EPISODE)
    assert next(autosaves())[1].position.episode == 1


def test_a_run_that_cannot_be_autosaved_is_let_go_only_when_asked_twice(state_folder):
    state_folder.write_text("a file where the folder should be")
    session = session_of()
    do(session, EPISODE)
    with pytest.raises(QtuiError, match="Press w"):
        commands.restart(session)
    assert session.run.episodes == 1
    commands.restart(session)
    assert session.run.episodes == 0


def test_a_kept_table_follows_its_tiles_to_a_wider_lake():
    session = session_of()
    do(session, Order(100))
    old = session.run.q.copy()
    commands.move_to_map(session, ("SFFFF", "FHFHF", "FFFHF", "HFFGF"), keep_table=True)
    assert np.array_equal(session.run.q.reshape(4, 5, 4)[:, :4], old.reshape(4, 4, 4))
    assert take_snapshot(session).scene.table.known[[0, 4]].tolist() == [True, False]


def test_the_same_epsilon_entered_again_starts_afresh_but_softmax_and_back_does_not():
    session = session_of(epsilon=0.5)
    do(session, Order(1000))
    for exploration in ("softmax", "epsilon-greedy"):
        commands.change(session, {"exploration": exploration})
    assert session.run.rates.epsilon < 0.02
    commands.change(session, {"epsilon": 0.5})
    assert session.run.rates.epsilon == 0.5


def test_a_new_alpha_decay_goes_on_from_the_present_alpha():
    run = Run(Settings(alpha=0.5, alpha_decay=0.001)).train(1000)
    run.change(alpha_decay=0.01)
    assert run.train(1100).rates.alpha == pytest.approx(0.5 / math.e**2)


def test_shaping_starts_a_new_run_for_an_agent_that_remembers_rewards():
    session = session_of(agent="sweeping")
    do(session, EPISODE)
    commands.change(session, {"hole_penalty": 1})
    assert session.run.steps == 0


@pytest.mark.parametrize("agent", ["monte-carlo", "double-q", "sweeping"])
def test_training_goes_on_from_an_imported_table(agent):
    run = Run.from_table(Settings(agent=agent, epsilon=0.05), Run().train().q)
    assert run.train(20).score().value > 0.7


def test_an_edited_lake_is_autosaved_before_any_step():
    commands.move_to_map(session := session_of(), ("SF", "HG"), keep_table=False)
    session.put_away()
    assert next(autosaves())[1].rows == ["SF", "HG"]


def test_the_curve_ends_at_the_score_on_show():
    session = session_of(env="tests.envs:Box-v0")
    do(session, Order(137))
    take_snapshot(session)
    snapshot = take_snapshot(settle(session))
    curve = snapshot.scene.curves["score"]
    assert (curve.xs[-1], curve.ys[-1]) == (137, snapshot.score.value)
    assert curve.xs[:3].tolist() == [0, 1, 2]


def test_samples_close_up_after_a_jump():
    curve = Run().curve
    curve.episodes, curve.values = [0, 2500, 3000], [0, 0.7, 0.7]
    calm, curve.values[-1] = curve.next_after(3000), 0.2
    assert (calm, curve.next_after(3000)) == (3200, 3050)


@pytest.mark.parametrize("room", [2**26, 3 * 1024 * 4 * 8])
def test_a_large_world_learns_while_it_is_solved_and_its_curves_are_the_same(room, monkeypatch):
    monkeypatch.setattr(convergence, "_MOST_KEPT", room)
    choices = {"map": "random:32:5", "ice": 0.95, "gamma": 0.97 + room / 2**33}
    session = session_of(**choices)
    session.learning.orders.append(Order(episodes=2))
    while session.learning.orders:  # with no turn for the planner
        session.learning.carry_out_order()
    assert session.run.episodes == 2 and not session.run.convergence.is_ready
    session.take_back()
    do(session, Order(episodes=29))
    alone = Run(Settings(**choices)).train(30)
    np.testing.assert_array_equal(session.run.convergence.samples, alone.convergence.samples)
    assert not np.isnan([sample.error for sample in alone.convergence.samples]).any()

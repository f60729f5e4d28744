"""Planning in the dashboard: each backup with its numbers, and a plan that follows the form."""

import pytest
from pytest import approx

import qtui
from qtui import Settings
from qtui.analysis.backup import explain_backup, terms_of
from qtui.files.autosave import autosaves
from qtui.lab import commands
from qtui.lab.snapshot import take_snapshot
from qtui.planning.planner import PLANNERS, VALUE_ITERATION
from qtui.ui.fields import nudged
from qtui.worlds.grid import STEP_REWARD
from tests.lab.test_session import EPISODE, STEP, do, session_of, settle

BOOK = {"env": "grid", "noise": 0.2, "exits": "action", "gamma": 0.9}


def test_a_backup_can_be_checked_by_hand():
    (session := session_of(**BOOK)).plan(VALUE_ITERATION)
    do(session, *[STEP] * 4)
    session.take_back()
    line = explain_backup(session.run.world, take_snapshot(session).scene.last_sweep, 2)
    assert line == "V(2) = max: → .8×(0+.9×1) + .1×(0+.9×0) + .1×(0+.9×.72) = .7848"


@pytest.mark.parametrize("method", PLANNERS)
@pytest.mark.parametrize(
    "choices", [BOOK | {"step_cost": 0.3}, {"env": "Blackjack-v1"}, {"env": "CarRental"}]
)
def test_every_backup_fits_and_gives_the_value_on_show(choices, method):
    (session := session_of(**choices)).plan(method)
    for _ in range(3):
        session.planning.advance(1)
    scene, world = session.planning.scene(None), session.run.world
    sweep, states = scene.last_sweep, world.playable.nonzero()[0]
    for state in states[:: 1 + len(states) // 30]:
        assert len(explain_backup(world, sweep, state)) <= 78
        value = sum(p * (r + sweep.gamma * (v or 0)) for p, r, v in terms_of(sweep, state))
        assert value == approx(scene.table.values[state])


@pytest.mark.parametrize("method", PLANNERS)
def test_a_plan_follows_the_form(method):
    do(session := session_of(**BOOK), EPISODE)
    session.plan(method)
    do(session, *[STEP] * 3)
    for change in {"noise": 0.1}, {"gamma": 0.8}, {"step_reward": -1}:
        commands.change(session, change)
        assert settle(session).planning.planner.sweeps == 3
    session.toggle()
    while session.running:
        session.work()
    commands.change(session, {"step_reward": -2})
    solution = settle(session).planning.solution
    assert solution.converged and solution.values == approx(qtui.solve(session.run.settings).values)
    assert len([*autosaves()]) == 1


@pytest.mark.usefixtures("uncompiled_loop")
def test_explanations_use_the_names_of_a_process():
    do(session := session_of(env="RacingCar", gamma=0.9), STEP, STEP, STEP)
    move, update = take_snapshot(session).scene.explanation
    assert move.endswith("ended at Overheated") and update.startswith("Q(Warm; fast) = ")
    session.plan(VALUE_ITERATION)
    do(session, STEP, STEP)
    snapshot = take_snapshot(settle(session))
    line = explain_backup(session.run.world, snapshot.scene.last_sweep, 0)
    assert line == "V(Cool) = max (fast): .5×(2+.9×2) + .5×(2+.9×1) = 3.35"
    assert snapshot.start_value == approx(3.35)
    assert snapshot.scene.explanation[0].endswith("0 actions changed")


def test_nudging_the_step_reward_meets_all_nine_policies():
    settings, policies = Settings(env="grid", noise=0.2, gamma=1, step_reward=-2), []
    while settings[STEP_REWARD] < 0:
        policies.append(qtui.solve(settings).policy.tobytes())
        settings = settings.replace(step_reward=nudged(STEP_REWARD, settings, 1))
    assert len(set(policies)) == 9 and len(policies) < 15

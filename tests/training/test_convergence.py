"""The curves of convergence: their numbers, and that nothing on the way disturbs them."""

import numpy as np
import pytest

import qtui as library
from qtui import Run, Settings
from qtui.lab.rewind import Rewind


def curves(run):
    return {name: np.array(curve).tolist() for name, curve in run.convergence_curves().items()}


def test_numbers_that_can_be_checked_by_hand():
    """The optimal values of SFG are 0.9 and 1."""
    run = Run(Settings(map="SFG", slippery=False, alpha=0.5, alpha_decay=0, gamma=0.9, initial_q=0))
    for _ in range(4):
        run.step(2)
    found = curves(run)
    squares = [0.9**2 + 1, 0.9**2 + 0.5**2, 0.675**2 + 0.25**2]
    assert found["error"][1] == pytest.approx(np.sqrt(np.array(squares) / 2))
    assert found["change"] == [[1, 2], [0.5, 0.25]]
    assert found["optimal"] == [[0, 1, 2], [0, 0.5, 1]]


def test_the_change_is_that_of_one_episode():
    run = Run().train(1000)
    episodes, changes = run.convergence_curves()["change"]
    again = Run().train(episodes[-1] - 1)
    before = again.q.copy()
    assert changes[-1] == np.abs(again.train(episodes[-1]).q - before).max() > 0


@pytest.mark.parametrize("episodes", [0, 7, 499])
def test_saving_in_mid_episode_changes_nothing(tmp_path, episodes):
    run = Run(Settings(env="Taxi-v4")).train(episodes)
    for _ in range(5):
        run.step()
    run.save(tmp_path / "a.qtui")
    straight = Run(run.settings).train(600)
    assert curves(library.load(tmp_path / "a.qtui").train(600)) == curves(straight)


def test_nor_does_undoing():
    run = Run(Settings(initial_q=1))
    rewind = Rewind(run)
    for _ in range(60):
        rewind.mark(one_step=True)
        run.step()
    reached = run.episodes
    while reached - run.episodes < 2 or not run.position.time:
        assert rewind.take_back()
    assert curves(run.train(50)) == curves(Run(run.settings).train(50))


def test_the_error_follows_a_change_of_gamma():
    run = Run().train(100)
    run.change(gamma=0.5)
    gaps = (run.train(200).values - library.solve(run.settings).values)[run.world.playable]
    assert curves(run)["error"][1][-1] == pytest.approx(np.sqrt(np.mean(gaps**2)))


@pytest.mark.parametrize(
    ("flags", "names"),
    [
        ("", {"error", "change", "optimal"}),
        ("--agent probabilistic", {"change", "optimal"}),
        ("--env CartPole-v1", {"change"}),
    ],
)
def test_the_json_has_those_that_are_known(qtui, flags, names):
    found = qtui(f"train {flags} --episodes 100 --json").json["curves"]
    assert set(found) == names and all(
        len(c["episodes"]) == len(c["values"]) for c in found.values()
    )

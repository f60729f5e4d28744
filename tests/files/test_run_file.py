"""Saving, opening and autosaving."""

import io
import json
import os
import signal
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qtui import QtuiError, Run, Settings
from qtui.agents import METHODS
from qtui.files import autosave
from qtui.files.autosave import Autosave, autosaves
from qtui.files.run_file import load_run, save_run
from qtui.jit import Mode
from qtui.training.checkpoint import checkpoint_of

VERSION_1 = Path(__file__).parents[1] / "data" / "version-1"
VERSION_2 = VERSION_1.with_name("version-2")


def assert_same(one, other):
    ours, theirs = checkpoint_of(one), checkpoint_of(other)
    assert ours._replace(arrays={}) == theirs._replace(arrays={})
    for name, array in ours.arrays.items():
        assert np.array_equal(array, theirs.arrays[name]), name
    assert (one.settings, one.curve.values) == (other.settings, other.curve.values)


def halfway(mode=None, **choices):
    """In the middle of an episode, with a setting changed on the way."""
    run = Run(Settings(seed=3, **choices), mode=mode).train(7)
    run.change(epsilon=0.6)
    while run.player.at.time < 1:
        run.step()
    return run


@pytest.fixture
def saved(tmp_path):
    save_run(halfway(agent="sweeping"), path := tmp_path / "run.qtui")
    return path


def rewrite(path, name, change):
    with zipfile.ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    if name == "run.json":
        header = json.loads(members[name])
        change(header)
        members[name] = json.dumps(header)
    else:
        np.save(buffer := io.BytesIO(), change(np.load(io.BytesIO(members[name]))))
        members[name] = buffer.getvalue()
    with zipfile.ZipFile(path, "w") as archive:
        for each, data in members.items():
            archive.writestr(each, data)


@pytest.mark.parametrize("agent", METHODS)
def test_a_resumed_run_equals_an_uninterrupted_one(tmp_path, agent):
    run = halfway(agent=agent, map="random:5:2")
    save_run(run, tmp_path / "run.qtui")
    assert_same(load_run(tmp_path / "run.qtui").train(400), run.train(400))


@pytest.mark.parametrize(
    "world",
    [
        {"env": "CartPole-v1"},
        {"env": "MountainCar-v0"},
        {"env": "Blackjack-v1"},
        {"env": "Taxi-v4", "env_arg": "is_rainy=true", "engine": "gymnasium", "max_steps": 20},
        {"env": "tests.envs:Box-v0"},
        {"agent": "transition", "prefill": 30},
    ],
    ids=str,
)
def test_so_it_does_in_every_kind_of_world(tmp_path, world):
    run = halfway(**world)
    save_run(run, tmp_path / "run.qtui")
    assert_same(load_run(tmp_path / "run.qtui", world.get("env")).train(30), run.train(30))


@pytest.mark.parametrize("name", [*sorted(path.stem for path in VERSION_1.glob("*.qtui"))])
def test_version_1_files_open_and_go_on_as_they_did(name):
    """These files stay as they are for good."""
    expected = json.loads((VERSION_1 / "expected.json").read_text())[name]
    run = load_run(VERSION_1 / f"{name}.qtui", mode=Mode.INTERPRETED)
    assert [run.episodes, run.steps, run.changes[0].new] == expected["opened"]
    assert [run.train(25).steps, run.q.sum()] == pytest.approx(expected["trained on"])


@pytest.mark.parametrize("name", sorted(path.stem for path in VERSION_2.glob("*.qtui")))
def test_version_2_files_open_and_go_on_as_they_did(name, monkeypatch):
    """These too stay as they are."""
    monkeypatch.chdir(VERSION_2)
    expected = json.loads(Path("expected.json").read_text())[name]
    run = load_run(Path(f"{name}.qtui"), mode=Mode.INTERPRETED, **expected["code"])
    assert [run.episodes, run.steps] == expected["opened"]
    while run.episodes < 15:
        run.play(until_episode=15)
    assert [run.steps, run.q.sum()] == pytest.approx(expected["trained on"])


@pytest.mark.usefixtures("uncompiled_loop")
def test_a_version_1_run_on_a_users_world_goes_on_as_it_did(monkeypatch):
    """Stepped and unmasked, though that world would now be read and its mask obeyed."""
    monkeypatch.syspath_prepend(folder := VERSION_1.with_name("version-1-own"))
    run = load_run(folder / "market.qtui", "market:Market-v0")
    assert (run.episodes, run.steps) == (7, 89)
    assert run.train(25).q.sum() == 64.30055884293314


def test_the_file_holds_the_map_itself(tmp_path):
    (tmp_path / "lake.txt").write_text("SFH\nFFG\n")
    save_run(Run(Settings(map=tmp_path / "lake.txt")), path := tmp_path / "run.qtui")
    (tmp_path / "lake.txt").unlink()
    assert load_run(path).world.rows == ("SFH", "FFG")
    save_run(Run(Settings(map="random:3:1")), path)
    rewrite(path, "run.json", lambda header: header.update(rows=["SFF", "HHF", "GFF"]))
    assert load_run(path).world.rows == ("SFF", "HHF", "GFF")


def test_opening_imports_no_module_unless_the_user_names_it(saved, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("trap.py").write_text(
        "import gymnasium; open('sprung', 'w').close()\n"
        "gymnasium.register('Trap-v0', gymnasium.spec('FrozenLake-v1').entry_point)"
    )
    rewrite(saved, "run.json", lambda header: header["settings"].update(env="trap:Trap-v0"))
    with pytest.raises(QtuiError, match="name it yourself with --env"):
        load_run(saved)
    assert not Path("sprung").exists()
    assert load_run(saved, "trap:Trap-v0").episodes >= 7 and Path("sprung").exists()


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("run.json", lambda h: h.update(version=3), "Upgrade qtui"),
        ("run.json", lambda h: h["position"].__setitem__(3, 16), "state is out of range"),
        ("run.json", lambda h: h["position"].__setitem__(1, 10**6), "history is out of range"),
        ("run.json", lambda h: h["settings"].update(gamma=7), "gamma must be"),
        ("run.json", lambda h: h["settings"].update(config="x.toml"), "unknown setting"),
        (
            "run.json",
            lambda h: h.update(changes=[[1, 99, "env", "os:A", "B"]]),
            "record of changes",
        ),
        ("run.json", lambda h: h.update(moment="?"), "header is wrong"),
        ("agent.sober.q.npy", lambda q: q[:8], r"shape \(8, 4\)"),
        ("agent.sober.q.npy", lambda q: q.astype(object), "altered"),
        ("agent.counts.entries.next_state.npy", lambda a: a + 99, "out of range"),
        ("agent.counts.entries.next_outcome.npy", lambda a: np.arange(len(a)), "out of range"),
        ("agent.hopeful.queue.length.npy", lambda a: a + 99, "out of range"),
        ("record.trail.actions.npy", lambda a: a - 9, "out of range"),
    ],
)
def test_what_compiled_code_would_trust_is_checked(saved, name, change, message):
    rewrite(saved, name, change)
    with pytest.raises(QtuiError, match=message):
        load_run(saved)


@pytest.mark.parametrize(
    ("spoil", "message"),
    [
        (lambda d: b"", "empty"),
        (lambda d: d[:-300], "cut short"),
        (lambda d: b"alpha = 1", "not a qtui run"),
    ],
)
def test_a_file_that_is_no_run_gets_a_plain_message(saved, spoil, message):
    saved.write_bytes(spoil(saved.read_bytes()))
    with pytest.raises(QtuiError, match=message):
        load_run(saved)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(place=st.floats(0, 0.9999), bit=st.integers(0, 7))
def test_a_flipped_bit_is_refused_or_harmless(saved, place, bit):
    data = bytearray(saved.read_bytes())
    data[int(place * len(data))] ^= 1 << bit
    (spoiled := saved.with_name("spoiled.qtui")).write_bytes(data)
    try:
        run = load_run(spoiled)
    except QtuiError as refusal:
        assert "spoiled.qtui" in str(refusal)
    else:
        assert_same(run, load_run(saved))


def test_the_old_file_survives_a_kill_during_a_save(saved):
    before = saved.read_bytes()
    script = (
        "import os, sys, numpy, qtui\n"
        "from pathlib import Path\n"
        "from qtui.files.run_file import save_run\n"
        "numpy.save = lambda *_, **__: os.kill(os.getpid(), 9)\n"
        "save_run(qtui.Run(), Path(sys.argv[1]))"
    )
    assert subprocess.run([sys.executable, "-c", script, saved]).returncode == -signal.SIGKILL
    assert saved.read_bytes() == before


def test_saving_keeps_a_link_and_the_files_permissions(saved):
    saved.chmod(0o600)
    (link := saved.with_name("link.qtui")).symlink_to(saved)
    save_run(Run(), link)
    assert link.is_symlink() and saved.stat().st_mode & 0o777 == 0o600
    assert load_run(saved).episodes == 0


def test_autosaves_keep_the_newest_and_those_that_cost_most_time(monkeypatch):
    monkeypatch.setattr(autosave, "NEWEST_KEPT", 3)
    monkeypatch.setattr(autosave, "LONGEST_KEPT", 1)
    for moment, episodes in enumerate((900, 5, 600, 7, 8, 9, 10)):
        keeper = Autosave(run := Run())
        assert run.train(episodes).seconds_in_all > 0
        run.seconds_in_all = 60.0 if episodes == 5 else 0.01
        keeper.save()
        os.utime(keeper.path, (moment, moment))
    assert [header.position.episode for _, header in autosaves()] == [10, 9, 8, 5]


def test_a_run_saved_during_its_prefill_goes_on_as_it_would_have(tmp_path):
    settings = Settings(agent="transition", prefill=5000)
    (run := Run(settings)).play()
    assert run.is_busy and not run.warm_up_steps
    save_run(run, tmp_path / "run.qtui")
    assert_same(load_run(tmp_path / "run.qtui").train(9), Run(settings).train(9))


def test_an_untouched_run_is_not_autosaved():
    Autosave(Run()).save()
    assert not list(autosaves())

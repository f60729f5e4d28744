"""Tables and policies in the forms that people save: JSON, archives, dicts, grids of arrows."""

import functools
import io
import json
import pickle
import sys
import zipfile
from collections import Counter, OrderedDict, defaultdict
from pathlib import Path

import cloudpickle
import gymnasium
import numpy as np
import pytest
from gymnasium import spaces
from hypothesis import given, settings
from hypothesis import strategies as st

import qtui
import qtui as api
from qtui import QtuiError, Settings
from qtui.files.table_containers import content_of
from qtui.files.tables import table_from
from qtui.lab.file_commands import open_file
from qtui.lab.session import Session

TABLES = Path(__file__).parents[1] / "data" / "tables"
Q = np.load(TABLES / "lake.npy")
POLICY = np.load(TABLES / "policy_only.npy")
TILES = "SFFFFHFHFFFHHFFG"
PLAYED = np.array([tile in "SF" for tile in TILES])
NAMES = ["left", "down", "right", "up"]


def read(data, **choices):
    return table_from(content_of(data.encode() if isinstance(data, str) else data), choices)


def saved(save, *arrays, **named):
    save(file := io.BytesIO(), *arrays, **named)
    return file.getvalue()


def zeros():
    raise AssertionError("a factory was called")


def cells(q):
    return [(s, a, value) for s, row in enumerate(q.tolist()) for a, value in enumerate(row)]


def grid(marks, between=" ", ends=True):
    shown = [t if ends and t in "HG" else marks[a] for t, a in zip(TILES, POLICY, strict=True)]
    return "\n".join(between.join(shown[row : row + 4]) for row in range(0, 16, 4))


def forms(q, width):
    rows, place = dict(enumerate(q.tolist())), lambda state: divmod(state, width)
    pairs = {(s, a): value for s, a, value in cells(q)}
    named = {s: dict(zip(NAMES[::-1], row[::-1], strict=True)) for s, row in rows.items()}
    as_json = [
        q.tolist(),
        q.reshape(-1, width, 4).tolist(),
        rows,
        named,
        list(named.values()),
        {"gamma": 0.9, "Q_table": rows, "policy": []},
        {str(place(s)): dict(enumerate(row)) for s, row in rows.items()},
        {f"{s},{a}": value for s, a, value in cells(q)},
        {f"{s}_{NAMES[a]}": value for s, a, value in cells(q)},
        {str((place(s), NAMES[a])): value for s, a, value in cells(q)},
        {name: dict(enumerate(q[:, a].tolist())) for a, name in enumerate(NAMES)},
    ]
    as_pickle = [
        q.tolist(),
        list(q),
        OrderedDict(reversed(rows.items())),
        Counter(pairs),
        defaultdict(float, {(*place(s), a): np.float64(value) for s, a, value in cells(q)}),
        defaultdict(list, rows),
        defaultdict(zeros, {np.int64(s): row for s, row in enumerate(q)}),
        defaultdict(functools.partial(np.zeros, 4), {place(s): row for s, row in enumerate(q)}),
    ]
    nested = {s: defaultdict(lambda: zeros(), enumerate(row)) for s, row in rows.items()}
    return [
        *map(json.dumps, as_json),
        *(pickle.dumps(value, protocol) for value in as_pickle for protocol in (0, 2, 5)),
        cloudpickle.dumps(defaultdict(lambda: np.zeros(4), nested)),
        repr({(np.int64(s), a): np.float64(value) for s, a, value in cells(q)}),
        f"```python\n{[list(row) for row in q]}\n```",
        saved(np.save, pairs),
        saved(np.savez, q),
        saved(np.savez_compressed, rewards=np.ones(9), Q=q),
        saved(np.savez, q=rows),
    ]


@settings(max_examples=8, derandomize=True, deadline=None)
@given(st.integers(2, 5), st.integers(3, 5), st.integers(0, 1 << 30))
def test_any_table_reads_back_the_same_in_every_form(height, width, seed):
    rng = np.random.default_rng(seed)
    q = rng.normal(size=(height * width, 4)) * 10.0 ** rng.integers(-8, 8)
    tiles = "S" + "F" * (height * width - 2) + "G"
    lake = [tiles[start : start + width] for start in range(0, len(tiles), width)]
    for data in forms(q, width):
        imported = read(data, map=lake)
        assert np.array_equal(imported.q, q) and not imported.is_policy, data[:80]


@pytest.mark.parametrize(
    ("name", "flags", "score", "notice"),
    [
        ("nested.json", "", 0.740165, ""),
        ("policy_only.npy", "", 0.740165, "no values"),
        ("absorbing.npy", "", 0.740165, "'ended'"),
        ("hands_dict.pkl", "--env Blackjack-v1", -0.043949, ""),
        ("taxi_masked.npy", "--env Taxi-v4", 7.93, "--no-mask"),
        ("taxi_masked.npy", "--env Taxi-v4 --no-mask", pytest.approx(-340, abs=30), ""),
        ("pole_digitize.pkl", "--env CartPole-v1 --ranges 2,3,0.2,3 --rounding digitize", 500, ""),
        ("car_digitize.pkl", "--env MountainCar-v0", pytest.approx(-122, abs=2), "-1.2 to 0.6"),
        (
            "car_digitize.pkl",
            "--env MountainCar-v0 --rounding digitize",
            pytest.approx(-118, abs=2),
            "",
        ),
    ],
)
@pytest.mark.usefixtures("uncompiled_loop")
def test_files_as_people_save_them(qtui, name, flags, score, notice):
    result = qtui(f"eval --json --episodes 1 {flags}", TABLES / name)
    assert round(result.json[0]["score"], 6) == score
    assert notice in " ".join(result.err.split())
    assert ("mask" in result.err.replace(name, "")) == (notice == "--no-mask")


def test_a_shape_gives_its_buckets_unless_others_were_chosen():
    data = (TABLES / "pole_digitize.pkl").read_bytes()
    imported = read(data, env="CartPole-v1")
    assert imported.settings.world.shape == (9, 9, 9, 9) and "--ranges" in imported.notices[0]
    with pytest.raises(QtuiError, match="--buckets"):
        read(data, env="CartPole-v1", buckets="3")


def test_digitize_cuts_as_numpy_does():
    encode = Settings(env="MountainCar-v0", buckets="7x20", rounding="digitize").world.encoder
    for x, v in np.random.default_rng(0).uniform([-1.6, -0.1], [1, 0.1], (300, 2)):
        row = np.digitize(x, np.linspace(-1.2, 0.6, 6))
        assert encode([x, v]) == 20 * row + np.digitize(v, np.linspace(-0.07, 0.07, 19))


@pytest.mark.parametrize(
    "data",
    [
        saved(np.save, POLICY.reshape(4, 4)),
        saved(np.save, np.where(PLAYED, POLICY, np.nan)),
        saved(np.savetxt, POLICY),
        saved(np.savez, policy=np.eye(4)[POLICY], V=Q.max(axis=1)),
        pickle.dumps({divmod(s, 4): POLICY[s] for s in range(16) if PLAYED[s]}),
        pickle.dumps(np.array(NAMES)[POLICY]),
        json.dumps({"policy": {s: NAMES[a] for s, a in enumerate(POLICY)}}),
        json.dumps(grid("LDRU", "").split()),
        str(POLICY.reshape(4, 4)),
        np.array2string(POLICY, max_line_width=20),
        "My best policy:\n" + grid("←↓→↑"),
        grid("<v>^", ""),
        grid("0123", "", ends=False),
        grid("WSEN", " | "),
        grid(NAMES, ";").replace("H", "").replace("G", ""),
        ",0,1,2,3\n" + "\n".join(f"{n},{row}" for n, row in enumerate(grid("0123", ",").split())),
        "state,action\n" + "\n".join(f"{s},{POLICY[s]}" for s in reversed(range(16))),
        "\n".join(f"{s}: {NAMES[a].upper()}" for s, a in enumerate(POLICY)),
    ],
    ids=lambda data: ascii(data)[:24],
)
def test_every_form_gives_the_same_policy(data):
    imported = read(data)
    assert imported.is_policy and np.array_equal(imported.q[PLAYED], np.eye(4)[POLICY][PLAYED])


TRAINED = Q * PLAYED[:, None]


@pytest.mark.parametrize(
    ("data", "choices", "message"),
    [
        ((TABLES / "hands_sum_fastest.npy").read_bytes(), {"env": "Blackjack-v1"}, "another order"),
        (saved(np.save, TRAINED.reshape(4, 4, 4).transpose(1, 0, 2)), {}, r"\(column, row\)"),
        (saved(np.save, np.outer([1, 2, 3, 4], [1, 2, 0, 0])), {"map": "SF/HG"}, "transposed"),
        (saved(np.save, Q.max(axis=1).reshape(4, 4)), {}, r"V\(s\)"),
        (saved(np.savetxt, Q.max(axis=1)), {}, r"V\(s\)"),
        (saved(np.save, PLAYED * 1.0), {}, r"V\(s\), or a policy"),
        (saved(np.save, np.vstack([Q, Q[:1]])), {}, "last is not blank"),
        (saved(np.save, np.vstack([np.zeros(4), TRAINED])), {}, "count them from 1"),
        (saved(np.savez, a=Q, b=Q), {}, "'a', 'b'"),
        (pickle.dumps({divmod(s, 4): 0.5 for s in range(16)}), {}, r"could be \(state, action\)"),
        (pickle.dumps({3: Q[3], (0, 3): Q[3]}), {}, "same state"),
        (pickle.dumps({(1, 2): [0, 1, 2]}), {"env": "MountainCar-v0"}, "--buckets"),
        (pickle.dumps(functools.reduce(lambda x, _: [x] * 9, range(12), [0])), {}, "far more"),
        ('{"3": [0, 0, 0, 1], "3": [1, 0, 0, 0]}', {}, "twice"),
        ('{"16": [0, 0, 0, 1]}', {}, "'16' is no state"),
        ('{"3": [0, 0, 1]}', {}, "3 values"),
        ('{"3": {"jump": 1}}', {}, "'jump' is not an action"),
        ('{"3": [0, null, 0, 1]}', {}, "state 3, action 1"),
        (json.dumps([[0, "n/a", 0, 0]] * 16), {}, r"'n/a' at \[0, 1\]"),
        ('{"3": [0, 0', {}, "line 1"),
        ('{"q": [], "Q": []}', {}, "several tables"),
        ('{"weights": [1], "bias": 2}', {}, "'weights', 'bias'"),
        ("[" * 100_000, {}, "nested too deeply"),
        (grid("LDRU").replace("L", "X", 1), {}, "State 0 has 'X'"),
        (grid("1234"), {}, "State 1 has 4"),
    ],
    ids=lambda value: ascii(value)[:24],
)
def test_what_is_ambiguous_or_wrong_is_refused_with_its_cause(data, choices, message):
    with pytest.raises(QtuiError, match=message):
        read(data, **choices)


def test_an_archive_that_unpacks_past_the_limit_is_not_unpacked():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("q.npy", saved(np.save, Q))
        archive.filelist[0].file_size = 1 << 30
    with pytest.raises(QtuiError, match="limit of 128 MB"):
        read(file.getvalue())


def test_a_factory_is_not_imported():
    data = pickle.dumps(defaultdict(float, enumerate(Q)), 0).replace(
        b"__builtin__\nfloat", b"this\ns"
    )
    assert b"this" in data and np.array_equal(read(data).q, Q) and "this" not in sys.modules


def test_what_a_dict_lacks_is_counted_and_the_dict_is_left_alone():
    table = defaultdict(zeros, {0: {"up": -1.0}, 1: Q[1]})
    states, values = table_from(table, {}).notices
    assert "9 of 11 states" in states and "3 values" in values and "best in 1 state" in values
    assert len(table) == 2


@pytest.mark.parametrize(
    "command",
    [
        "train --episodes 300 --env Taxi-v4 --mask",
        "train --episodes 300 --map random:5:3",
        "solve --map SFF/FHF/FFG --no-slippery --gamma 1",
        "solve --env Blackjack-v1",
    ],
)
@pytest.mark.usefixtures("uncompiled_loop")
def test_our_own_json_names_its_world(qtui, command):
    result = qtui(f"{command} --json")
    Path("out.json").write_text(result.out)
    [grade] = qtui("eval --json --episodes 1 out.json").json
    assert grade["score"] == pytest.approx(result.json["score"])


class Room(gymnasium.Env):
    action_space = spaces.Discrete(2)
    observation_space = spaces.Dict({"x": spaces.Discrete(3, start=1), "y": spaces.Discrete(2)})

    def reset(self, *, seed=None, options=None):
        return {"x": 1, "y": 0}, {}

    def step(self, action):
        return {"x": 3, "y": int(action)}, 1.0, True, False, {}


@pytest.mark.parametrize(
    "key", [str, json.dumps, lambda o: tuple(o.values()), lambda o: frozenset(o.items())]
)
def test_a_dict_observation_is_a_key(key):
    seen = {"x": 3, "y": 0}
    imported = read(pickle.dumps({key(seen): [1, 2]}, 2), env=Room)
    assert imported.q[imported.settings.world.encoder(seen)].tolist() == [1, 2]


def test_a_run_begins_from_a_bare_policy():
    assert api.load(TABLES / "policy_only.npy").score().value == pytest.approx(0.740165, abs=5e-7)


def test_the_dashboard_opens_a_bare_policy():
    session = Session(api.Run(Settings()))
    open_file(session, TABLES / "policy_only.npy")
    while session.reading:
        session.work()
    assert np.array_equal(session.run.policy[PLAYED], POLICY[PLAYED])
    assert "no values" in str(session.notices)


@pytest.mark.parametrize(
    "opened_as", [qtui.load, qtui.evaluate, lambda path: qtui.Settings(map=path)]
)
def test_a_git_lfs_pointer_is_named_whatever_it_stands_for(opened_as):
    with pytest.raises(QtuiError, match="git lfs pull"):
        opened_as(TABLES / "bad-lfs-pointer.pkl")

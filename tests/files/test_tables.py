"""Other people's tables coming in, and ours going out."""

import os
import pickle
import pickletools
from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qtui import QtuiError
from qtui.files.tables import read_table

TABLES = Path(__file__).parents[1] / "data" / "tables"
Q = np.load(TABLES / "lake.npy")
REMARKS = ["this is where it all starts", "", "a hole, so avoid it", "see 3; or 4", "x | y"]


def lines(separator=",", number=repr, index=False):
    rows = [[str(state)] * index + [number(x) for x in row] for state, row in enumerate(Q.tolist())]
    return [separator.join(row) for row in rows]


def shuffled(label, separator=","):
    """Rows out of order, each made by `label` of its line's number, its state and its values."""
    order = np.random.default_rng(0).permutation(16).tolist()
    return [label(line, state, lines(separator)[state]) for line, state in enumerate(order)]


def reordered(separator=","):
    """As up, down, left, right."""
    return [separator.join(map(repr, row)) for row in Q[:, [3, 1, 0, 2]].tolist()]


def with_comma(value):
    return repr(value).replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **choices):
        path = tmp_path / "table.dat"
        path.write_bytes(content if isinstance(content, bytes) else "\r\n".join(content).encode())
        return read_table(path, choices)

    return read


@pytest.mark.usefixtures("uncompiled_loop")
def test_a_class_is_graded_at_once_and_a_bad_file_stops_no_other(qtui):
    names = ["bad-nan.npy", "bad-shape.npy", "course-lake.pkl", "course-taxi.pkl", "lake.npy"]
    texts = [*TABLES.glob("*.csv"), TABLES / "savetxt.txt"]
    result = qtui("eval --json", *(TABLES / name for name in names), *texts)
    scores = [grade["score"] for grade in result.json]
    assert result.status == 2 and scores[:2] == [None, None]
    assert scores[2:] == pytest.approx([1, 7.93] + [0.740165] * 8, abs=5e-7)
    assert "state 3, action 1" in result.err and "(15, 4)" in result.err and "(16, 4)" in result.err


def test_an_error_that_many_files_share_is_told_once(qtui):
    for name in "abcde":
        np.save(f"{name}.npy", np.zeros((500, 6)))
    result = qtui("eval .")
    assert result.status == 2 and result.err.count("--env") == 1 and "and 2 more" in result.err


def test_real_episodes_agree_with_the_exact_score(qtui):
    [grade] = qtui("eval --json --episodes 2000", TABLES / "lake.npy").json
    assert grade["mean"] == pytest.approx(grade["score"], abs=4 * grade["deviation"] / 2000**0.5)
    assert "0.744190" in qtui("eval", TABLES / "lake.npy").out


@pytest.mark.parametrize(
    "content",
    [
        ["\ufeffleft;down;right;up", *lines(";", with_comma), ";;;", ""],
        ["sep=;", "My table;;;;", ";;;;", "state;←;↓;→;↑", *lines(";", with_comma, index=True)],
        ["State\tLeft\tDown\tRight\tUp", *lines("\t", index=True)[::-1]],
        lines(",", lambda x: f'"{with_comma(x)}"'),
        lines(", "),
        lines(" ", with_comma),
        [f",{line}," for line in ["a0,a1,a2,a3", *lines()]],
        "\r\n".join(["Tábla,,,", *lines()]).encode("cp1252"),
        ["Title,,,", "0,1,2,3", *lines()],
        [
            "state,left,down,right,up,note",
            "(id),(q),(q),(q),(q),",
            *(f"{x},ok" for x in lines(index=True)),
        ],
        [
            "up,right,down,left,state",
            *(",".join(x.split(",")[::-1]) for x in lines(index=True)[::-1]),
        ],
        ["# left down right up", *lines(" ", "{:.18e}".format)],
        ["# a", "# b", "# trained for 900 episodes", "# up, down, left, right", *reordered(" ")],
        ["up down left right", *reordered(";")],
        ["After 900 episodes:", "  ```` text", *lines(" "), "  ````", "It scores 0.74, or 99%."],
        ["```python", "print(Q)", "```", "By up, down, left, right:", "~~~", *reordered(), "~~~"],
        ["My table:", "```json", str(Q.tolist()), "```", "Thanks"],
        ["|up|down|left|right|", *(f"|**{x}**|\n+---+---+" for x in reordered("|"))],
        [f"{x}  # state {s}, on ice" for s, x in enumerate(lines())],
        [",0,1,2,3,note", *(f"{x},ok" for x in lines(index=True))],
        ["up,down,left,right", *(f"{x},{REMARKS[s % 5]}" for s, x in enumerate(reordered()))],
        [
            "up,down,left,right,visits,note",
            *(f"{x},7,{REMARKS[s % 5]}" for s, x in enumerate(reordered())),
        ],
        ["# up down left right;;", *(f"{x};;" for x in reordered(" "))],
        ["# up,down,left,right,,", *reordered()],
        [*reordered(), "# up|down|left|right"],
        ["# left=2, down=1, right=3, up=0", *reordered()],
        ["Q(s, up),Q(s, down),Q(s, left),Q(s, right)", *reordered()],
        ["qUp,Action 1 (Down),value_of_LEFT,Q[→]", *reordered()],
        ['"Q(s,3)","Q(s,1)","Q(s,0)","Q(s,2)"', *reordered()],
        ["a4,a2,a1,a3", *reordered()],
        shuffled(lambda _, s, q: f"{q},{s}"),
        [",rank,left,down,right,up", *shuffled(lambda n, s, q: f"{s},{15 - n},{q}")],
        [",a0,a1,a2,a3,State", *shuffled(lambda n, s, q: f"{15 - n},{q},{s}")],
        ['"(row, col)",a0,a1,a2,a3', *shuffled(lambda _, s, q: f'"{divmod(s, 4)}",{q}')],
        ["col,row,a0,a1,a2,a3", *shuffled(lambda _, s, q: f"{s % 4 + 1},{s // 4 + 1},{q}")],
        [
            f",{','.join(map(str, range(16)))}",
            *(
                f"{name},{','.join(map(repr, Q[:, action].tolist()))}"
                for name, action in {"up": 3, "left": 0, "down": 1, "right": 2}.items()
            ),
        ],
        np.array2string(Q, precision=17, max_line_width=200).splitlines(),
        *(
            pickle.dumps(table, protocol)
            for protocol in range(6)
            for table in (Q, np.asfortranarray(Q))
        ),
        pickle.dumps(Q.astype(">f8"), 2).replace(b"numpy._core", b"numpy.core"),
        pickle.dumps({"qtable": Q, "score": np.float64(0.7)}),
    ],
    ids=lambda content: str(content)[:24],
)
def test_every_form_gives_the_same_table(read, content):
    imported = read(content)
    assert imported.q == pytest.approx(Q, abs=1e-15)
    assert not imported.notices


@pytest.mark.parametrize(
    ("content", "notice"),
    [
        (pickle.dumps(Q.reshape(4, 4, 4)), "4x4x4 table are taken as (row, column, action)"),
        (shuffled(lambda _, s, q: f"{divmod(s, 4)},{q}"), "read as (row, column)"),
        (shuffled(lambda _, s, q: f"[{s // 4} {s % 4}] {q}", " "), "read as (row, column)"),
        (shuffled(lambda _, s, q: f"{s // 4},{s % 4},{q}"), "read as (row, column)"),
        (
            shuffled(lambda _, s, q: f'"(np.int64({s // 4}), np.int64({s % 4}))",{q}'),
            "read as (row, column)",
        ),
        (
            ["x,y,a0,a1,a2,a3", *shuffled(lambda _, s, q: f"{s % 4},{s // 4},{q}")],
            "read as (column, row)",
        ),
        (shuffled(lambda n, s, q: f"{n},{s},{q}"), "Column 2 is taken as the state"),
        (
            ["# my order: up down left right here", *reordered()],
            "up, down, left, right, from line 1",
        ),
        (pickle.dumps({"qtable": Q, "max_steps": 99}), "step limit is 99, and 100 is used"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_what_could_be_read_two_ways_says_which_was_taken(read, content, notice):
    imported = read(content)
    assert np.array_equal(imported.q, Q)
    assert len(imported.notices) == 1 and notice in imported.notices[0]


def test_a_square_table_says_which_way_round_it_was_taken(read):
    assert "(state, action)" in read(lines()[:4], map="SF/HG").notices[0]
    assert not read(["left,down,right,up", *lines()[:4]], map="SF/HG").notices


def test_tuples_that_fit_no_state_are_not_passed_over_in_silence(read):
    rows = [f'"{divmod(state, 2)}",{values}' for state, values in enumerate(lines())]
    assert "not understood" in read(["at,left,down,right,up", *rows]).notices[0]


@pytest.mark.parametrize("mark", ",; ")
def test_remarks_under_no_heading_are_left_out_with_a_notice(read, mark):
    imported = read([f"{x}{mark}{REMARKS[s % 5]}" for s, x in enumerate(lines(mark))])
    assert (
        np.array_equal(imported.q, Q) and "column 5 on is taken as remarks" in imported.notices[0]
    )


def test_pick_up_is_not_up(read):
    header = "Q(pick up),Q(drop_off),Q(north),Q(south),Q(west),Q(east)"
    assert read([header, *["4.5,5.5,1.5,0.5,3.5,2.5"] * 500], env="Taxi-v4").q[7].tolist() == [
        action + 0.5 for action in range(6)
    ]


def test_unknown_column_names_go_by_position_with_a_notice(read):
    imported = read(["links,unten,rechts,oben", *lines()])
    assert np.array_equal(imported.q, Q) and "by position" in imported.notices[0]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (["0,1,2,3", *lines()[:15]], r"\(15, 4\)"),
        ([*lines()[:3], "0.1,oops,0.2,0.3", *lines()[4:]], "Line 4, column 2: 'oops'"),
        ([*lines()[:3], "0.1,,0.2,0.3", *lines()[4:]], "Line 4, column 2: the cell is empty"),
        ([*lines(";")[:15], "1,234;0.5;0.5;0.5"], "'1,234' is not a plain number"),
        (lines(index=True)[:5] + lines(index=True)[4:15], "no row for 15"),
        ([line.rpartition(",")[0] for line in lines(index=True)], r"\(16, 3\)"),
        (["#DIV/0!,0,0,0", *lines()[1:]], "Line 1, column 1: '#DIV/0!'"),
        (["```", *lines(), "```", "```", *reordered(), "```"], "Several fenced blocks"),
        ([f"{x.rpartition(',')[0]},n/a" for x in lines()], "Line 1, column 4: 'n/a'"),
        (["up,down,lft,right", *reordered()], "neither name every action"),
        ([f"{divmod(max(s, 1), 4)},{q}" for s, q in enumerate(lines())], "no row for 0"),
        (
            [
                ",state,left,down,right",
                *shuffled(lambda n, s, q: f"{n},{s},{q.rpartition(',')[0]}"),
            ],
            r"\(16, 3\)",
        ),
        ("a,b".encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04 a workbook", "Save the table as CSV"),
        (b"", "empty"),
        (pickle.dumps(Q)[:-40], "cut short"),
        (pickle.dumps(Q.astype(complex)), "not a NumPy array of numbers"),
        (pickle.dumps({"qtable": Q, "env_id": "os:Thing-v0"}), "name it yourself"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_table_is_refused_with_its_cause(read, content, message):
    with pytest.raises(QtuiError, match=message):
        read(content)


@pytest.mark.parametrize("protocol", [0, 2, 5])
def test_a_pickle_never_runs_code(read, tmp_path, protocol):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    for value in (Trap(), {"qtable": Q, "notes": Trap()}):
        with pytest.raises(QtuiError, match="would run"):
            read(pickle.dumps(value, protocol))
    assert not (tmp_path / "sprung").exists()


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=150)
@given(
    st.sampled_from(
        ["course-lake.pkl", "lake.npy", "pandas-index.csv", "nested.json", "hands_dict.pkl"]
    ),
    st.floats(0, 0.999),
    st.binary(max_size=3),
)
def test_a_spoiled_file_is_a_table_or_a_refusal(read, name, place, patch):
    data = bytearray((TABLES / name).read_bytes())
    at = int(place**2 * len(data))
    data[at : at + 1] = patch
    try:
        assert np.isfinite(read(bytes(data)).q).all()
    except QtuiError as refusal:
        assert "table.dat" in str(refusal)


@pytest.mark.parametrize(
    "world",
    ["--map SFF/FHF/FFG --no-slippery", "--env Taxi-v4", "--env CartPole-v1 --buckets 1x1x4x5"],
)
def test_what_is_exported_grades_as_the_run_does(qtui, world):
    trained = qtui(f"train {world} --episodes 300 --save run.qtui --json").json
    for name in ("q.npy", "q.csv", "q.pkl", "settings.toml"):
        assert qtui("export run.qtui", name).status == 0
    named = qtui("eval --json --episodes 2 run.qtui q.pkl").json
    bare = qtui(f"eval --json --episodes 2 q.npy q.csv {world}").json
    assert {grade["score"] for grade in named + bare} == {trained["score"]}
    assert pickle.loads(Path("q.pkl").read_bytes())["qtable"].tolist() == trained["q"]
    assert qtui("train --config settings.toml --json").json["q"] == trained["q"]


@pytest.mark.parametrize(
    ("world", "env_id", "notice"),
    [
        ("", "FrozenLake-v1", ""),
        ("--map 8x8", "FrozenLake8x8-v1", ""),
        ("--env FrozenLake8x8-v1 --map SFFF/FHFH/FFFH/HFFG", "FrozenLake-v1", ""),
        ("--env CliffWalking-v1 --slippery", "CliffWalkingSlippery-v1", ""),
        ("--map 8x8 --no-slippery", "FrozenLake8x8-v1", "needs is_slippery=False"),
        ("--max-steps 500", "FrozenLake-v1", "needs max_episode_steps=500"),
        ("--map SHFF/FFFF/FFHF/FFFG", "CustomFrozenLake-v1", "No Gymnasium id names this lake"),
    ],
)
def test_an_exported_pickle_names_its_world_or_says_that_it_cannot(qtui, world, env_id, notice):
    qtui(f"train {world} --episodes 5 --save run.qtui")
    told = " ".join(qtui("export run.qtui q.pkl").err.split())
    assert notice in told if notice else told == "Wrote q.pkl."
    model, ours = pickle.loads(Path("q.pkl").read_bytes()), read_table(Path("q.pkl"), {})
    assert model["env_id"] == env_id and not ours.notices
    env = gymnasium.make(**model["make_args"]) if notice else gymnasium.make(env_id)
    assert env.unwrapped.P == ours.settings.world.make_env().unwrapped.P
    assert (env_id in gymnasium.registry) == ("Custom" not in env_id)


def test_an_exported_pickle_names_only_what_every_numpy_has(qtui):
    qtui("train --episodes 5 --save run.qtui")
    qtui("export run.qtui q.pkl")
    data = Path("q.pkl").read_bytes()
    assert {a for _, a, _ in pickletools.genops(data) if str(a).startswith("numpy")} == {"numpy"}
    assert pickle.loads(data)["qtable"].flags.writeable


def test_an_export_of_the_first_release_keeps_its_lake(read):
    own = 'env = "FrozenLake-v1"\nmap = "SHFF/FFFF/FFHF/FFFG"'
    imported = read(pickle.dumps({"env_id": "FrozenLake-v1", "qtable": Q, "qtui_world": own}, 4))
    assert imported.settings.world.rows[0] == "SHFF"


def test_a_course_file_that_scores_0_suggests_its_map(qtui):
    model = {"env_id": "FrozenLake-v1", "slippery": False, "qtable": np.eye(4)[[1] * 12 + [2] * 4]}
    Path("q.pkl").write_bytes(pickle.dumps(model))
    assert "--map" in qtui("eval q.pkl").err
    result = qtui("eval --json q.pkl --map SHHH/FHHH/FHHH/FFFG")
    assert result.json[0]["score"] == 1 and "--map" not in result.err
    assert "--map" not in qtui("eval", TABLES / "course-lake.pkl").err


def test_export_names_the_formats(qtui):
    qtui("train --episodes 1 --save run.qtui")
    result = qtui("export run.qtui table.xlsx")
    assert result.status == 2 and ".npy, .csv" in result.err


def test_a_grade_shows_that_its_world_was_an_easier_one(qtui):
    qtui("train --map SFFF/FFFF/FFFF/FFFG --max-steps 900 --episodes 5 --save easy.qtui")
    assert "(map SFFF/FFFF/FFFF/FFFG, max-steps 900)" in qtui("eval easy.qtui").out

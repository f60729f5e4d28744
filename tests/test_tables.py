"""Other people's tables coming in, and ours going out."""

import os
import pickle
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from qtui import QtuiError
from qtui.files.tables import read_table

TABLES = Path(__file__).parent / "data" / "tables"
Q = np.load(TABLES / "lake.npy")


def lines(separator=",", number=repr, index=False):
    rows = [[str(state)] * index + [number(x) for x in row] for state, row in enumerate(Q.tolist())]
    return [separator.join(row) for row in rows]


def with_comma(value):
    return repr(value).replace(".", ",")


@pytest.fixture
def read(tmp_path):
    def read(content, **choices):
        path = tmp_path / "table.dat"
        path.write_bytes(content if isinstance(content, bytes) else "\r\n".join(content).encode())
        return read_table(path, choices)

    return read


def test_a_class_is_graded_at_once_and_a_bad_file_stops_no_other(qtui):
    result = qtui("eval --json", *sorted(TABLES.iterdir()))
    scores = {Path(grade["file"]).name: grade["score"] for grade in result.json}
    assert result.status == 2
    assert (scores.pop("bad-nan.npy"), scores.pop("bad-shape.npy")) == (None, None)
    assert (scores.pop("course-lake.pkl"), scores.pop("course-taxi.pkl")) == pytest.approx(
        (1, 7.93)
    )
    assert list(scores.values()) == pytest.approx([0.740165] * 5, abs=5e-7)
    assert "state 3, action 1" in result.err and "(15, 4)" in result.err and "(16, 4)" in result.err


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
        np.array2string(Q, precision=17, max_line_width=200).splitlines(),
        *(
            pickle.dumps(table, protocol)
            for protocol in range(6)
            for table in (Q, np.asfortranarray(Q))
        ),
        pickle.dumps(Q.astype(">f8"), 2).replace(b"numpy._core", b"numpy.core"),
        pickle.dumps({"qtable": Q.reshape(4, 4, 4), "score": np.float64(0.7)}),
    ],
    ids=lambda content: str(content)[:24],
)
def test_every_form_gives_the_same_table(read, content):
    imported = read(content)
    assert imported.q == pytest.approx(Q, abs=1e-15)
    assert not imported.notices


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
        ("a,b".encode("utf-16"), "UTF-8"),
        (b"PK\x03\x04 a workbook", "Save the table as CSV"),
        (b"", "empty"),
        (pickle.dumps(Q)[:-40], "cut short"),
        (pickle.dumps(Q.astype(object)), "not a NumPy array of numbers"),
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
    st.sampled_from(["course-lake.pkl", "lake.npy", "pandas-index.csv"]),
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
    ("world", "name", "start"),
    [
        ("", "f.png", b"\x89PNG"),
        ("--env Taxi-v4", "f.svg", b"<?xml"),
        ("--env MountainCar-v0", "f.pdf", b"%PDF"),
    ],
)
def test_figures(qtui, world, name, start):
    qtui(f"train {world} --episodes 50 --save run.qtui")
    assert qtui("export run.qtui", name).status == 0
    assert Path(name).read_bytes().startswith(start)


def test_a_planners_figure_tells_its_method(qtui):
    qtui("solve --env Taxi-v4 --method policy-iteration --save plan.svg")
    assert "policy-iteration · gamma 0.99" in Path("plan.svg").read_text()


def test_export_names_the_formats(qtui):
    qtui("train --episodes 1 --save run.qtui")
    result = qtui("export run.qtui table.xlsx")
    assert result.status == 2 and ".npy, .csv" in result.err


def test_a_grade_shows_that_its_world_was_an_easier_one(qtui):
    qtui("train --map SFFF/FFFF/FFFF/FFFG --max-steps 900 --episodes 5 --save easy.qtui")
    assert "(map SFFF/FFFF/FFFF/FFFG, max-steps 900)" in qtui("eval easy.qtui").out

"""Maps as people have them."""

from pathlib import Path

import gymnasium
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qtui import QtuiError, Run, Settings
from qtui.lab import lake_edits
from qtui.worlds.lake_map import check_rows, parse_rows, read_map, spell

MAPS = Path(__file__).parents[1] / "data" / "maps"
ROWS = ("SFFHF", "FFFFF", "FHFFH", "FFFFG")


def rendered():
    env = gymnasium.make("FrozenLake-v1", desc=ROWS, render_mode="ansi")
    env.reset(seed=0)
    env.step(2)
    return env.render()


@pytest.mark.parametrize(
    "path", sorted(p for p in MAPS.iterdir() if "bad" not in p.name), ids=lambda p: p.name
)
def test_each_sample_is_the_same_lake(path):
    run = Run(Settings(map=str(path)))
    assert (run.world.rows, run.world.max_steps) == (ROWS, 125)
    assert run.best() == pytest.approx(0.984156, abs=5e-7)


@pytest.mark.parametrize(
    "text",
    [
        "/".join(ROWS),
        " ".join(ROWS),
        ",".join(ROWS),
        str(list(ROWS)),
        str(np.array(ROWS)),
        str(np.array([list(row) for row in ROWS])),
        repr(np.asarray(ROWS, dtype="c")),
        rendered(),
        repr(rendered()),
        "\r\n".join(",".join(row) for row in ROWS),
        "Lake;;;;\n;;;;\n" + "\n".join(";".join(f'"{tile}"' for tile in row) for row in ROWS),
        "0,1,2,3,4\n" + "\n".join(",".join(row) for row in ROWS),
        "\n".join("\t".join(row) for row in ROWS),
        "\n".join("\t" + "\t".join(row) + "\t" for row in ROWS),
        ",,,,,,\n" + "\n".join(",," + ",".join(row) for row in ROWS),
        "\n\n".join(ROWS),
        "# my lake\ndesc = [\n" + "".join(f"  b'{row}',  # row\n" for row in ROWS) + "]",
        '{"desc": ["SFFHF", "FFFFF", "FHFFH", "FFFFG"]}',
    ],
)
def test_typed_pasted_and_saved_forms(text):
    assert read_map(text) == "/".join(ROWS)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (str(MAPS / "bad-letter.txt"), "row 2, column 3: 'X'"),
        (str(MAPS / "bad-ragged.txt"), "row 2, column 5"),
        (str(MAPS / "bad-no-start.txt"), "no start"),
        (str(MAPS / "bad-blank-cells.csv"), "row 1, column 2: the cell is empty"),
        (str(MAPS / "bad-digits.txt"), "row 1, column 1: '2'"),
        (str(MAPS / "bad-two-maps.txt"), "a second begins on line 3"),
        ("SFF\nFFG\n\nSHF\nFFG", "a second begins on line 4"),
        ("Easy\nSFF\nFFG\nHard one\nSHFF\nFFFG", "a second begins on line 5"),
        ("S,F\nF,G\n,\nS,H\nF,G", "a second begins on line 4"),
        ("a = ['SF', 'FG']\nb = ['SH', 'FG']", "a second begins on line 2"),
        ('[["SF", "FG"], ["SH", "FG"]]', "more than one map"),
        (str([[list("SF"), list("FG")]] * 2), "more than one map"),
        ("SFF  SHF\nFFG  FFG", "side by side"),
        ("\tS\tF\nF\tG\t", "row 1, column 1: the cell is empty"),
        ("S;F;\nF;F;G", "row 1, column 3: the cell is empty"),
        ("S,,F\nF,,G", "row 1, column 2: the cell is empty"),
        ("0 1 2\n0 1 0\n3 0 0", "row 1, column 1: '0'"),
        ("2 0 1\nS F F\nF F G", "row 1, column 1: '2'"),
        ("# F F\nS F G", "row 1, column 1: '#'"),
        ("SFF/FFF", "no goal"),
        ("XXFXF\nSFFFF\nFFFFG", "row 1, column 1"),
        ("XXX\nSFF\nFFG", "row 1, column 1"),
        ("oooo\nSFFF\nFFFG", "row 1, column 1"),
        ("SFFF\n#FFH\nFFFG", "row 2, column 1"),
        ("SFG/#FF/FFF", "row 2, column 1"),
        ("~nobody-at-all/lake.txt", "Cannot read"),
        ("SFF\nsome words\nFFG", "row 2, column 2"),
        ("S,F,F\nF,,F\nF,F,G", "row 2"),
        ("missing.txt", "Cannot read missing.txt"),
        ("maps/missing", "Cannot read maps/missing"),
        ("5x5", "random:SIZE"),
        ("random:1", "at least 2"),
        ("random:257", "limit of 256x256"),
        ("S" + "F" * 300 + "G", "limit of 256x256"),
    ],
)
def test_a_bad_map_is_refused_with_its_place(text, message):
    with pytest.raises(QtuiError, match=message):
        read_map(text)


def test_one_string_is_a_square_if_it_can_be_and_says_so():
    assert Settings(map="SFFFHFFFG").world.shape == (3, 3)
    assert "3x3" in Settings(map="SFFFHFFFG").notices[0]
    assert Settings(map="SFFFHFFFG/").world.shape == (1, 9)
    assert Settings(map="SFHG").world.shape == (1, 4)
    assert "one row of 4. For 2x2, write SF/HG" in Settings(map="SFHG").notices[0]
    assert not Settings(map="SFHG/").notices
    assert Settings(map=["SFFFHFFFG"]).world.shape == (1, 9)
    assert Run(Settings(map="S/F/G", slippery=False)).best() == 1


def test_several_starts_and_goals_are_still_one_map():
    assert read_map("SFG\nFHF\nSFG") == read_map("['SFG',\n 'FHF',\n 'SFG']") == "SFG/FHF/SFG"
    assert read_map(str([list("SFG")] * 2)) == "SFG/SFG"


def test_a_random_lake_is_gymnasiums_for_that_seed():
    expected = gymnasium.envs.toy_text.frozen_lake.generate_random_map(9, seed=4)
    assert list(Settings(map="random:9:4").world.rows) == expected


@st.composite
def lakes(draw):
    height, width = draw(st.integers(1, 5)), draw(st.integers(2, 9))
    tiles = draw(
        st.permutations(
            [
                "S",
                "G",
                *draw(st.text("FH", min_size=height * width - 2, max_size=height * width - 2)),
            ]
        )
    )
    return tuple("".join(tiles[row * width :][:width]) for row in range(height))


@given(lakes())
def test_a_spelled_map_reads_back(rows):
    assert parse_rows(spell(rows)) == rows


@given(st.text("SFHG/ ,[]'\nx#=", max_size=30))
def test_any_text_is_a_playable_map_or_a_refusal(text):
    try:
        rows = parse_rows(text)
    except QtuiError as refusal:
        assert "map" in str(refusal).lower()
    else:
        assert check_rows(rows) == rows


@given(lakes(), st.integers(1, 6), st.integers(2, 6), st.sampled_from("SG"))
def test_edits_leave_one_start_and_one_goal(rows, height, width, tile):
    rows = lake_edits.with_tile(lake_edits.resized(rows, height, width), 0, 1, tile)
    assert (len(rows), len(rows[0]), rows[0][1]) == (height, width, tile)
    assert ["".join(rows).count(each) for each in "SG"] == [1, 1]

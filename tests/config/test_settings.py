"""Settings as people type them, and where each value comes from."""

import pickle
import shlex

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qtui import QtuiError, Run, Settings
from qtui.config.presets import preset_names, preset_path, read_recipe
from qtui.config.registry import SETTINGS
from qtui.text import abbreviate, brief, fit


@pytest.mark.parametrize(
    ("name", "typed", "value"),
    [
        ("alpha", ".5", 0.5),
        ("alpha", " 1 ", 1.0),
        ("alpha", np.float32(0.5), 0.5),
        ("alpha", "1e-2", 0.01),
        ("episodes", "1e4", 10_000),
        ("episodes", "10_000", 10_000),
        ("episodes", 1e4, 10_000),
        ("slippery", "No", False),
        ("slippery", "TRUE", True),
        ("agent", "Expected_SARSA", "expected-sarsa"),
        (
            "env_arg",
            ["a=1", "b=true", "c=x y", "d=(1,2)"],
            {"a": 1, "b": True, "c": "x y", "d": (1, 2)},
        ),
        ("buckets", [1, 1, 6, 12], "1x1x6x12"),
        ("buckets", "(1, 1, 6, 12)", "1x1x6x12"),
    ],
)
def test_values_are_read_as_people_write_them(name, typed, value):
    parsed = SETTINGS[name].parse(typed)
    assert parsed == value and type(parsed) is type(value)


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"alpha": 2}, "alpha must be a number from 0 to 1, not '2'"),
        ({"alpha": "nan"}, "alpha must be"),
        ({"alpha": True}, "alpha must be"),
        ({"alpha": "0,1"}, "without a comma"),
        ({"episodes": 1.5}, "a whole number"),
        ({"agent": "sarse"}, "Did you mean sarsa"),
        ({"alpah": 0.1}, "Did you mean alpha"),
        ({"learning_rate": 0.1}, "Did you mean alpha"),
        ({"env": "FrozenLak-v1"}, "Did you mean FrozenLake-v1"),
        ({"preset": "belman"}, "Did you mean bellman"),
        ({"env_arg": "success_rate=1.5"}, "from 0 to 1"),
        ({"env_arg": "is_icy=true"}, "is_icy"),
    ],
)
def test_a_bad_value_is_named_with_its_cure(choices, message):
    with pytest.raises(QtuiError, match=message):
        Settings(**choices)


@given(
    st.sampled_from(sorted(SETTINGS.keys() - {"map"})),
    st.text(max_size=12) | st.floats() | st.lists(st.integers(), max_size=2),
)
def test_any_value_is_refused_or_survives_being_shown_and_typed_again(name, raw):
    setting = SETTINGS[name]
    try:
        value = setting.parse(raw)
    except QtuiError:
        return
    assert setting.parse(setting.show(value)) == value


def test_flags_override_config_which_overrides_preset_which_overrides_the_world(tmp_path):
    config = tmp_path / "mine.toml"
    config.write_bytes(b"\xef\xbb\xbfgamma = 0.5\r\nepsilon-min = 0.2\r\n")
    settings = Settings(preset="bellman", config=config, epsilon_min=0.3)
    assert (settings.alpha, settings.gamma, settings.epsilon_min) == (0.8, 0.5, 0.3)


def test_a_config_finds_its_map_beside_it(tmp_path):
    (tmp_path / "lake.txt").write_text("SF\nFG\n")
    (tmp_path / "mine.toml").write_text('map = "lake.txt"')
    assert Settings(config=tmp_path / "mine.toml").map == "SF/FG"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gama = 0.9", "mine.toml: There is no setting called 'gama'. Did you mean gamma"),
        ('agent = "qlearning"', "Did you mean q-learning"),
        ("map = 8x8", "not valid TOML"),
        ("", "empty"),
    ],
)
def test_a_bad_config_is_named(tmp_path, text, message):
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(QtuiError, match=message):
        Settings(config=tmp_path / "mine.toml")


def test_defaults_follow_the_world_and_choices_stay():
    settings = Settings(gamma=0.9).replace(map="8x8")
    assert (settings.max_steps, settings.gamma) == (200, 0.9)
    assert settings.replace(gamma=None).gamma == 0.99


def test_no_default_depends_on_the_episodes():
    assert [s.name for s in Settings(episodes=10).differences(Settings())] == ["episodes"]


@pytest.mark.parametrize("schedule", ["multiply", "linear"])
def test_another_schedule_keeps_the_default_pace(schedule):
    assert 0.3 < Run(Settings(epsilon_schedule=schedule)).train(100).rates.epsilon < 0.6


def test_what_an_agent_ignores_has_no_effect():
    plain, costly = (
        Run(Settings(agent="propagation", **more)).train(50) for more in ({}, {"step_cost": 1})
    )
    assert np.array_equal(plain.q, costly.q)
    assert [setting.name for setting in costly.settings.ignored] == ["step_cost"]


def test_gymnasiums_own_arguments_become_settings():
    settings = Settings(env_arg=["is_slippery=False", "map_name=8x8"])
    assert (settings.slippery, settings.map, settings.max_steps) == (False, "8x8", 200)


@pytest.mark.parametrize(
    "name", [n for n in preset_names() if read_recipe(preset_path(n)).is_a_run]
)
@pytest.mark.usefixtures("uncompiled_loop")
def test_the_flags_shown_for_a_preset_give_the_same_settings(qtui, name):
    settings = Settings(preset=name, episodes=0)
    assert qtui(f"train --json {settings.flags()}").json["settings"] == settings.as_dict()
    assert pickle.loads(pickle.dumps(settings)) == settings


def test_users_text_is_quoted_in_a_command():
    flags = Settings(env="Taxi", env_arg="render_mode=$(boom); x").flags()
    assert shlex.split(flags)[-1] == "render_mode='$(boom); x'"


@given(st.floats(-1e9, 1e9), st.integers(5, 9))
def test_a_fitted_number_fits_and_is_close(value, width):
    text = fit(value, width)
    scale = {"k": 1e3, "M": 1e6, "G": 1e9}.get(text[-1], 1)
    assert len(text) <= width
    assert float(text.rstrip("kMG")) * scale == pytest.approx(value, rel=0.05, abs=0.001)


def test_numbers_in_sentences():
    assert [brief(x) for x in (0.225, -1, 1300, 0, 1e-7)] == ["0.225", "-1", "1,300", "0", "1e-07"]
    assert [abbreviate(x) for x in (950, 1500, 7.2e7)] == ["950", "1.5k", "72M"]


def test_making_settings_imports_no_module_and_a_copy_reads_no_file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "loud.py").write_text("open('imported', 'w').close()")
    settings = pickle.loads(pickle.dumps(Settings(env="loud:Loud-v0").replace(alpha=0.5)))
    assert "loud:Loud-v0" in repr(settings) and not (tmp_path / "imported").exists()
    with pytest.raises(QtuiError, match="loud does not register"):
        Run(settings)
    (lake := tmp_path / "lake.txt").write_text("SF\nHG")
    settings = Settings(map=lake)
    lake.unlink()
    assert pickle.loads(pickle.dumps(settings.replace(seed=1))).world.shape == (2, 2)


def test_a_map_in_a_settings_file_may_be_too_long_to_be_a_file_name(tmp_path):
    rows = ("· " * 9 + ".\n") * 10 + "S " + "· " * 8 + "1"
    (path := tmp_path / "grid.toml").write_text(f'env = "grid"\nmap = """{rows}"""', "utf-8")
    assert Settings(config=path).world.shape == (11, 10)

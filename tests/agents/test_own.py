"""A user's own agent: as a function, as a file, and when it goes wrong."""

import json
import random
import textwrap

import numpy as np
import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

import qtui
from qtui import Run, Settings
from qtui.cli import run as command
from qtui.errors import AgentError, QtuiError
from qtui.jit import Mode

HEAD = "def update(q, state, action, reward, next_state, terminated, alpha, gamma"
HYSTERETIC = f"""{HEAD}, doubt=0.5):
    error = reward + (0 if terminated else gamma * q[next_state].max()) - q[state, action]
    q[state, action] += alpha * error * (1 if error > 0 else doubt)
"""
WHOLE = """
from typing import NamedTuple
from qtui.agents.base import Method, move_towards
from qtui.agents.choice import best_value, choose
from qtui.arrays import Table

class Mine(NamedTuple):
    table: Table
    tries: Table

    @property
    def q(self):
        return self.table

    def act(self, state, rates, rng):
        return choose(self.table, state, rates, rng)

    def reward(self, step):
        self.tries[step.state, step.action] += 1

    def learn(self, step, rates, rng):
        self.reward(step)
        future = 0.0 if step.ended else best_value(self.table, step.next_state, rates)
        return move_towards(self.table, step, future, rates)

METHOD = Method("mine", "", lambda start: Mine(start.table(), 0 * start.table()))
"""


def q_learning(q, state, action, reward, next_state, terminated, alpha, gamma):
    future = 0.0 if terminated else q[next_state].max()
    q[state, action] += alpha * (reward + gamma * future - q[state, action])


def sarsa(q, state, action, reward, next_state, next_action, terminated, alpha, gamma):
    future = 0.0 if terminated else q[next_state, next_action]
    q[state, action] += alpha * (reward + gamma * future - q[state, action])


@pytest.fixture
def file(tmp_path):
    def write(text, name="mine.py"):
        (path := tmp_path / name).write_text(textwrap.dedent(text))
        return str(path)

    return write


def is_compiled(run):
    return run.is_compiled and run.player.agent.update_at != 0


@hypothesis_settings(max_examples=12, deadline=None, derandomize=True)
@given(
    st.sampled_from([(q_learning, "q-learning"), (sarsa, "sarsa")]),
    st.sampled_from([{}, {"env": "Taxi", "mask": True}]),
    st.sampled_from([Mode.COMPILED, Mode.INTERPRETED]),
    st.integers(0, 1000),
)
def test_a_function_gives_the_built_in_agents_table(agents, world, mode, seed):
    own, built_in = (Settings(agent=each, seed=seed, episodes=15, **world) for each in agents)
    assert np.array_equal(Run(own, mode=mode).train().q, Run(built_in).train().q)


@pytest.mark.parametrize(
    "best",
    [
        "np.max(q[next_state])",
        "max(q[next_state])",
        "q[next_state][np.argmax(q[next_state, :])]",
        "highest(q, next_state)",
        "max([q[next_state][a] for a in ACTIONS])",
    ],
)
def test_what_students_write_compiles(file, best):
    path = file(f"""
        import numpy as np
        ONE, ACTIONS = 1, [0, 1, 2, 3]

        def highest(table, state):
            return np.amax(table[state])

        {HEAD}):
            s, a = state, action
            q[s][a] = q[s][a] + alpha * (reward + gamma * ({best} * (ONE - terminated)) - q[s][a])
        """)
    run = Run(Settings(agent=path, episodes=200)).train()
    assert is_compiled(run)
    assert np.array_equal(run.q, Run(Settings(episodes=200)).train().q)


def test_a_keyword_default_is_a_live_setting_of_the_run_and_its_file(file, tmp_path):
    path = file(HYSTERETIC)
    assert Settings(agent=path).doubt == 0.5
    run = Run(Settings(agent=path, doubt="1")).train(100)
    assert np.array_equal(run.q, Run().train(100).q)
    run.change(doubt=0)
    run.save(tmp_path / "run.qtui")
    before, again = run.q.copy(), qtui.load(tmp_path / "run.qtui", Settings(agent=path))
    assert np.array_equal(run.train(200).q, again.train(200).q)
    assert (run.q >= before).all() and again.changes == run.changes
    with pytest.raises(QtuiError, match="Did you mean doubt"):
        Settings(agent=path, dout=1).check()


def test_settings_keep_the_file_as_it_was_until_they_are_reloaded(file):
    settings = Settings(agent=file(HYSTERETIC))
    settings.check()
    file(HYSTERETIC.replace("0.5", "0.25"))
    assert (settings.replace(seed=1).doubt, settings.reloaded().doubt) == (0.5, 0.25)


def test_a_constant_that_changes_in_a_notebook_is_seen():
    space = {"__name__": "__main__", "VALUE": 2.0}
    exec("def update(q, state, action):\n    q[state, action] = VALUE", space)
    first = Settings(agent=space["update"], episodes=5)
    first.check()
    space["VALUE"] = 3.0
    runs = Run(first), Run(Settings(agent=space["update"], episodes=5))
    assert [run.train().q.max() for run in runs] == [2, 3]


def test_choose_replaces_epsilon_greedy():
    def choose(q, state, rng, temperature=2.0):
        return 1 if rng.random() < 1 / temperature else 2

    run = Run(Settings(agent=(q_learning, choose), episodes=50)).train()
    assert is_compiled(run)
    assert (run.visits.sum(axis=0) > 0).tolist() == [False, True, True, False]
    assert "epsilon" not in run.settings.as_dict()
    assert not Run(run.settings.replace(temperature=1)).train().visits[:, 2].any()


COUNTS = {}


def test_code_that_cannot_compile_runs_as_python_and_a_seed_still_fixes_it(capsys):
    def update(q, state, action, reward):
        COUNTS[state] = COUNTS.get(state, 0) + 1
        q[state, action] = COUNTS[state] + random.random() + np.random.rand()

    first, second = (Run(Settings(agent=update, episodes=20)).train() for _ in range(2))
    assert np.array_equal(first.q, second.q) and first.q.max() > 10 and not COUNTS
    assert "runs as plain Python, which is slower, since it draws" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("q[state, action + 7] = 0", r"mine.py:5: IndexError: index \d+ is out of bounds"),
        ("q[state, action] = 1 // int(reward)", "mine.py:5: ZeroDivisionError"),
        ("q[state, action] = np.log(-1.0)", r"mine.py:2: update would make Q\(8, \d\) nan"),
        ("q[0, 0] = np.nan", r"mine.py made Q\(0, 0\) nan"),
        ("while q[0, 0] < 9: q[15, 0] += 1e-20", "mine.py:5: .* endless loop"),
        ("raise SystemExit(3)", "mine.py:5: SystemExit"),
    ],
)
def test_a_fault_is_a_message_and_leaves_the_run_whole(file, tmp_path, line, words):
    path = file(f"""\
        import numpy as np
        def update(q, state, action, reward):
            q[state, action] *= 0.5
            if state == 8:
                {line}
        """)
    run = Run(Settings(agent=path, episodes=50))
    with pytest.raises(AgentError, match=words):
        run.train()
    assert np.isfinite(run.q).all() and run.visits.sum() == run.steps > 0
    run.save(tmp_path / "run.qtui")
    assert np.array_equal(qtui.load(tmp_path / "run.qtui").q, run.q)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("def update(q, state\n", "SyntaxError.*mine.py:1"),
        ("def updat(q): pass", "no function called update. Is it updat"),
        ("def update(q, s): q[s] = 0", "mine.py:1: qtui has no s .* Did you mean state"),
        ("def update(q, reward): return reward", "must take q and change it"),
        ("def update(q, seed=1): q[0] = 0", "qtui has a seed already"),
        ("def update(q, jobs=1): q[0] = 0", "qtui has a jobs already"),
        ("def update(q, gamma=7): q[0] = 0", "mine.py: gamma must be a number from 0 to 1"),
        (HYSTERETIC + "def choose(q): return 4", "choose gave 4, and the actions are 0 to 3"),
        (HYSTERETIC + "def choose(q): pass", "choose gave None"),
    ],
)
def test_a_wrong_file_says_what_is_wrong(file, text, words):
    with pytest.raises(QtuiError, match=words):
        Run(Settings(agent=file(text)), mode=Mode.INTERPRETED).step()


@pytest.mark.usefixtures("uncompiled_loop")
def test_a_whole_agent_opens_without_its_code(file, tmp_path):
    path, saved = file(WHOLE), tmp_path / "run.qtui"
    run = Run(Settings(agent=path, episodes=100)).train()
    run.save(saved)
    qtui.load(saved).save(saved)
    again = qtui.load(saved, Settings(agent=path)).train(200)
    assert np.array_equal(again.player.agent.tries, run.train(200).visits)


def test_a_whole_agent_is_compiled_and_its_wrong_index_has_its_line(file):
    run = Run(Settings(agent=file(WHOLE))).train(100)
    assert run.is_compiled and np.array_equal(run.q, Run().train(100).q)
    run.player.agent = run.player.agent._replace(tries=np.zeros((1, 4)))
    with pytest.raises(AgentError, match=r"mine\.py:19: IndexError"):
        run.train()
    assert run.is_compiled and run.visits.sum() == run.steps


def test_opening_a_run_never_runs_its_agent(file, tmp_path, capsys):
    witness, saved = tmp_path / "ran", str(tmp_path / "run.qtui")
    path = file(HYSTERETIC)
    assert command(["train", "--agent", path, "--doubt", "0.9", "--save", saved]) == 0
    file(f"open({str(witness)!r}, 'w').close()\n{HYSTERETIC}")
    capsys.readouterr()
    assert command(["eval", saved, "--json"]) == 0
    assert "0.7" in capsys.readouterr().out
    assert command(["export", saved, str(tmp_path / "q.csv")]) == 0
    assert command(["train", "--from", saved, "--episodes", "10100"]) != 0
    assert "name that file yourself with --agent" in capsys.readouterr().err
    assert not witness.exists()
    going_on = ["train", "--from", saved, "--episodes", "10100", "--agent", path, "--json"]
    assert command(going_on) == 0
    assert json.loads(capsys.readouterr().out)["settings"]["doubt"] == 0.9


@pytest.mark.parametrize("engine", ["auto", "gymnasium"])
def test_it_is_compared_beside_built_ins_in_threads_and_in_processes(file, engine):
    vary = {"doubt": [1], "agent": [file(HYSTERETIC), q_learning, "q-learning"]}
    result = qtui.compare(Settings(episodes=60, engine=engine), vary=vary, seeds=2, jobs=2)
    steps = [[trial.steps for trial in variant.trials] for variant in result.variants]
    assert steps[1] == steps[2] and len(steps[0]) == 2
    assert result.variants[1].label == "doubt 1, q_learning"

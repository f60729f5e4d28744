"""The dashboard on a real pseudo-terminal."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from qtui import Run, Settings
from qtui.jit import Mode
from qtui.lab.snapshot import take_snapshot
from tests.benchmarks.measure import SEED, best_of, milliseconds, rate_of, report, times
from tests.terminal import QTUI, Terminal

EMPTY_APP = """
from textual.app import App
from textual.widgets import Label
class Empty(App):
    def compose(self):
        yield Label("paused")
Empty().run()
"""
FLAT_OUT = ("--speed", "max", "--episodes", 10**11, "--seed", SEED)
HUGE_LAKE = ("--map", "random:256:41", "--ice", 0.93)


def _seconds_to(pattern, **options):
    with Terminal(**options) as terminal:
        terminal.until(pattern)
        return time.monotonic() - terminal.started


def start_up():
    """From the command to the first frame"""

    def cold():
        with tempfile.TemporaryDirectory() as cache:
            return _seconds_to("paused", env={"NUMBA_CACHE_DIR": cache})

    ways = {
        "an empty Textual app": lambda: _seconds_to(
            "paused", program=(sys.executable, "-c", EMPTY_APP)
        ),
        "qtui": lambda: _seconds_to("paused"),
        "qtui, with a cold compile cache": cold,
    }
    rounds = [[way() for way in ways.values()] for _ in range(5)]
    medians = [statistics.median(column) for column in zip(*rounds, strict=True)]
    for what, seconds in zip(ways, medians, strict=True):
        report(what, milliseconds(seconds), times(seconds / medians[0]))
    with tempfile.TemporaryDirectory() as cache:
        for what, command in (("--help", "--help"), ("train, cold", "train"), ("train", "train")):
            env = os.environ | {"NUMBA_CACHE_DIR": cache}
            seconds = best_of(
                1, partial(subprocess.run, [*QTUI, command], env=env, capture_output=True)
            )
            report(f"all of qtui {what}", milliseconds(seconds))


def start_running(terminal):
    terminal.until("paused")
    terminal.press("space")
    terminal.until(r"max, \S+/s")
    terminal.run_for(1.5)


def key_delays(terminal, presses):
    """How long space takes to show that the run has paused."""
    delays, rng = [], random.Random(SEED)
    for _ in range(presses):
        for key, effect in (("space", "paused"), ("space", "running")):
            terminal.run_for(
                rng.uniform(0.3, 0.6) * (3 if terminal.link else 1) if effect == "paused" else 0.05
            )
            pressed = time.monotonic()
            terminal.press(key)
            terminal.until(effect)
            delays += [time.monotonic() - pressed] * (effect == "paused")
    return milliseconds(statistics.median(delays)), milliseconds(max(delays))


def keys():
    """From a key to its effect on the screen, while training flat out"""
    cases = {
        "4x4, 160x48": ((), (160, 48), None),
        "Taxi, 160x48": (("--env", "Taxi-v4"), (160, 48), None),
        "256x256 lake, 160x48": (HUGE_LAKE, (160, 48), None),
        "CartPole through Gymnasium, 160x48": (
            ("--env", "CartPole-v1", "--engine", "gymnasium"),
            (160, 48),
            None,
        ),
        "4x4, 120x36, over 32 KB/s": ((), (120, 36), 32_000),
        "Taxi, 120x36, over 32 KB/s": (("--env", "Taxi-v4"), (120, 36), 32_000),
    }
    report("", "median", "worst")
    for what, (flags, size, link) in cases.items():
        with Terminal(*FLAT_OUT, *flags, size=size, link=link) as terminal:
            start_running(terminal)
            report(what, *key_delays(terminal, 9 if link else 15))


def _processor_seconds(terminal):
    fields = Path(f"/proc/{terminal.process.pid}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")


def _episodes_a_second(terminal):
    readings = []
    for pause in (0, 2):
        terminal.run_for(pause)
        before = terminal.until(r"episode (\d+)")[1]
        readings.append((int(terminal.until(rf"episode (?!{before})(\d+)")[1]), time.monotonic()))
    (first, start), (last, end) = readings
    return (last - first) / (end - start)


def overhead():
    """What the dashboard itself costs, at 160x48"""
    alone = Run(Settings(seed=SEED)).train(200_000)
    steps_an_episode, shares = alone.steps / alone.episodes, []
    with Terminal(*FLAT_OUT, size=(160, 48)) as terminal:
        for _ in range(7):  # in turns, since the machine's speed drifts
            start_running(terminal)
            rate = _episodes_a_second(terminal) * steps_an_episode
            terminal.press("space")
            terminal.until("paused")
            shares.append(rate / rate_of("train", "--episodes", 2_000_000))
        terminal.run_for(1)
        written, used = len(terminal.output), _processor_seconds(terminal)
        terminal.run_for(5)
        idle = len(terminal.output) - written, (_processor_seconds(terminal) - used) / 5
    report("flat out, against qtui train; median of 7", f"{statistics.median(shares):.0%}")
    report("paused for five seconds", f"{idle[0]} bytes", f"{idle[1]:.1%} of a core")
    with Terminal("--episodes", 2000, size=(160, 48)) as terminal:
        terminal.until(r"0\.744 best")
        for _ in range(2):  # the first may have to wait for the compiler
            terminal.press("c")
            terminal.until("What shall vary")
            pressed = time.monotonic()
            terminal.press("enter")
            terminal.until("done in")
            seconds = time.monotonic() - pressed
            terminal.press("esc")
            terminal.until("Q-table")
    report("3 alphas x 32 seeds x 2,000 episodes, shown in", milliseconds(seconds))


def hang_up():
    """From a hang-up, flat out, until the run is saved and the process is gone"""
    for what, flags, stall in (
        ("4x4", (), 0),
        ("4x4, link stalled", (), 3),
        ("256x256 lake", HUGE_LAKE, 0),
    ):
        with Terminal(*FLAT_OUT, *flags, size=(160, 48)) as terminal:
            start_running(terminal)
            time.sleep(stall)
            terminal.hang_up()
            report(what, milliseconds(best_of(1, terminal.process.wait)))


def frames():
    """The cost of a frame at 160x48: the snapshot, and drawing every panel from it"""
    import asyncio

    from qtui.lab.session import Session
    from qtui.ui.app import Qtui

    async def cost(settings):
        session = Session(Run(settings, mode=Mode.COMPILED).train(3000))
        while not session.idle_seconds():
            session.work()
        app = Qtui(session)
        async with app.run_test(size=(160, 48)):
            app.worker.stop(patience=5)
            return best_of(20, lambda: app.dashboard.show(take_snapshot(session, assess=False)))

    worlds = {
        "4x4": {},
        "Taxi": {"env": "Taxi-v4"},
        "256x256 lake": {"map": HUGE_LAKE[1], "ice": 0.93},
    }
    for what, world in worlds.items():
        report(what, milliseconds(asyncio.run(cost(Settings(seed=SEED, **world)))))

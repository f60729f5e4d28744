"""Planning, scoring and files."""

import tempfile
from pathlib import Path

from qtui import Run, Settings
from qtui.files.run_file import load_run, save_run
from qtui.jit import Mode
from qtui.planning.exact import expected_return
from qtui.planning.planner import PLANNERS, Planner
from qtui.slices import finish
from tests.benchmarks.measure import SEED, best_of, milliseconds, report

SIZES = {
    "4x4": {},
    "Taxi": {"env": "Taxi-v4"},
    **{f"{side}x{side}": {"map": f"random:{side}:41", "ice": 0.93} for side in (32, 100, 256)},
}


def tools():
    """Planning, scoring and files, once compiled"""
    rows = {}
    with tempfile.TemporaryDirectory() as folder:
        for world in SIZES.values():
            for what, work in _tasks(Settings(seed=SEED, **world), Path(folder) / "run.qtui"):
                rows.setdefault(what, []).append(milliseconds(best_of(2, work)))
    report("", *SIZES)
    for what, cells in rows.items():
        report(what, *cells)


def _tasks(settings, path):
    world, run = settings.world, Run(settings).train(2000)

    def solve(method=PLANNERS[0]):
        return finish(Planner(world, settings, method, Mode.COMPILED).solving())

    def expect(policy):
        return finish(expected_return(world.model, world.max_steps, policy, Mode.COMPILED))

    optimal = solve().policy
    yield "value iteration", solve
    yield "policy iteration", lambda: solve(PLANNERS[1])
    yield "score of the optimal policy", lambda: expect(optimal)
    yield "best possible score", lambda: expect(None)
    yield "save", lambda: save_run(run, path)
    yield "open", lambda: load_run(path)

"""`qtui solve`"""

from pathlib import Path
from time import perf_counter
from typing import Any

import click

from qtui.analysis.table_view import TableView
from qtui.api.export import RUN_FORMATS, check_format, export_plan
from qtui.cli import options
from qtui.cli.output import notice, print_json, say, working
from qtui.config.registry import WORLD_SETTINGS
from qtui.jit import default_mode
from qtui.planning.planner import (
    MOST_SWEEPS,
    PLANNERS,
    POLICY_ITERATION,
    PROBLEM,
    TOLERANCE,
    Planner,
    PlanningMethod,
)
from qtui.slices import finish
from qtui.text import brief, counted
from qtui.training.scoring import finding_best, near_best, scoring

_USED = (*WORLD_SETTINGS, *(setting.name for setting in (*PROBLEM, TOLERANCE)))


@click.command(cls=options.Command)
@click.option(
    "--method",
    type=click.Choice([*map(str, PLANNERS)]),
    default=str(PLANNERS[0]),
    help="How to plan.",
)
@click.option(
    "--save", type=options.FILE, metavar="FILE", help="Write the table, as `export` would."
)
@options.json_option
@options.ascii_option
@options.settings_options(_USED)
def solve(method: str, save: Path | None, as_json: bool, **flags: Any) -> None:
    """Find the optimal table by value iteration or policy iteration."""
    settings, mode = options.settings_from(flags), default_mode()
    options.check_outputs(save)
    if save:
        check_format(save, RUN_FORMATS)
    options.tell_unused(flags, _USED)
    world = settings.world
    with working("Solving"):
        planner = Planner(world, settings, PlanningMethod(method), mode)
        best = finish(finding_best(world, mode))
        started = perf_counter()
        finish(planner.solving())
        seconds = perf_counter() - started
        score = finish(scoring(world, planner.policy, 0, mode))
    if not planner.converged:
        notice(f"The values had not settled after {MOST_SWEEPS:,} sweeps. Try a gamma below 1.")
    elif best is not None and score.value < near_best(best) and settings.gamma < 1:
        notice(
            f"This table is optimal for gamma {brief(settings.gamma, 6)}, which makes light of "
            "distant rewards. The score does not: try a gamma nearer 1."
        )
    if save:
        export_plan(settings, planner, save)
    if as_json:
        print_json(
            {
                "settings": {k: v for k, v in settings.as_dict().items() if k in _USED},
                "method": method,
                "score": score.value,
                "best": best,
                "start_value": planner.start_value,
                "sweeps": planner.sweeps,
                "rounds": planner.rounds,
                "converged": planner.converged,
                "seconds": seconds,
                "policy": planner.policy.tolist(),
                "q": planner.table().tolist(),
            }
        )
        return
    from qtui.cli.pictures import print_policy, score_line

    rounds = f" in {counted(planner.rounds, 'round')}" if method == POLICY_ITERATION else ""
    say(f"{world.title} · {method} · gamma {brief(settings.gamma, 6)}")
    print_policy(TableView.of_planner(world, planner))
    effort = f"{counted(planner.sweeps, 'sweep')}{rounds}, {brief(seconds, 2)} s"
    say("", f"{effort}; the start is worth {planner.start_value:.6f}")
    say(score_line(score, best, 0))

"""`qtui compare`, where the variants are planners."""

from collections.abc import Collection

from qtui.api.planners import PlannerComparison, compare_planners, settings_of
from qtui.api.solve import settings_used
from qtui.cli import options, output
from qtui.cli.output import notice, say
from qtui.cli.reading import read_world
from qtui.experiments.planners import PLANNER_CURVES
from qtui.experiments.variants import Experiment
from qtui.training.history import CurveName


def plan_all(experiment: Experiment, typed: Collection[str]) -> PlannerComparison:
    """`typed` names the flags that were given, so that the useless ones can be pointed out."""
    every = [*map(settings_of, experiment.variants)]
    for settings in every:
        read_world(settings)
    used = {"agent", "preset", "config", *settings_used(all(s.world.exact for s in every))}
    messages = [m for each in every for m in options.notices_about(each, used & {*typed})]
    messages += [f"Planners ignore {name.replace('_', '-')}." for name in typed if name not in used]
    for message in dict.fromkeys(messages):
        notice(message)
    with output.signals_interrupt(), output.progress_bar("Planning", len(every)) as show:
        return compare_planners(experiment, show)


def print_planners(result: PlannerComparison) -> None:
    from qtui.render.comparison import draw_sweeps

    say(result.title)
    for name in result.experiment.curves or PLANNER_CURVES[:1]:
        picture = output.canvas(15, 80)
        say("", draw_sweeps(picture, result, CurveName(name)), picture)
    say("", output.variant_table(result.table()), "", *result.notes())

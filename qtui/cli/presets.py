"""`qtui presets`"""

from itertools import groupby

import click

from qtui.cli.options import ascii_option
from qtui.cli.output import say
from qtui.config.presets import preset_names, preset_path, read_presets, read_recipe
from qtui.config.settings import Settings
from qtui.experiments.variants import make_experiment


@click.command()
@click.argument("name", required=False)
@ascii_option
def presets(name: str | None) -> None:
    """List the presets, or the commands that one stands for."""
    if name is None:
        width = max(map(len, preset_names()))
        groups = groupby(read_presets().items(), lambda pair: pair[1].group)
        for group, members in groups:
            say(f"# {group}")
            say(*(f"{each:{width}}  {recipe.description}" for each, recipe in members))
        return
    recipe = read_recipe(preset_path(name))
    say(f"# {recipe.description}")
    experiment = make_experiment({"preset": name})
    if recipe.is_a_run:
        say(f"qtui {'solve' if recipe.planner else 'train'} {Settings(preset=name).flags()}")
    if recipe.vary:
        varied = [f"--vary {v.key}={','.join(map(v.show, v.values))}" for v in experiment.varied]
        shared = Settings(preset=name).flags(without=tuple(each.name for each in experiment.varied))
        say(f"qtui compare {shared} {' '.join(varied)} --seeds {experiment.seeds} --by {recipe.by}")
    elif recipe.variants:
        say(*(f"qtui train {Settings(**each.choices).flags()}" for each in experiment.variants))

"""`qtui presets`"""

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
        for each, recipe in read_presets().items():
            say(f"{each:{width}}  {recipe.description}")
        return
    recipe = read_recipe(preset_path(name))
    say(f"# {recipe.description}")
    for variant in make_experiment({"preset": name}).variants:
        say(f"qtui train {Settings(**variant.choices).flags()}")

"""`qtui` and `qtui resume`: the dashboard."""

import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from qtui.cli import options
from qtui.cli.output import notice, wants_ascii
from qtui.config.presets import Recipe, preset_path, read_recipe
from qtui.config.settings import Settings
from qtui.errors import QtuiError, nearest
from qtui.files.autosave import autosaves
from qtui.files.run_file import is_run_file, load_run
from qtui.jit import Mode, default_mode
from qtui.lab.reading import UNNOTICED_SECONDS, Reading, world_of
from qtui.lab.speed import DEFAULT_SPEED, read_speed
from qtui.text import counted
from qtui.training.run import Run

_MODULES = {
    "resume": "dashboard:resume",
    "train": "train:train",
    "solve": "solve:solve",
    "compare": "compare:compare",
    "tune": "tune:tune",
    "eval": "evaluate:evaluate",
    "export": "export:export",
    "new": "new:new",
    "presets": "presets:presets",
}


class Commands(options.Command, click.Group):
    """Imports a command only when it is wanted, so that the dashboard starts sooner."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _MODULES:
            is_a_path = "." in cmd_name
            hint = (
                " To open a run, use `qtui resume`." if is_a_path else nearest(cmd_name, _MODULES)
            )
            raise click.UsageError(f"There is no command {cmd_name!r}.{hint}")
        command: click.Command = resolve_name(f"qtui.cli.{_MODULES[cmd_name]}")
        return command

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        super().format_options(ctx, formatter)


def _display_options(command: Callable[..., Any]) -> Callable[..., Any]:
    speed = click.option(
        "--speed", default=str(DEFAULT_SPEED), metavar="N|max", help="Steps a second, when running."
    )
    theme = click.option(
        "--theme",
        type=click.Choice(["dark", "light"]),
        default="dark",
        envvar="QTUI_THEME",
        help="Also set by QTUI_THEME.",
    )
    return speed(theme(options.ascii_option(command)))


@click.group(
    cls=Commands,
    invoke_without_command=True,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
)
@click.version_option(package_name="qtui", message="qtui %(version)s")
@_display_options
@options.settings_options()
@click.pass_context
def qtui(context: click.Context, /, speed: str, theme: str, **flags: Any) -> int | None:
    """A terminal laboratory for tabular reinforcement learning.

    With no command it opens the dashboard, paused at episode 0.
    """
    typed = options.given(flags)
    if command := context.invoked_subcommand:
        if typed:
            flag = min(typed).replace("_", "-")
            raise QtuiError(f"Settings go after the command: qtui {command} --{flag} ...")
        return None
    settings = Settings(**typed)
    reading = Reading(settings)
    if not (is_read := reading.work(UNNOTICED_SECONDS)):
        settings = reading.stand_in
    notices = options.notices_about(settings, typed)
    run = Run(settings, mode=_eager())
    recipe = _recipe_in(typed)
    if not (recipe and recipe.watch) and (last := next(autosaves(), None)):
        _, header = last
        episodes = counted(header.position.episode, "episode")
        notices.append(
            f"To resume your last run ({header.title}, {episodes}), press o or run `qtui resume`."
        )
    return _show(run, notices, speed, theme, None if is_read else reading, recipe)


def _recipe_in(typed: dict[str, Any]) -> Recipe | None:
    """The preset or settings file whose lesson to show, unless the flags change its subject."""
    path = typed.get("config") or (typed.get("preset") and preset_path(typed["preset"]))
    if not path or "env" in typed:
        return None
    recipe = read_recipe(Path(path))
    return None if recipe.planner and "agent" in typed else recipe


@click.command(cls=options.Command)
@click.argument("run", type=options.FILE, required=False)
@options.trust_option
@click.option("--agent", metavar="FILE.py", help="Allow the run's own agent to go on.")
@_display_options
def resume(run: Path | None, env: str | None, agent: str | None, speed: str, theme: str) -> int:
    """Open the dashboard on a saved run; by default, the last autosave."""
    path = run or next((path for path, _ in autosaves()), None)
    if path is None:
        raise QtuiError("There is no autosave to resume yet. Run `qtui`, or name a run file.")
    choices = {"env": env, "agent": agent}
    world = world_of(path, choices) if is_run_file(path) else None
    if world and not (reading := Reading(world)).work(UNNOTICED_SECONDS):
        from qtui.lab.file_commands import open_file

        reading.name, reading.then = path.name, lambda session, _: open_file(session, path, choices)
        return _show(Run(reading.stand_in, mode=_eager()), [], speed, theme, reading)
    return _show(load_run(path, env, _eager(), agent=agent), [], speed, theme)


def _show(
    run: Run,
    notices: list[str],
    speed: str,
    theme: str,
    reading: Reading | None = None,
    recipe: Recipe | None = None,
) -> int:
    from qtui.ui.launch import launch

    plain, light = wants_ascii(sys.stderr.encoding), theme == "light"
    return launch(run, notices, read_speed(speed), plain, light, notice, reading, recipe)


def _eager() -> Mode:
    """The dashboard steps in plain Python while the loop compiles, so that it opens at once."""
    return Mode.EAGER if default_mode() is Mode.COMPILED else default_mode()

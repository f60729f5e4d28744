"""`qtui` and `qtui resume`: the dashboard."""

import os
import shlex
import sys
from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import click

from qtui.cli import options
from qtui.cli.output import notice, wants_ascii
from qtui.config.settings import Settings
from qtui.errors import QtuiError, nearest
from qtui.files.autosave import autosaves
from qtui.files.run_file import load_run
from qtui.jit import Mode, default_mode
from qtui.lab.speed import DEFAULT_SPEED, read_speed
from qtui.text import counted
from qtui.training.run import Run

_HOMES = {
    "resume": "dashboard:resume",
    "train": "train:train",
    "solve": "solve:solve",
    "compare": "compare:compare",
    "eval": "evaluate:evaluate",
    "export": "export:export",
    "presets": "presets:presets",
}


class Commands(options.Command, click.Group):
    """Imports a command only when it is wanted, so that the dashboard starts sooner."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_HOMES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command:
        if cmd_name not in _HOMES:
            hint = (
                " To open a run, use `qtui resume`."
                if "." in cmd_name
                else nearest(cmd_name, _HOMES)
            )
            raise click.UsageError(f"There is no command {cmd_name!r}.{hint}")
        command: click.Command = resolve_name(f"qtui.cli.{_HOMES[cmd_name]}")
        return command

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        self.format_commands(ctx, formatter)
        super().format_options(ctx, formatter)


def _looks(command: Callable[..., Any]) -> Callable[..., Any]:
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
@_looks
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
    notices = options.notices_about(settings, typed)
    run = Run(settings, mode=_eager())
    if last := next(autosaves(), None):
        episodes = counted(last[1].position.episode, "episode")
        notices.append(
            f"To resume your last run ({last[1].title}, {episodes}), press o or run `qtui resume`."
        )
    return _show(run, notices, speed, theme)


@click.command(cls=options.Command)
@click.argument("run", type=options.FILE, required=False)
@options.trust_option
@_looks
def resume(run: Path | None, env: str | None, speed: str, theme: str) -> int:
    """Open the dashboard on a saved run; by default, the last autosave."""
    path = run or next((path for path, _ in autosaves()), None)
    if path is None:
        raise QtuiError("There is no autosave to resume yet. Run `qtui`, or name a run file.")
    return _show(load_run(path, env, _eager()), [], speed, theme)


def _show(run: Run, notices: list[str], speed: str, theme: str) -> int:
    steps_a_second = read_speed(speed)
    if (
        not all(stream and stream.isatty() for stream in (sys.stdin, sys.stdout, sys.stderr))
        or os.environ.get("TERM") == "dumb"
    ):
        raise QtuiError(
            "The dashboard needs a terminal. Without one, use `qtui train`; over SSH, try `ssh -t`."
        )
    from qtui.lab.session import Session
    from qtui.ui.launch import launch

    session = Session(run, steps_a_second)
    for message in notices:
        session.tell(message)
    ending = launch(session, wants_ascii(sys.stderr.encoding), light=theme == "light")
    if ending.failure:
        notice(f"The run was not autosaved. {ending.failure}")
    elif ending.autosave:
        env = session.run.settings.env
        trust = f" --env {shlex.quote(env)}" if ":" in env else ""
        notice(f"Autosaved at episode {session.run.episodes:,}. To go on: qtui resume{trust}")
    return ending.status


def _eager() -> Mode:
    return Mode.EAGER if default_mode() is Mode.COMPILED else default_mode()

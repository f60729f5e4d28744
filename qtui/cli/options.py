"""A flag for every setting, and the way from flags to `Settings`."""

import re
import shlex
import sys
from collections.abc import Callable, Collection, Mapping
from contextlib import redirect_stdout
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import Any, TypeVar

import click

from qtui.cli.output import notice
from qtui.cli.reading import read_world
from qtui.config.presets import read_recipe
from qtui.config.registry import BUILT_IN, GROUPS, SETTINGS, is_own, merge_choices, method_called
from qtui.config.settings import Settings
from qtui.errors import QtuiError
from qtui.files.atomic import check_writable
from qtui.settings import Setting

F = TypeVar("F", bound=Callable[..., Any])

FILE = click.Path(path_type=Path, readable=False)


def _reserve_stdout(context: click.Context, _: click.Parameter, wanted: bool) -> bool:
    """A user's environment may print, and that must not get into the JSON."""
    if wanted:
        context.meta["stdout"] = sys.stdout
        context.with_resource(redirect_stdout(sys.stderr))
    return wanted


json_option = click.option(
    "--json",
    "as_json",
    is_flag=True,
    callback=_reserve_stdout,
    help="Print one JSON value instead.",
)


def output_option(*names: str, help: str) -> Callable[[F], F]:
    """For a file that the command writes."""
    return click.option(*names, type=FILE, metavar="FILE", help=help)


cluster_option = click.option(
    "--cluster", metavar="ADDRESS", help="Hand the runs to a Dask scheduler."
)
trust_option = click.option(
    "--env", metavar="MODULE:ID", help="Allow the import of the run's own world."
)


def _note_ascii(context: click.Context, _: click.Parameter, wanted: bool) -> None:
    if wanted:
        context.meta["ascii"] = True


ascii_option = click.option(
    "--ascii", is_flag=True, expose_value=False, callback=_note_ascii, help="Draw in ASCII only."
)


class SettingOption(click.Option):
    """Passes on what was typed, for the setting to check."""

    def __init__(self, *arguments: Any, group: str, **details: Any) -> None:
        super().__init__(*arguments, **details)
        self.group = f"{group} settings"


def _flag_for(setting: Setting[Any], group: str, hidden: bool) -> Callable[[F], F]:
    flag, words = f"--{setting.key}", setting.help
    if setting.metavar and setting.choices:
        words += f" One of {setting.accepts}."
    details: dict[str, Any] = {
        "cls": SettingOption,
        "group": group,
        "help": words,
        "hidden": hidden,
    }
    if setting.kind is bool:
        return click.option(f"{flag}/--no-{setting.key}", setting.name, default=None, **details)
    metavar = setting.metavar or "|".join(setting.choices) or ("N" if setting.kind is int else "X")
    return click.option(
        flag, setting.name, metavar=metavar, multiple=setting.kind is dict, **details
    )


class Command(click.Command):
    """Lists the settings in groups, after the command's own options."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """The settings of a user's agent become flags, so it is read first."""
        if any(parameter.name == "preset" for parameter in self.params):
            with redirect_stdout(sys.stderr):
                own = [each for agent in self._agents_in(args) for each in method_called(agent).own]
            flags = click.Command(None)
            for setting in {each.name: each for each in own if each.name not in BUILT_IN}.values():
                _flag_for(setting, "Your agent's", hidden=False)(flags)
            ctx.meta[self] = flags.params  # type: ignore[index]
        return super().parse_args(ctx, args)

    def get_params(self, ctx: click.Context) -> list[click.Parameter]:
        return [*super().get_params(ctx), *ctx.meta.get(self, ())]  # type: ignore[call-overload]

    def _agents_in(self, args: list[str]) -> list[str]:
        """The user's own agents that a command line names, directly or in a settings file."""
        if isinstance(self, click.Group) and args and not args[0].startswith("-"):
            return []  # a subcommand follows, and will read them itself
        found, files = [], list[str]()
        for before, word in pairwise(["", *args]):
            flag, _, value = word.partition("=") if word.startswith("--") else (before, "", word)
            if flag == "--agent":
                found.append(value)
            elif flag == "--vary" and value.startswith("agent="):
                found += _values_in(value)
            elif flag == "--vary" and value.startswith("config="):
                files += _values_in(value)
            elif flag == "--config" and value:
                files.append(value)
        found += [str(read_recipe(Path(file)).settings.get("agent")) for file in files]
        return [agent.strip() for agent in found if is_own(agent.strip())]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Options": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                sections.setdefault(getattr(parameter, "group", "Options"), []).append(record)
        for title, records in sections.items():
            with formatter.section(title):
                formatter.write_dl(records, col_max=24)


def _values_in(varied: str) -> list[str]:
    """Of NAME=A,B."""
    words = re.split("[,;]", varied.partition("=")[2])
    return [word.strip() for word in words if word.strip()]


def _only_one(_: click.Context, option: click.Parameter, values: tuple[Any, ...]) -> Any:
    """Click would drop all but the last, without a word."""
    if len(set(values)) > 1:
        varied = shlex.quote(f"{option.name}={','.join(map(str, values))}")
        raise QtuiError(f"Give one --{option.name}. To compare them: qtui compare --vary {varied}")
    return values[0] if values else None


def settings_options(used: Collection[str] = SETTINGS.keys()) -> Callable[[F], F]:
    """Add --preset, --config and every flag. Help lists those that the command uses."""

    def decorate(command: F) -> F:
        for group, settings in reversed(GROUPS.items()):
            for setting in reversed(settings):
                command = _flag_for(setting, group, hidden=setting.name not in used)(command)
        once = partial(click.option, multiple=True, callback=_only_one)
        config = once("--config", type=FILE, metavar="FILE", help="Read settings from TOML.")
        preset = once("--preset", metavar="NAME", help="Start from one of `qtui presets`.")
        return preset(config(command))

    return decorate


def tell_unused(flags: Mapping[str, Any], used: Collection[str]) -> None:
    for name in given(flags):
        if name in SETTINGS and name not in used:
            notice(f"{click.get_current_context().info_name} ignores {SETTINGS[name].key}.")


def check_outputs(*paths: Path | None, source: Path | None = None) -> None:
    """Refuse, before any work, a path that cannot be written, is given twice, or is `source`."""
    taken = {source.resolve()} if source else set()
    for path in filter(None, paths):
        check_writable(path)
        if path.resolve() in taken:
            raise QtuiError(f"{path} is named twice. Give each file a path of its own.")
        taken.add(path.resolve())


def given(flags: Mapping[str, Any]) -> dict[str, Any]:
    """The flags that the user typed."""
    return {name: value for name, value in flags.items() if value is not None and value != ()}


def choices_in(flags: Mapping[str, Any]) -> dict[str, Any]:
    return merge_choices(**given(flags))


def settings_from(flags: Mapping[str, Any], saved: Settings | None = None) -> Settings:
    """The settings that the flags ask for, over saved ones if any. Prints their notices."""
    typed = given(flags)
    settings = saved.replace(**choices_in(flags)) if saved else Settings(**typed)
    read_world(settings)
    for message in notices_about(settings, typed):
        notice(message)
    return settings


def notices_about(settings: Settings, typed: Collection[str]) -> list[str]:
    """With a line for each chosen setting that has no effect, unless a preset chose it."""
    from_preset = "preset" in typed and "config" not in typed
    ignored = [s for s in settings.ignored if s.name in typed or not from_preset]
    return [*settings.notices, *map(settings.why_ignored, ignored)]

"""Which variants share a line or a small panel, and the checking of `curves` and `against`."""

from collections.abc import Collection, Iterable, Sequence
from typing import Any, NamedTuple

from qtui.config.registry import setting_called
from qtui.config.settings import Settings
from qtui.errors import QtuiError, nearest
from qtui.experiments.variants import BUNDLES, Experiment, label_of, show_value
from qtui.training.history import CurveName

MOST_LINES = 6
"""More than this in one panel is a tangle."""

Group = dict[str, int]
"""Variants' numbers, by what tells them apart within the group."""


def with_panels(
    experiment: Experiment,
    curves: str | Iterable[str] | None,
    against: str | None,
    known: Collection[str],
) -> Experiment:
    """What is given replaces what a preset chose, and both are checked."""
    curves = experiment.curves if curves is None else curves
    against = experiment.against if against is None else against
    return experiment._replace(
        curves=_read_curves(curves, known), against=against and _read_against(against, experiment)
    )


def _read_curves(given: str | Iterable[str], known: Collection[str]) -> tuple[CurveName, ...]:
    words = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
    typed = [word.strip().lower() for each in words for word in str(each).split(",")]
    by_key = {name.replace(" ", "-"): CurveName(name) for name in known}
    keys = [word.replace(" ", "-").replace("_", "-") for word in typed if word]
    for key in keys:
        if key not in by_key:
            raise QtuiError(
                f"There is no curve called {key!r} here.{nearest(key, by_key)} "
                f"Choose from {', '.join(by_key)}."
            )
    return tuple(by_key[key] for key in dict.fromkeys(keys))


def _read_against(key: str, experiment: Experiment) -> str:
    name = {"method": "agent"}.get(key, key) if isinstance(key, str) else str(key)
    name = name if name in BUNDLES else setting_called(name).name
    if name not in (names := differing(experiment)):
        hint = f" These do: {', '.join(names).replace('_', '-')}." if names else ""
        raise QtuiError(f"To plot against {key}, it must vary from variant to variant.{hint}")
    return name


def differing(experiment: Experiment) -> list[str]:
    """The settings that are varied, or in which the listed variants differ."""
    every = [variant.choices for variant in experiment.variants]
    names = dict.fromkeys(name for choices in every for name in choices)
    varied = [each.name for each in experiment.varied if len(each.values) > 1]
    listed = [n for n in names if any(each.get(n) != every[0].get(n) for each in every)]
    return [*dict.fromkeys([*varied, *listed])]


def naming_columns(
    experiment: Experiment, every: Sequence[Settings | None]
) -> tuple[list[str], list[list[str]]]:
    """For CSV: headings; and for each variant, its label and its value of each that differs."""
    names = [*dict.fromkeys([*(each.name for each in experiment.varied), *differing(experiment)])]
    rows = []
    for index, settings in enumerate(every):
        rows.append([experiment.variants[index].label])
        for name in names:
            value = experiment.value_in(index, name)
            value = settings.as_dict().get(name) if value is None and settings else value
            rows[-1].append("" if value is None else show_value(name, value))
    return ["variant", *names], rows


def name_of_worlds(every: Sequence[Settings]) -> str:
    """The world's title; or where that differs, what kinds of world there are."""
    titles = {settings.world.title for settings in every}
    kinds = dict.fromkeys(settings.world.env_id for settings in every)
    return titles.pop() if len(titles) == 1 else ", ".join(kinds)


class Point(NamedTuple):
    variant: int
    value: Any
    """None if the variant leaves the setting at its default."""
    shown: str


def lines_along(experiment: Experiment, name: str) -> dict[str, list[Point]]:
    """The variants that differ only in this setting, by a label for all else about them."""
    varied = next((each for each in experiment.varied if each.name == name), None)
    others = [each for each in differing(experiment) if each != name]
    lines: dict[str, list[Point]] = {}
    for index, (label, choices) in enumerate(experiment.variants):
        value = experiment.value_in(index, name)
        if varied:
            rest = f", {label}, ".replace(f", {label_of({name: value})}, ", ", ", 1)[2:-2]
        else:
            rest = label_of({each: choices[each] for each in others if each in choices})
        shown = "default" if value is None else show_value(name, value)
        lines.setdefault(rest, []).append(Point(index, value, shown))
    if not varied and all(len(points) == 1 for points in lines.values()):
        # Listed variants may differ in many settings, and their own labels say it better.
        labelled = {
            experiment.variants[points[0].variant].label: points for points in lines.values()
        }
        return labelled if len(labelled) == len(lines) else lines
    return lines


def small_panels(experiment: Experiment, shown: Sequence[int]) -> dict[str, Group]:
    """By title. A panel has a line for each value of one setting, or else one variant alone."""
    fewest = min((len(each.values) for each in experiment.varied if each.values[1:]), default=0)
    # In a large grid, a few more lines to a panel are better than a panel for each variant.
    most = max(MOST_LINES, min(fewest, 2 * MOST_LINES) if fewest < len(shown) else 0)
    usable = [each for each in experiment.varied if 1 < len(each.values) <= most]
    if usable:
        name = max(reversed(usable), key=lambda each: each.name == "agent").name
        panels = {
            title: {label_of({name: p.value}): p.variant for p in points if p.variant in shown}
            for title, points in lines_along(experiment, name).items()
        }
        if sum(map(len, panels.values())) == len(shown):  # no two have the same label
            return {title: group for title, group in panels.items() if group}
    labels = [experiment.variants[index].label for index in shown]
    return {
        label if labels.count(label) == 1 else f"{label} #{index + 1}": {"": index}
        for label, index in zip(labels, shown, strict=True)
    }

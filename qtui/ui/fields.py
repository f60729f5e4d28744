"""Settings as fields of a form: their order, their words, and their neighbouring values."""

from collections.abc import Callable, Iterable
from typing import Any

from qtui.config.presets import read_presets
from qtui.config.registry import BUILT_IN, GROUPS
from qtui.config.settings import Settings
from qtui.lab.scene import Snapshot
from qtui.settings import Setting, shared
from qtui.ui.own_files import files_for
from qtui.worlds import KINDS, installed_id
from qtui.worlds.registered import RegisteredWorld
from qtui.worlds.registration import names_code

PRESET = Setting("preset", "", "Replace all the settings with a ready-made set.")
NO_PRESET = "defaults"
_ROUND_NUMBERS = sorted(
    {round(step * 10.0**power, 12) for power in range(-6, 10) for step in (1, 2, 5)}
    | {0.0, 0.3, 0.4, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99, 0.995, 0.999, 0.9995, 0.9999}
)
_ROUND_NUMBERS_OF_OWN = sorted(
    {*range(11), *(stop for stop in _ROUND_NUMBERS if not 0.9 < stop < 1)}
)
_SMALL_COSTS = (-2, -1.6, -1, -0.6, -0.4, -0.2, -0.1, -0.06, -0.04, -0.03, -0.025, -0.02, -0.01)
_STOPS = {
    # These stop once at each optimal policy of Russell and Norvig's 4x3 world.
    "step_reward": [*_SMALL_COSTS, 0, *(r for r in _ROUND_NUMBERS if r >= 2), 0.01, 0.1, 1],
    "noise": [0, 0.01, 0.02, 0.05, *(tenths / 10 for tenths in range(1, 11))],
}


def rows_for(settings: Settings) -> list[Setting[Any] | None]:
    """Only what matters to this world and agent. None is a gap between groups."""
    fields = [field for field in settings.in_effect if field not in shared.REPORT]
    rows: list[Setting[Any] | None] = []
    for name, group in GROUPS.items():
        own = [each for each in settings.method.own if name == "Agent" and each not in group]
        found = [field for field in fields if field in group and not field.rare]
        rows += [*found[:1], *own, *found[1:]]
        rows += [PRESET, None] if name == "Run" else [None]
    return [*rows, *(field for field in fields if field.rare and field not in rows)]


def is_number(field: Setting[Any]) -> bool:
    return field.kind in (int, float)


def has_list(field: Setting[Any]) -> bool:
    return bool(field is PRESET or field.choices or field.suggestions)


def checker_for(field: Setting[Any]) -> Callable[[str], object] | None:
    """For a field that takes any text. A user's module is not imported while its name is typed."""
    if field is shared.ENV:
        return lambda text: names_code(text.strip()) or installed_id(text.strip())
    return field.parse if field.read else None


def _suggestions(field: Setting[Any], settings: Settings) -> dict[str, str]:
    return dict(settings.world.suggestions.get(field.name, field.suggestions))


def options_of(
    field: Setting[Any], settings: Settings, used_before: Iterable[str] = ()
) -> dict[str, str]:
    if field is not PRESET:
        own = dict.fromkeys([*used_before, *files_for(field.name)], "your own")
        return own | dict.fromkeys(field.choices, "") | _suggestions(field, settings)
    recipes = read_presets()
    runs = {name: recipe.description for name, recipe in recipes.items() if recipe.is_a_run}
    return {NO_PRESET: "qtui's own settings for this world", **runs}


def groups_of(field: Setting[Any]) -> dict[str, str]:
    """For the long lists: the heading that each option stands under."""
    if field is PRESET:
        return {name: recipe.group for name, recipe in read_presets().items()}
    return {
        name: "Gymnasium" if issubclass(kind, RegisteredWorld) else "Textbook"
        for kind in (KINDS.values() if field is shared.ENV else ())
        for name in kind.ids
    }


def is_unused(field: Setting[Any], snapshot: Snapshot) -> bool:
    """Whether a plan is on show, and the setting has no part in it."""
    if not snapshot.is_planning or field is PRESET:
        return False
    from qtui.api.solve import settings_used  # not before the first frame

    return field.name not in settings_used(snapshot.settings.world.exact)


def describe(field: Setting[Any], snapshot: Snapshot) -> tuple[str, str]:
    """Two lines on a field."""
    from qtui.api.solve import settings_used

    about = f"{field.key}: {field.help}"
    if is_unused(field, snapshot):
        return about, "Planning does not use it. It is for the learner."
    if field in shared.EPSILON_GREEDY:
        return about, snapshot.epsilon
    effect = (
        "It applies to the live run."
        if snapshot.settings.is_live(field)
        else "A change starts a new run."
    )
    if snapshot.is_planning and field.name in settings_used(exact=True):
        effect = "The plan follows each change."
    if _is_own(field):
        method = snapshot.settings.method
        if field.name not in method.defaults:
            return about, effect
        default = field.show(method.defaults[field.name])
        return about, f"Its default in {method.name} is {default}. {effect}"
    if gist := field.suggestions.get(snapshot.settings[field]) if field.suggestions else "":
        return about, f"{snapshot.settings[field]}: {gist}."
    return about, f"{field.accepts.capitalize()}. {effect}" if is_number(field) else effect


def _is_own(field: Setting[Any]) -> bool:
    return field is not PRESET and field.name not in BUILT_IN


def _next_number(field: Setting[Any], settings: Settings, direction: int) -> Any:
    """The nearest round value that the field accepts, or its own if there is none further on."""
    value = settings[field]
    stops = _ROUND_NUMBERS_OF_OWN if _is_own(field) else _STOPS.get(field.name, _ROUND_NUMBERS)
    # The user's own setting is a count if its default is written 3 and not 3.0.
    is_own_count = _is_own(field) and not value % 1 and field in settings.method.counts
    if field.kind is int or is_own_count:
        stops = [stop for stop in stops if not stop % 1]
    for stop in sorted({*stops, *(-stop for stop in stops if stop)})[::direction]:
        if field.low <= stop <= field.high and (stop - value) * direction > 0:
            return field.kind(stop)
    return value


def nudged(field: Setting[Any], settings: Settings, direction: int) -> Any:
    """The next round value or choice in a direction, or None for a field that has no such order."""
    value = settings[field]
    if field.kind is bool:
        return not value
    if field is shared.SEED:
        return max(value + direction, 0)
    if is_number(field):
        return _next_number(field, settings, direction)
    choices = [*(field.choices or _suggestions(field, settings))]
    if value not in choices:
        return None
    return choices[(choices.index(value) + direction) % len(choices)]

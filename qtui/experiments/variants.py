"""What a comparison is to train: every combination of what is varied."""

import math
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product, starmap
from pathlib import Path
from typing import Any, NamedTuple

from qtui.config.presets import Recipe, preset_path, read_recipe
from qtui.config.registry import (
    AGENT,
    SETTINGS,
    method_called,
    parse_all,
    read_settings,
    setting_called,
)
from qtui.errors import QtuiError, about_file
from qtui.experiments.measures import Measure, read_measure
from qtui.settings import Setting, shared
from qtui.settings.given import FROM_PYTHON, Given

DEFAULT_SEEDS = 32
MAX_VARIANTS = 400
MAX_TRIALS = 50_000
SEEDS = Setting("seeds", DEFAULT_SEEDS, "Seeds for each variant.", low=1, high=10_000)
BUNDLES = ("preset", "config")
"""These can be varied as a setting can, and each value stands for many settings."""


class Variant(NamedTuple):
    label: str
    choices: Mapping[str, Any]

    def __str__(self) -> str:
        return self.label


class Varied(NamedTuple):
    name: str
    values: tuple[Any, ...]

    def show(self, value: Any) -> str:
        return show_value(self.name, value)

    @property
    def key(self) -> str:
        return self.name.replace("_", "-")


def show_value(name: str, value: Any) -> str:
    if name in BUNDLES:
        return str(value)
    # Without the noise of arithmetic, as in 0.30000000000000004.
    return SETTINGS[name].show(float(f"{value:.15g}") if type(value) is float else value)


class Experiment(NamedTuple):
    variants: tuple[Variant, ...]
    seeds: int
    varied: tuple[Varied, ...]
    by: Measure | None = None
    """None judges by the final score, and says where else the variants clearly differ."""
    curves: Sequence[str] = ()
    against: str | None = None
    """These two choose the panels. `panels.with_panels` checks them."""

    def value_in(self, index: int, name: str) -> Any:
        """What a variant chose for a setting, if anything; or the bundle that it stands for."""
        names = [each.name for each in self.varied]
        if name not in BUNDLES or name not in names:
            return self.variants[index].choices.get(name)
        bundles, *later = self.varied[names.index(name) :]
        stride = math.prod(len(each.values) for each in later)
        return bundles.values[index // stride % len(bundles.values)]

    @property
    def is_a_grid(self) -> bool:
        """Whether two numbers, and nothing else, tell the variants apart."""
        numbers = [v for v in self.varied if all(type(x) in (int, float) for x in v.values)]
        size = math.prod(len(varied.values) for varied in numbers)
        return len(numbers) == len(self.varied) == 2 and size == len(self.variants)


def read_varied(text: str) -> Varied:
    return make_varied(*split_varied(text))


def split_varied(text: str) -> tuple[str, list[str]]:
    """NAME=A,B; or NAME=A;B where the values hold commas themselves."""
    key, equals, listed = text.partition("=")
    words = [word.strip() for word in listed.split(";" if ";" in listed else ",") if word.strip()]
    if not (equals and words):
        raise QtuiError(f"Write what to vary as NAME=A,B, such as alpha=0.1,0.5; not {text!r}.")
    return key, words


def make_varied(key: str, given: Any) -> Varied:
    values = list(given) if isinstance(given, Iterable) else []
    if not values or isinstance(given, str | Mapping):
        raise QtuiError(f"To vary {key}, give a list of its values, not {given!r}.")
    if key.strip() == "preset":
        return Varied("preset", tuple(preset_path(str(value)).stem for value in values))
    if key.strip() == "config":
        return Varied("config", _configs(values))
    setting = setting_called(key)
    if setting is shared.SEED:
        raise QtuiError("Every variant is trained on many seeds already. Set how many with seeds.")
    values = [*map(setting.parse, values)]
    declare_settings_of(values if setting is AGENT else [])
    return Varied(setting.name, tuple(values))


def _configs(values: list[Any]) -> tuple[Variant, ...]:
    """Files go by their names, or by their paths where two have one name."""
    stems = Counter(Path(str(value)).stem for value in values)

    def read(path: Path) -> Variant:
        return Variant(str(path) if stems[path.stem] > 1 else path.stem, read_settings(path))

    configs = [each if isinstance(each, Variant) else read(Path(str(each))) for each in values]
    declare_settings_of(each.choices.get("agent") for each in configs)
    return tuple(configs)


def declare_settings_of(agents: Iterable[Any]) -> None:
    """A user's agent has to be read before its settings can be named."""
    for agent in filter(None, agents):
        method_called(AGENT.parse(agent))


def make_experiment(
    choices: Mapping[str, Any],
    vary: Sequence[str | Varied] = (),
    seeds: int | str | None = None,
    by: str | None = None,
) -> Experiment:
    """`choices` may name a `preset` and a `config`, and either may list variants of its own."""
    typed = dict(choices)
    paths = [preset_path(typed.pop("preset"))] if "preset" in typed else []
    paths += [Path(typed.pop("config"))] if "config" in typed else []
    listed, recipe_seeds = [Variant("", {})], DEFAULT_SEEDS
    asked, recipe_by = read_measure(by), None
    curves: Sequence[str] = ()
    against, in_files = None, dict[str, Varied]()
    declare_settings_of([typed.get("agent")])
    for path in paths:
        recipe = read_recipe(path)
        with about_file(path):
            declare_settings_of(each.get("agent") for each in (recipe.settings, *recipe.variants))
            listed = _with_recipe(listed, recipe)
            recipe_by = read_measure(recipe.by) or recipe_by
            in_files = {n: v for n, v in in_files.items() if n not in parse_all(recipe.settings)}
            in_files |= {each.name: each for each in starmap(make_varied, recipe.vary)}
        recipe_seeds = recipe.seeds or recipe_seeds
        curves, against = recipe.curves or curves, recipe.against or against
    varied = tuple(read_varied(each) if isinstance(each, str) else each for each in vary)
    if len({each.name for each in varied}) < len(varied):
        raise QtuiError("A setting is varied twice. List all its values once, as NAME=A,B,C.")
    flags, variants = parse_all(typed), []
    overridden = {*flags, *(each.name for each in varied)}
    varied = *(each for each in in_files.values() if each.name not in overridden), *varied
    against = None if str(against).replace("-", "_") in flags else against
    count = SEEDS.parse(recipe_seeds if seeds is None else seeds)
    _check_size(len(listed) * math.prod(len(each.values) for each in varied), count)
    for base, *values in product(listed, *(each.values for each in varied)):
        changes = {each.name: value for each, value in zip(varied, values, strict=True)}
        preset = parse_all({"preset": changes["preset"]}) if "preset" in changes else {}
        label = ", ".join(filter(None, (base.label, label_of(changes)))) or "as set"
        changes.pop("preset", None)
        config = changes.pop("config").choices if "config" in changes else {}
        variants.append(Variant(label, {**base.choices, **preset, **config, **flags, **changes}))
    return Experiment(
        tuple(_told_apart(variants)),
        count,
        varied,
        asked or recipe_by,
        curves=curves,
        against=against,
    )


def _told_apart(variants: list[Variant]) -> Iterator[Variant]:
    """Objects of one class have one name, so they are numbered."""
    total, seen = Counter(variant.label for variant in variants), Counter[str]()
    for label, choices in variants:
        seen[label] += 1
        is_shared = total[label] > 1 and any(isinstance(each, Given) for each in choices.values())
        yield Variant(f"{label} #{seen[label]}" if is_shared else label, choices)


def _with_recipe(listed: list[Variant], recipe: Recipe) -> list[Variant]:
    shared_choices = parse_all(recipe.settings)
    variants = [Variant(label, {**choices, **shared_choices}) for label, choices in listed]
    if not recipe.variants:
        return variants
    combined = []
    for base, own in product(variants, recipe.variants):
        changes = parse_all({key: value for key, value in own.items() if key != "label"})
        label = str(own.get("label") or own.get("preset") or label_of(changes))
        combined.append(Variant(f"{base.label} {label}".strip(), {**base.choices, **changes}))
    return combined


def label_of(changes: Mapping[str, Any]) -> str:
    """Names such as sarsa speak for themselves, and numbers do not."""
    return ", ".join(
        str(value).removeprefix(FROM_PYTHON if name == "agent" else "")
        if name in ("agent", "env", *BUNDLES)
        else f"{SETTINGS[name].key} {show_value(name, value)}"
        for name, value in changes.items()
    )


def _check_size(variants: int, seeds: int) -> None:
    if variants > MAX_VARIANTS or variants * seeds > MAX_TRIALS:
        raise QtuiError(
            f"That is {variants:,} variants on {seeds:,} seeds. The limits are {MAX_VARIANTS} "
            f"variants and {MAX_TRIALS:,} runs in all."
        )

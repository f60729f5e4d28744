"""What to compare, as one line of text: `alpha=0.1,0.5 seeds=64`, or a preset's name."""

import re
import shlex
from typing import NamedTuple

from qtui.config.presets import Recipe, preset_names, read_presets
from qtui.config.registry import WORLD_SETTINGS, parse_all
from qtui.config.settings import Settings
from qtui.experiments.variants import DEFAULT_SEEDS, Experiment, make_experiment
from qtui.ui.fields import nudged

_SUGGESTED = (
    ("alpha=0.02,0.1,0.5", "the learning rate"),
    ("agent=q-learning,sarsa,sweeping", "three methods"),
    ("epsilon-decay=0.001,0.01,0.1", "how long it explores"),
    ("gamma=0.9,0.99,0.999", "how far it looks ahead"),
    ("initial-q=0,1", "optimism"),
    ("optimism=0.1,1,10", "how hopeful it is"),
    ("alpha=0.02,0.1,0.5 epsilon-min=0,0.05,0.2", "two at once, for a heat map"),
)


class Request(NamedTuple):
    text: str
    experiment: Experiment
    command: str


def suggestions(settings: Settings) -> dict[str, str]:
    keys = {setting.key for setting in settings.in_effect}
    offered = {text: why for text, why in _SUGGESTED if set(re.findall(r"(\S+)=", text)) <= keys}
    recipes = read_presets()
    figures = [
        name
        for name, each in recipes.items()
        if each.curves or each.against or (each.watch and each.has_variants)
    ]
    presets = {name: "a preset" for name, recipe in recipes.items() if not recipe.is_a_run}
    presets |= dict.fromkeys(figures, "a textbook's figure")
    lessons = [name for name in presets if _is_open(recipes[name], settings)]
    first = _for_own_agent(settings) | dict.fromkeys(lessons, "this lesson's figure")
    return first | offered | {name: why for name, why in presets.items() if name not in first}


def _is_open(recipe: Recipe, settings: Settings) -> bool:
    """Whether it is a lesson on the world that is on show."""
    if not recipe.watch:
        return False
    of_world = {k: v for k, v in parse_all(recipe.settings).items() if k in WORLD_SETTINGS}
    return "env" in of_world and of_world.items() <= settings.chosen.items()


def _for_own_agent(settings: Settings) -> dict[str, str]:
    offered = {}
    if re.fullmatch(r"[^\s,;=]+\.py", settings.agent):
        offered[f"agent={settings.agent},q-learning,sarsa"] = "yours beside two others"
    for own in settings.method.own:
        values = {settings[own], *(nudged(own, settings, way) for way in (-1, 1))} - {None}
        if len(values) > 1:
            offered[f"{own.key}={','.join(map(own.show, sorted(values)))}"] = "your own setting"
    return offered


def read_request(text: str, settings: Settings) -> Request:
    text = text.strip()
    if text in preset_names():
        return Request(text, make_experiment({"preset": text}), f"qtui compare --preset {text}")
    terms = re.split(r"\s+(?=[\w-]+=)", text)
    seeds = next((term[6:] for term in terms if term.startswith("seeds=")), str(DEFAULT_SEEDS))
    vary = [re.sub(r",\s+", ",", term) for term in terms if not term.startswith("seeds=")]
    # Every variant gets the episodes that the form shows, whatever its agent's default.
    settings = settings.replace(episodes=settings.episodes)
    experiment = make_experiment(settings.chosen, vary, seeds)
    flags = settings.flags(without=tuple(varied.name for varied in experiment.varied))
    words = [word for term in vary for word in ("--vary", term)]
    if experiment.seeds != DEFAULT_SEEDS:
        words += ["--seeds", str(experiment.seeds)]
    command = " ".join(filter(None, ("qtui compare", flags, shlex.join(words))))
    return Request(text, experiment, command)

"""Every seed's curves, as rows that R, pandas and spreadsheets take as they are."""

from collections.abc import Iterator
from typing import Any

from qtui.experiments.panels import naming_columns
from qtui.experiments.summary import CURVES, Summary
from qtui.training.history import CurveName


def curve_rows(summary: Summary) -> Iterator[list[Any]]:
    """Curves are sampled at different episodes, so a cell is empty where one was not."""
    variants = summary.variants
    headings, labels = naming_columns(summary.experiment, [each.settings for each in variants])
    names = [name for name in map(CurveName, CURVES) if any(each.has(name) for each in variants)]
    yield [*headings, "seed", "episode", *names]
    for cells, result in zip(labels, variants, strict=True):
        for trial in result.trials:
            curves = {
                name: dict(zip(episodes.tolist(), values.tolist(), strict=True))
                for name, (episodes, values) in trial.curves.items()
            }
            for episode in sorted(set().union(*curves.values())):
                values = [curves.get(name, {}).get(episode) for name in names]
                yield [*cells, trial.seed, episode, *values]

"""Scores in words."""

from qtui.text import brief
from qtui.training.scoring import Score

UNKNOWN = "…"


def score_in_words(
    score: Score | None, best: float | None, room: int = 80, awaits_best: bool = True
) -> str:
    """The score beside the best, in the fullest form that fits."""
    if score and not score.exact:
        return f"≈{brief(score.value)} ±{brief(score.margin, 2)}"
    if best is None and not awaits_best:
        return UNKNOWN if score is None else _fixed_width(score.value, 4)
    numbers = (None if score is None else score.value), best
    show = _fixed_width if all(0 <= n <= 1 for n in numbers if n is not None) else brief
    for digits, form in ((4, "{} of {} best"), (3, "{} of {} best"), (3, "{} of {}")):
        words = form.format(*(UNKNOWN if n is None else show(n, digits) for n in numbers))
        if len(words) <= room:
            break
    return words


def _fixed_width(number: float, digits: int) -> str:
    """A chance keeps its width, so that it does not jitter as it changes."""
    return (
        f"{number:.{digits - 1}f}" if 0.01 <= number <= 1 or not number else brief(number, digits)
    )

"""Tells a mistyped name from one of a series, such as s1 and s2, or room A and room B."""

import re
import unicodedata
from collections.abc import Collection, Sequence

_MOST_TYPED_BY_HAND = 500
_WORD = re.compile(r"[^\W\d_]+|-?\d+|[^\w\s.]")


def mistyped(
    suspects: Sequence[str], names: Collection[str], case_only: bool = False
) -> tuple[str, str] | None:
    """The first suspect that looks like a typo, and the name that it looks like."""
    if len(names := dict.fromkeys(names)) > _MOST_TYPED_BY_HAND:
        return None
    words = {name: _words_in(name) for name in names}
    for suspect in suspects:
        for name in names:
            if name != suspect and _is_a_typo(words[suspect], words[name], case_only):
                return suspect, name
    return None


def _words_in(name: str) -> list[str]:
    """Alike for s1 and s with a subscript 1, and for 1 and a spreadsheet's 1.0."""
    return _WORD.findall(unicodedata.normalize("NFKC", name).lower().removesuffix(".0"))


def _is_a_typo(typed: list[str], meant: list[str], case_only: bool) -> bool:
    """Whether they differ only in case or spacing, or by one letter or one swap in one word."""
    if len(typed) != len(meant):
        return "".join(typed) == "".join(meant) and "".join(typed).isalpha()
    pairs = [pair for pair in zip(typed, meant, strict=True) if pair[0] != pair[1]]
    if len(pairs) != 1 or case_only:
        return not pairs
    short, long = sorted(pairs[0], key=len)
    if len(long) < 3 or not long.isalpha():
        return False
    if len(long) == 3:  # Lo and Lwo for Low; but not win and won, or in and win
        return short[0] == long[0] and short in (long[:2], long[::2], long[0] + long[:0:-1])
    if len(short) != len(long):
        return short in {long[:k] + long[k + 1 :] for k in range(len(long))}
    differing = [k for k in range(len(long)) if short[k] != long[k]]
    if len(differing) == 1:  # but not stateA and stateB
        return differing[0] < len(long) - 1 or len(long) == 4
    return len(differing) == 2 and sorted(short) == sorted(long)

"""Which part of a long list is in view."""


def scrolled(first: int, focus: int, shown: int, total: int, centre: bool = False) -> int:
    """The first item to show. It stays put while the focus is in view, and else moves to it."""
    if not first <= focus < first + shown:
        first = focus - shown // 2 if centre else min(focus, max(first, focus - shown + 1))
    return max(0, min(first, total - shown))

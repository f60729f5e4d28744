"""Takes a table out of Markdown, as it is pasted from a chat or a README."""

import re

from qtui.errors import QtuiError

_FENCE = re.compile(r"(?m)^[ \t]*(?:```|~~~).*")


def unfenced(text: str) -> tuple[str, str]:
    """The fenced block with the table; and the whole text, with all the rest as comments.

    The rest may name the columns, and the lines keep their numbers.
    """
    parts = _FENCE.split(text) if "```" in text or "~~~" in text else [text]
    if len(parts) == 1:
        return text, text
    # What lies outside the fences counts only if it is mostly numbers.
    digits = [sum(map(part.count, "0123456789")) for part in parts]
    sizes = {
        index: (count, len(part))
        for index, (count, part) in enumerate(zip(digits, parts, strict=True))
        if index % 2 or count > sum(map(str.isalpha, part))
    }
    chosen = max(sizes, key=sizes.__getitem__)
    if sum(2 * digits[index] > digits[chosen] for index in sizes) > 1:
        raise QtuiError("Several fenced blocks here hold numbers. Save the table alone.")
    kept = (
        part if i == chosen else re.sub(r"(?m)^(?=.)", "# ", part) for i, part in enumerate(parts)
    )
    return parts[chosen], "".join(kept)

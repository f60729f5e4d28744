"""Users' small files coming in, and numbers going out."""

import math
import os
import re
from contextlib import suppress
from pathlib import Path

from qtui.errors import QtuiError

MEGABYTE = 1 << 20


def user_path(text: str) -> Path:
    return Path(os.path.expanduser(text))  # noqa: PTH111 - pathlib's raises on an unknown ~user


def read_bytes(path: Path, megabytes: int) -> bytes:
    with path.open("rb") as file:
        data = file.read(megabytes * MEGABYTE + 1)
    if len(data) > megabytes * MEGABYTE:
        raise QtuiError(f"The file is larger than the limit of {megabytes} MB.")
    if not data.strip():
        raise QtuiError("The file is empty.")
    refuse_a_pointer(data)
    return data


def refuse_a_pointer(start: bytes) -> None:
    if re.match(rb"(\xef\xbb\xbf)?version https://git-lfs", start):
        raise QtuiError(
            "This is a Git LFS pointer, and not the file that it stands for. Run `git lfs pull` "
            "in its repository, or download the file itself from the repository's page."
        )


def decode(data: bytes) -> str:
    # A stray byte in a title does no harm, and one among the data is refused where it stands.
    if b"\0" in data:
        raise QtuiError('This is not UTF-8 text. From a spreadsheet, save it as "CSV UTF-8".')
    return data.decode("utf-8-sig", errors="replace")


def number_in(cell: str, may_be_a_share: bool = False) -> float:
    """As people type one: -1, 0,5 or 1e-3; and a share also as 1/3 or 50%."""
    text = re.sub(r"^[='] ?|(?<=[-+]) ", "", re.sub("[−–]", "-", cell))
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        raise QtuiError(f"{cell!r} could be read in two ways. Write it without the comma.")
    top, bottom = text.replace(",", "."), "1"
    if may_be_a_share and ("/" in top or top.endswith("%")):
        top, bottom = top.split("/", 1) if "/" in top else (top[:-1], "100")
    with suppress(ValueError, ZeroDivisionError):
        if math.isfinite(number := float(top) / float(bottom)):
            return number
    raise QtuiError(f"{cell[:20]!r} is not a number." if cell else "the cell is empty.")


def fit(value: float, width: int, whole: bool = False) -> str:
    """A number in at most `width` characters, as precise as they allow: .542, -12.3, 15k."""
    if not math.isfinite(value):
        return str(value)[:width]
    for scale, suffix in ((1, ""), (1e3, "k"), (1e6, "M"), (1e9, "G")):
        for places in range(0 if whole and not suffix else min(width, 6), -1, -1):
            text = f"{value / scale:z.{places}f}"
            if places and text.lstrip("-").startswith("0."):
                text = text.replace("0.", ".", 1)
            if len(text + suffix) <= width:
                return text + suffix
    return "#" * width


def brief(value: float, digits: int = 3) -> str:
    """A number for a sentence, without trailing zeros: 0.225, -1, 12.25, 1,300."""
    if not math.isfinite(value) or 0 < abs(value) < 1e-4 or abs(value) >= 1e12:
        return f"{value:.{digits - 1}g}"
    places = digits - math.floor(math.log10(abs(value))) - 1 if value else 0
    text = f"{value:z,.{max(places, 0)}f}"
    return text.rstrip("0").rstrip(".") if "." in text else text


def abbreviate(number: float, digits: int = 3) -> str:
    for scale, suffix in ((1e9, "G"), (1e6, "M"), (1e3, "k")):
        if scale <= abs(number) < 1e12:
            return brief(number / scale, digits) + suffix
    return brief(number, digits)


def share_in_words(share: float) -> str:
    """To a tenth of a percent. Only the whole, give or take rounding, is 100%."""
    return f"{min(share, 0.999) if share < 1 - 1e-9 else share:.1%}"


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def round_step(least: float) -> float:
    """The smallest of 1, 2, 5, 10, 20... times a power of ten that is at least `least`."""
    power = 10.0 ** math.floor(math.log10(least))
    return next(power * step for step in (1, 2, 5, 10) if power * step >= least * (1 - 1e-9))

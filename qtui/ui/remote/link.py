"""Sends the terminal only the cells that changed, and no faster than it takes them.

Each frame ends by asking where the cursor is. The answer means that the frame has arrived, and
until then newer frames replace one another here, rather than queueing in SSH's buffers.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from time import monotonic

from rich.color import ColorSystem
from rich.segment import Segment
from rich.style import Style

from qtui.render.ascii import to_ascii
from qtui.render.canvas import cells_of

PROBE = "\x1b[6n"
_FIRST_TIMEOUT = 1.0
"""Some terminals never answer. After this long, frames go out without waiting."""
_LATER_TIMEOUT = 5.0
_SLOW_FRAME = 0.06
_KEY_PRIORITY = 0.3
"""For this many seconds after a key, frames are sent without resting."""
_CHEAPER_THAN_A_JUMP = 4
_ATTRIBUTES = {"bold": "1", "dim": "2", "italic": "3", "underline": "4", "reverse": "7"}

Pen = tuple[str, str, str]
"""The escape codes for attributes, ink and paper."""
Cell = tuple[str, Pen]
_PLAIN: Pen = "", "39", "49"
_UNKNOWN: Cell = "\0", _PLAIN


class Link:
    def __init__(
        self,
        write: Callable[[str], None],
        call_later: Callable[[float, Callable[[], None]], object],
        color_system: ColorSystem | None,
        ascii_only: bool,
    ) -> None:
        self._write, self._call_later = write, call_later
        self._color_system, self._ascii_only = color_system, ascii_only
        self._wanted: list[list[Cell]] = []
        self._shown: list[list[Cell]] = []
        self._sent_at: float | None = None
        self._answers: bool | None = None
        """Whether this terminal answers. None until that is known."""
        self._rests_until = self._key_at = 0.0
        self._closed = False

    @property
    def is_waiting(self) -> bool:
        return self._sent_at is not None

    def fit(self, width: int, height: int) -> None:
        if len(self._wanted) != height or len(self._wanted[0]) != width:
            self._wanted = [[(" ", _PLAIN)] * width for _ in range(height)]
            self.forget_screen()

    def forget_screen(self) -> None:
        self._shown = [[_UNKNOWN] * len(line) for line in self._wanted]

    def paint(self, x: int, y: int, segments: Iterable[Segment]) -> None:
        cells: list[Cell] = []
        for text, style, _ in segments:
            pen, chars = _pen(style, self._color_system), cells_of(text)
            if self._ascii_only and not text.isascii():
                chars = "".join(to_ascii(char[:1]) or "?" for char in chars)
            cells += [(char, pen) for char in chars]
        if y < len(self._wanted):
            line = self._wanted[y]
            line[x : x + len(cells)] = cells[: max(len(line) - x, 0)]

    def flush(self) -> None:
        now = monotonic()
        resting = now < self._rests_until and now - self._key_at > _KEY_PRIORITY
        if self._closed or self.is_waiting or resting:
            return
        if changes := self._changes():
            self._write(changes)
            if self._answers is not False:
                self._probe()

    def note_key(self) -> None:
        self._key_at = monotonic()

    def answered(self) -> None:
        took = monotonic() - (self._sent_at or monotonic())
        self._sent_at, self._answers = None, True
        if took > _SLOW_FRAME:
            # Leave a slow link idle half the time, so that a key often finds it free.
            rest = min(took, _KEY_PRIORITY)
            self._rests_until = monotonic() + rest
            self._call_later(rest + 0.001, self.flush)
        self.flush()

    def close(self) -> None:
        self._closed = True

    def _probe(self) -> None:
        self._write(PROBE)
        sent_at = self._sent_at = monotonic()
        timeout = _LATER_TIMEOUT if self._answers else _FIRST_TIMEOUT
        self._call_later(timeout, lambda: self._time_out(sent_at))

    def _time_out(self, sent_at: float) -> None:
        if self._sent_at != sent_at or self._closed:
            return
        if self._answers:  # The link has stalled, or the answer was lost. Only ask again.
            self._probe()
        else:
            self._sent_at, self._answers = None, False
            self.flush()

    def _changes(self) -> str:
        out: list[str] = []
        pen = _PLAIN
        for y, (wanted, shown) in enumerate(zip(self._wanted, self._shown, strict=True)):
            if wanted == shown:
                continue
            at = -1 - _CHEAPER_THAN_A_JUMP
            for x, cell in enumerate(wanted):
                if cell == shown[x] or not cell[0]:
                    continue
                between = wanted[at:x] if x - at <= _CHEAPER_THAN_A_JUMP else None
                if between is not None and all(other[1] == pen for other in between):
                    out += [char for char, _ in between]
                else:
                    out.append(f"\x1b[{y + 1};{x + 1}H")
                char, wanted_pen = cell
                if char == " " and not wanted_pen[0]:
                    wanted_pen = "", pen[1], wanted_pen[2]  # a space needs no ink
                out += _switch(pen, wanted_pen), char
                pen, at = wanted_pen, x + 1
            shown[:] = wanted
        return "".join(out) + "\x1b[0m" if out else ""


@lru_cache(maxsize=4096)
def _pen(style: Style | None, color_system: ColorSystem | None) -> Pen:
    if style is None:
        return _PLAIN
    attributes = ";".join(code for name, code in _ATTRIBUTES.items() if getattr(style, name))
    if color_system is None:
        return attributes, *_PLAIN[1:]
    ink, paper = (
        ";".join(colour.downgrade(color_system).get_ansi_codes(is_ink)) if colour else default
        for colour, is_ink, default in ((style.color, True, "39"), (style.bgcolor, False, "49"))
    )
    return attributes, ink, paper


@lru_cache(maxsize=8192)
def _switch(old: Pen, new: Pen) -> str:
    codes = []
    if old[0] != new[0]:
        if old[0]:
            codes, old = ["0"], _PLAIN
        codes += [new[0]] if new[0] else []
    codes += [code for code, before in zip(new[1:], old[1:], strict=True) if code != before]
    return f"\x1b[{';'.join(codes)}m" if codes else ""

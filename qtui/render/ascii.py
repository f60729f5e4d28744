"""Stand-ins, one column each, for a terminal that has only ASCII."""

_PAIRS = (
    ("←→↑↓↔↕", "<>^v-|"),
    ("↖↗↘↙◂", "F7JL<"),  # letters with a corner that points the way
    ("\u2032\u2019\u2018“”", "'''\"\""),
    ("▒▎▍▋▊▉", "#|||##"),
    ("╭╮╰╯┌┐└┘├┤┬┴┼", "+++++++++++++"),
    ("─━╌═│┃╎▏▕▌▐╱╲", "-=-=|||||||/\\"),
    ("▁▂▃▄▅▆▇█■▀", "_.,-=+*## "),
    ("·•●○◆▸▴▾‹›…", ".*@o*>^v~~~"),
    ("×−–±≈≥✓⚑Σ", "*--~~>+FS"),
)


def _braille(dots: int) -> str:
    upper, lower = dots & 0b00011011, dots & 0b11100100
    return " .'*"[2 * bool(upper) + bool(lower)]


_STAND_INS = {ord(char): plain for pair in _PAIRS for char, plain in zip(*pair, strict=True)}
_STAND_INS |= {0x2800 + dots: _braille(dots) for dots in range(256)}


def to_ascii(text: str) -> str:
    return text.translate(_STAND_INS).encode("ascii", "replace").decode()

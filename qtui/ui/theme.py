"""The palette as a Textual theme, for the few stock widgets."""

from rich.color import ANSI_COLOR_NAMES, Color
from textual.theme import BUILTIN_THEMES, Theme

from qtui.render.palette import Palette, rgb

_ANSI_NAMES: dict[int | None, str] = {
    number: name for name, number in ANSI_COLOR_NAMES.items() if number < 16
}


def theme_for(palette: Palette) -> Theme:
    stock = BUILTIN_THEMES["ansi-light" if palette.light else "ansi-dark"]
    text, paper, accent = map(_css, (palette.text, palette.paper, palette.accent))
    chosen = {"foreground": _css(palette.ink_on(palette.accent)), "background": accent}
    emphasis = "bold" if palette.has_colour else "reverse"
    variables = {
        "muted": _css(palette.muted),
        "block-cursor-text-style": emphasis,
        "input-cursor-text-style": emphasis,
        **{
            f"{part}-{side}": colour
            for part in ("block-cursor", "block-cursor-blurred", "input-cursor", "input-selection")
            for side, colour in chosen.items()
        },
        "block-cursor-blurred-text-style": emphasis,
    }
    return Theme(
        name="qtui-light" if palette.light else "qtui-dark",
        ansi=True,
        dark=not palette.light,
        primary=accent,
        accent=accent,
        error=_css(palette.bad),
        success=_css(palette.good),
        foreground=text,
        background=paper,
        surface=_css(palette.raised),
        panel=_css(palette.raised),
        variables=stock.variables | variables,
    )


def _css(colour: str) -> str:
    if not colour:
        return "ansi_default"
    name = _ANSI_NAMES.get(Color.parse(colour).number)
    return f"ansi_{name}" if name else rgb(colour).hex

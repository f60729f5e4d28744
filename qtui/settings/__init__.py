"""A setting is declared once. Its flag, form field, TOML key and reference all derive from that."""

from qtui.settings.setting import Setting
from qtui.settings.span import Spacing, Span
from qtui.settings.values import Values

__all__ = ["Setting", "Spacing", "Span", "Values"]

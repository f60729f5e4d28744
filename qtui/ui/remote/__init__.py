"""Keeps the dashboard quick over SSH, and its run safe when the connection drops."""

import os

# Textual holds every update for the next tick of this clock, which stops when nothing changes.
os.environ.setdefault("TEXTUAL_FPS", "250")

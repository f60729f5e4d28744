"""What it takes to be at home over SSH."""

import os

# Textual holds every update for the next tick of this clock, which stops when nothing changes.
os.environ.setdefault("TEXTUAL_FPS", "250")

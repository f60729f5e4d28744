"""The user's Python files that a field can offer. They are read as text, and never imported."""

import re
from contextlib import suppress
from itertools import islice
from pathlib import Path

_SIGNS = {"agent": rb"^(def update\(|METHOD\b)", "env": rb"^\s+def step\(self"}
_MOST_FILES = 200
_MOST_BYTES = 100_000


def files_for(field_name: str) -> list[str]:
    """Those in the current folder that look like an agent, or like a world."""
    if field_name not in _SIGNS:
        return []
    found = []
    for path in islice(Path().glob("*.py"), _MOST_FILES):
        with suppress(OSError):
            if path.is_file():
                with path.open("rb") as file:
                    if re.search(_SIGNS[field_name], file.read(_MOST_BYTES), re.MULTILINE):
                        found.append(path.name)
    return sorted(found)

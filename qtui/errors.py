"""Failures that the user can mend. Each is shown as a message, never as a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches
from pathlib import Path


class QtuiError(ValueError):
    """Bad input, with a message that names the cause and the cure."""


class WorldError(QtuiError):
    """A Gymnasium environment raised, or broke its own contract."""


class AgentError(QtuiError):
    """The user's own agent raised, hung, or made a value that is no number."""


def nearest(word: str, known: Iterable[str]) -> str:
    """A sentence that suggests the known word closest to a wrong one, if any is close."""
    matches = get_close_matches(word, list(known), n=1, cutoff=0.5)
    return f" Did you mean {matches[0]}?" if matches else ""


@contextmanager
def about_file(path: Path, verb: str = "read") -> Iterator[None]:
    """Name the file in whatever goes wrong with it, or with what is read from it."""
    try:
        yield
    except OSError as error:
        raise QtuiError(f"Cannot {verb} {path}: {error.strerror or error}.") from error
    except QtuiError as error:
        if verb != "read":
            raise
        raise QtuiError(f"{path}: {error}") from error

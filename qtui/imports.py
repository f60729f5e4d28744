"""Importing quickly."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def permanent_objects() -> Iterator[None]:
    """What modules define is never garbage, and looking through it slows start and frames."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()

"""Writing a file so that the old one survives whatever happens on the way."""

import errno
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from qtui.errors import about_file

UNFINISHED = ".unfinished"


@contextmanager
def replacing(path: Path, instead: Callable[[], Path | None] = lambda: None) -> Iterator[BinaryIO]:
    """A file that replaces `path` once it is complete.

    `instead` is asked at that moment. If it gives a path, the file goes there and `path` stays.
    """
    with about_file(path, "write"):
        if _is_a_stream(path):
            with path.open("wb") as stream:
                yield stream
            return
        with _draft_of(path) as (target, draft):
            with draft.open("wb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            if elsewhere := instead():
                elsewhere.parent.mkdir(parents=True, exist_ok=True)
                shutil.move(draft, elsewhere)
                return
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)


def check_writable(path: Path) -> None:
    """Fail now, rather than when there is work to lose."""
    with about_file(path, "write"):
        if not _is_a_stream(path):
            with _draft_of(path):
                pass


@contextmanager
def _draft_of(path: Path) -> Iterator[tuple[Path, Path]]:
    target = Path(os.path.realpath(path))
    if target.is_dir():
        raise OSError(errno.EISDIR, "It is a folder")
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, f"There is no folder {path.parent}")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "It is read-only")
    draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}{UNFINISHED}")
    draft.touch(exist_ok=False)
    try:
        yield target, draft
    finally:
        draft.unlink(missing_ok=True)


def _is_a_stream(path: Path) -> bool:
    """A pipe or a device must be written to, never replaced."""
    return path.is_fifo() or path.is_char_device()

"""Why an environment has no exact table."""

import sys
import traceback
from collections.abc import Iterable
from pathlib import Path
from types import FrameType


class GaveUp(BaseException):
    """Its text finishes the sentence "There is no exact table, since...".

    Raised inside the environment, it names the user's line. It is not an `Exception`, so that an
    `except Exception` there does not catch it.
    """

    def __init__(
        self, cause: str, error: BaseException | None = None, *, is_state: bool = False
    ) -> None:
        self.is_state = is_state
        """Whether it has state that it does not show, which a table `P` would leave out too."""
        frames = [*traceback.walk_tb(error.__traceback__)][::-1] if error else _callers()
        super().__init__(cause + _users_line(frames))


def _callers() -> Iterable[tuple[FrameType, int]]:
    """Up to the reader's call of the environment, or none if this is not inside one."""
    frames: list[tuple[FrameType, int]] = []
    for frame, line in traceback.walk_stack(sys._getframe()):
        if frame.f_code.co_name == "_call_environment":
            return frames
        frames.append((frame, line))
    return ()


def _users_line(frames: Iterable[tuple[FrameType, int]]) -> str:
    for frame, line in frames:
        module = frame.f_globals.get("__name__", "")
        is_a_library = module.partition(".")[0] in (*sys.stdlib_module_names, "qtui", "numpy")
        if not (is_a_library or module.startswith("gymnasium.spaces")):
            return f" ({Path(frame.f_code.co_filename).name}:{line})"
    return ""

"""The `qtui` program."""

import os
import sys

from qtui.imports import permanent_objects


def main() -> None:
    with permanent_objects():
        from qtui.cli import run
        from qtui.jit import is_compiling
    status = run(sys.argv[1:])
    if is_compiling():  # in a thread that cannot be stopped, and may crash a tidy exit
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


if __name__ == "__main__":
    main()

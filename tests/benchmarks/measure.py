"""What the benchmarks share: timers, and the printing of figures."""

import json
import os
import subprocess
import time
from contextlib import contextmanager

from tests.benchmarks.plain import SEED
from tests.terminal import QTUI, ROOT


def report(what, *figures):
    print(f"  {what:46}", *(f"{figure:>15}" for figure in figures), flush=True)


def best_of(times, work, clock=time.perf_counter):
    """The shortest of a few timings, since noise only ever adds."""
    seconds = []
    for _ in range(times):
        started = clock()
        work()
        seconds.append(clock() - started)
    return min(seconds)


@contextmanager
def on_one_core():
    """A virtual machine's cores are not equally quick, and a new thread may get either."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, cores)


def qtui_json(*arguments):
    command = [*QTUI, *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, capture_output=True, check=True, cwd=ROOT).stdout)


def rate_of(*arguments, times=3):
    """Steps a second, as a command reports them."""
    results = (qtui_json(*arguments, "--seed", SEED) for _ in range(times))
    return max(result["steps"] / result["seconds"] for result in results)


def peak_megabytes(*arguments):
    """Of a command, measured from a process of its own so that nothing else counts."""
    script = (
        "import resource, subprocess, sys;"
        "subprocess.run(sys.argv[1:], capture_output=True, check=True);"
        "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [QTUI[0], "-c", script, *QTUI, *map(str, arguments)]
    return int(subprocess.run(command, capture_output=True, check=True).stdout) / 1024


def millions(rate):
    return f"{rate / 1e6:.3g}M/s"


def times(ratio):
    return f"{ratio:.0f}x" if ratio >= 10 else f"{ratio:.2f}x"


def milliseconds(seconds):
    return f"{seconds * 1000:.0f} ms" if seconds >= 0.01 else f"{seconds * 1000:.2g} ms"

"""`python -m tests.benchmarks [NAME...]` runs the benchmarks named, or all of them."""

import os
import sys
import tempfile

from tests.benchmarks import (
    dashboard,
    grading,
    own_worlds,
    peers,
    planning,
    sizes,
    textbook,
    tools,
    training,
    tuning,
)

BENCHMARKS = {
    benchmark.__name__: benchmark
    for benchmark in (
        training.headline,
        training.own_agent,
        training.agents,
        training.explanations,
        training.comparisons,
        training.memory,
        planning.planning,
        own_worlds.tables,
        own_worlds.reading,
        own_worlds.stepped,
        grading.grading,
        grading.mix_ups,
        tuning.tuning,
        tuning.search_cost,
        textbook.textbook,
        tools.tools,
        sizes.sizes,
        dashboard.start_up,
        dashboard.keys,
        dashboard.overhead,
        dashboard.hang_up,
        dashboard.frames,
        peers.peers,  # last, because JAX does not like to be forked
    )
}

if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(BENCHMARKS):
        sys.exit(f"There is no benchmark {unknown.pop()}. Choose from: {' '.join(BENCHMARKS)}")
    with tempfile.TemporaryDirectory() as state:
        os.environ["QTUI_STATE_DIR"] = state
        for name in sys.argv[1:] or BENCHMARKS:
            print(f"\n{name}: {BENCHMARKS[name].__doc__}")
            BENCHMARKS[name]()

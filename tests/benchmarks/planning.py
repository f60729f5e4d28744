"""Planning speed."""

import importlib.util
from functools import partial

import numpy as np

import qtui
from qtui import Settings
from tests.benchmarks.measure import best_of, report, times

LAKES = (("random:150:41", 0.93), ("random:150:7", 0.85), ("random:256:41", 0.93))
GAMMA, ACCURACY = 0.999, 1e-7


def _as_quantecon(model):
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    states, actions = model.shape
    pairs = np.repeat(np.arange(states * actions), model.counts)
    chances = csr_matrix((model.chance, (pairs, model.next_state)), (states * actions, states))
    rewards = np.bincount(pairs, model.chance * model.reward)
    return DiscreteDP(rewards, chances, GAMMA, *np.divmod(np.arange(states * actions), actions))


def planning():
    """`qtui.solve` against QuantEcon's modified policy iteration, both to within 1e-7"""
    if not importlib.util.find_spec("quantecon"):
        report("skipped: pip install quantecon")
        return
    report("", "qtui", "QuantEcon", "ratio", "difference")
    for lake, ice in LAKES:
        settings = Settings(map=lake, ice=ice, gamma=GAMMA)
        peer = _as_quantecon(settings.world.model)
        theirs = partial(peer.solve, "mpi", epsilon=ACCURACY, max_iter=10**5)
        gap = np.abs(qtui.solve(settings).q.max(axis=1) - theirs().v).max()
        ours, peers = best_of(3, partial(qtui.solve, settings)), best_of(3, theirs)
        report(lake, f"{ours:.3f} s", f"{peers:.3f} s", times(peers / ours), f"{gap:.0e}")

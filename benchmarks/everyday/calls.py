"""One step at a time, as in a robot's or a Gymnasium loop."""

import timeit
from functools import partial

import numpy as np

from benchmarks import peers
from benchmarks.excerpts import excerpt
from benchmarks.suite.workloads import MULTIPLEXERS
from benchmarks.suite.xcs import feed_by_hand
from benchmarks.suite.xcsf import OneRow
from lcs_fast import XCS
from lcs_fast.problems import Multiplexer

STEPS = 20_000
TURNS = 10


def _microseconds(action, count):
    return 1e6 * timeit.timeit(action, number=1) / count


def _by_hand():
    """Both learn the same rows, a tenth at a time, so that the machine's drift hits both alike."""
    params = MULTIPLEXERS[11]
    X, y = Multiplexer(11).sample(STEPS)
    X = X.astype(float)
    actions = np.random.default_rng(1).integers(2, size=STEPS)
    feed_by_hand(XCS(params, 11), X[:1], y[:1])
    model = XCS(params, 11, seed=1)
    peer = peers.peer_xcs(params, 11)
    ours = theirs = 0.0
    for part in np.split(np.arange(STEPS), TURNS):
        theirs += _microseconds(partial(peers.explore, peer, X[part], actions[part], y[part]), STEPS)
        ours += _microseconds(partial(feed_by_hand, model, X[part], y[part]), STEPS)
    compared = f"{theirs / ours:.1f} times as fast as `xcsf`"
    return {"call": "XCS's `act` and `reward`, 11 bits", "µs": f"{ours:.1f}", "compared": compared}


def _one_row(method):
    work = OneRow()
    work.setup(method)
    actions = partial(work.time_row_by_row, method), partial(work.time_in_a_batch, method)
    times = [[_microseconds(action, len(work.rows)) for action in actions] for _ in range(TURNS)]
    alone, in_batch = np.median(times, axis=0)
    compared = f"{alone - in_batch:.1f} µs more than in a batch"
    return {"call": f"XCSF's `{method}` of one row", "µs": f"{alone:.1f}", "compared": compared}


@excerpt("call", "µs")
def rows():
    yield _by_hand()
    for method in OneRow.params[0]:
        yield _one_row(method)

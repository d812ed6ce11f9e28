"""An XCS from the public kernels, beside the engine on the same rows."""

import runpy
from functools import partial

import numpy as np

from benchmarks.everyday import row
from benchmarks.report import cpu_seconds
from benchmarks.suite.kernels import EXAMPLE
from benchmarks.suite.workloads import MULTIPLEXERS
from lcs_fast import XCS, kernels
from lcs_fast.problems import Multiplexer

BITS = 20
SEEDS = 9


def _seconds(learn, X, y, seed):
    """Return the time of the example, and that of the engine."""
    params = MULTIPLEXERS[BITS]
    population = kernels.new_population(params.population_size, BITS)
    example, _ = cpu_seconds(partial(learn, population, X, y, kernels.random_state(seed)))
    engine, _ = cpu_seconds(partial(XCS(params, BITS, seed=seed).learn, X, y))
    return example, engine


def rows():
    learn = runpy.run_path(str(EXAMPLE))["learn"]
    X, y = Multiplexer(BITS).sample(100_000)
    X = X.astype(float)
    _seconds(learn, X[:10], y[:10], 0)  # this compiles both
    for count in (10_000, len(X)):  # the early steps have the largest sets
        example, engine = np.transpose([_seconds(learn, X[:count], y[:count], seed) for seed in range(SEEDS)])
        yield row(
            f"a step of examples/ternary_xcs.py, over {count:,} rows of {BITS} bits",
            f"{np.median(example) / count * 1e6:.2f} µs",
            f"{np.median(example / engine):.2f} times the engine's",
        )

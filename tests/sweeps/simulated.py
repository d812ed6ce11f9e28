"""Searches on made-up results, which cost nothing."""

import numpy as np

from lcs_fast.sweeps.search.criterion import Criterion
from lcs_fast.sweeps.search.scale import Scale
from lcs_fast.sweeps.search.trials import Trial, Trials

POPULATIONS = Scale(2, 10**6)


def simulate(search, error, *start, seed=0, scale=POPULATIONS, runs=10):
    """The answer and the trials. `error(value, random)` is one run's result, and passes below 1."""

    def attempt(requests):
        yield from ()
        streams = (np.random.default_rng([seed, hash(value), index]) for value, index in requests)
        return [Trial(*it, {"error": error(it[0], random)}, 1.0) for it, random in zip(requests, streams, strict=True)]

    trials = Trials(attempt, Criterion("error", "<", 1.0), scale, runs)
    try:
        next(search(trials, *start))
    except StopIteration as end:
        return end.value, trials

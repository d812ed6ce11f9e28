"""Searches on made-up results, which cost nothing."""

import numpy as np

from lcs_fast.sweeps.search.criterion import Criterion
from lcs_fast.sweeps.search.scale import Scale
from lcs_fast.sweeps.search.trials import Trials

POPULATIONS = Scale(2, 10**6)


def simulate(search, error, *start, seed=0, scale=POPULATIONS, runs=10):
    """The answer and the trials. `error(value, random)` is one run's result, and passes below 1."""

    def run(value, index):
        return {"error": error(value, np.random.default_rng([seed, hash(value), index]))}

    trials = Trials(Criterion("error", "<", 1.0), lambda _: 1.0, scale, runs)
    steps = search(trials, *start)
    try:
        requests = next(steps)
        while True:
            requests = steps.send([run(*request) for request in requests])
    except StopIteration as end:
        return end.value, trials

"""Times GAssist's generations on this machine, to fit the ILAS cost model."""

import dataclasses
from collections.abc import Sequence

import numpy as np

from lcs_fast.gassist import GAssist, GAssistParams
from lcs_fast.problems import Dataset, generated_dataset
from lcs_fast.theory import CostModel, fit_overhead


def generation_seconds(data: Dataset, params: GAssistParams, n_strata: Sequence[int], repeats: int = 3) -> list[float]:
    """Return α for each number of strata: the median over seeds of a generation's time.

    The last generation, which is scored on all rows, is left out.
    """
    seconds = np.empty((repeats, len(n_strata)))
    for seed in range(repeats):  # the outer loop, so that a slow spell of the machine hits all alike
        for column, count in enumerate(n_strata):
            longer = dataclasses.replace(params, n_strata=count, n_generations=params.n_generations + 1)
            model = GAssist(longer, seed=seed)
            model.fit(data.X, data.y, data.nominal, callback=lambda _: True, every=params.n_generations)
            seconds[seed, column] = model.history.seconds[-1] / model.generation if model.generation else 1e-9
    return np.median(seconds, axis=0).tolist()


def measure_cost_model(
    tables: Sequence[Dataset] | None = None,
    params: GAssistParams | None = None,
    n_strata: Sequence[int] = (1, 2, 4, 8, 16),
) -> CostModel:
    """Fit b = c/D + d to timings of tables that differ only in size: by default, MX6 with 9 to 12 redundant bits."""
    tables = tables or [generated_dataset(f"mx6_{bits}") for bits in range(9, 13)]
    params = params or GAssistParams.paper(n_generations=100)
    overheads = [fit_overhead(n_strata, generation_seconds(table, params, n_strata)) for table in tables]
    return CostModel.fit([len(table.y) for table in tables], overheads)

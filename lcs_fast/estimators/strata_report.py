"""How many ILAS strata a table can bear, and how much faster they make a generation on this machine."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast import theory
from lcs_fast.estimators.classifier import GAssistClassifier
from lcs_fast.gassist import GAssistParams
from lcs_fast.problems import Dataset
from lcs_fast.registry import generation_seconds

_TIMED = GAssistParams.tuned(n_generations=40, refinement_edits=0)


@dataclass(frozen=True)
class StrataReport:
    """What `lcs-fast strata` prints. Each of the `options` has a number of `strata`, its `success` and `speed_up`."""

    rows: int
    main_rules: int
    safe_strata: int
    speed_up: float
    overhead: float
    options: list[dict[str, float]]


def strata_report(X: Any, y: Any, seed: int) -> StrataReport:
    """Return the success and cost models' advice, from the rules of a trial run and from timed generations."""
    # Windowing matters to the genetic algorithm alone, so its rules are the ones that every stratum must show.
    trial = GAssistClassifier(params={"refinement_edits": 0}, random_state=seed)
    table, labels = trial._training_table(X, y)
    data = Dataset("timed", table, labels, trial._nominal())
    rows = len(y)
    supports = np.array([rule.support for rule in trial.fit(X, y).decision_list_.rules])
    coverages = supports[supports >= min(rows / 100, supports.max())] / rows
    safe = theory.safe_strata(coverages, rows)
    timed = [count for count in (1, 2, 4, 8) if count <= rows]
    overhead = theory.fit_overhead(timed, generation_seconds(data, _TIMED, timed, 1)) if rows > 1 else 1.0
    counts = sorted({1, safe, *(2**power for power in range(1, 8) if 2**power <= min(4 * safe, rows))})
    options = [
        {
            "strata": count,
            "success": float(theory.approximate_success(coverages, 1, rows, count).prod()),
            "speed_up": float(1 / theory.relative_time(overhead, count)),
        }
        for count in counts
    ]
    return StrataReport(rows, len(coverages), safe, options[counts.index(safe)]["speed_up"], overhead, options)

"""How many ILAS strata a table can bear, and how much faster they make a generation on this machine."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast import theory
from lcs_fast.estimators.classifier import GAssistClassifier

_TIMED_GENERATIONS = 40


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

    def evolved(**params: int) -> GAssistClassifier:
        # Windowing matters to the genetic algorithm alone, so its rules are the ones that every stratum must show.
        return GAssistClassifier(params={"refinement_edits": 0} | params, random_state=seed).fit(X, y)

    def generation_seconds(n_strata: int) -> float:
        # The last generation has no window, and a table of one class has no generation.
        seconds = evolved(n_strata=n_strata, n_generations=_TIMED_GENERATIONS + 1).history_.seconds
        return seconds[:-1].max(initial=1e-9) / _TIMED_GENERATIONS

    rows = len(y)
    supports = np.array([rule.support for rule in evolved().decision_list_.rules])
    coverages = supports[supports >= min(rows / 100, supports.max())] / rows
    safe = theory.safe_strata(coverages, rows)
    timed = [count for count in (1, 2, 4, 8) if count <= rows]
    overhead = theory.fit_overhead(timed, list(map(generation_seconds, timed))) if len(timed) > 1 else 1.0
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

"""strata."""

import numpy as np

from lcs_fast import GAssistParams, theory
from lcs_fast.cli.options import Json
from lcs_fast.cli.output import print_json, print_table
from lcs_fast.cli.sources import ProblemOptions, spread_source
from lcs_fast.sweeps import Dataset
from lcs_fast.sweeps.timing import generation_seconds

_TIMED_GENERATIONS = 40


@spread_source
def strata(source: ProblemOptions, seed: int = 0, json: Json = False) -> None:
    """Say how many ILAS strata a table can bear, and how much faster they make a generation here."""
    source.learner = source.learner or "gassist"
    problem = source.problem()
    if problem.learner.parameters is not GAssistParams:
        raise ValueError(f"strata are for classification by GAssist; {problem.learner.title} has none")
    from lcs_fast.estimators import GAssistClassifier
    from lcs_fast.estimators.encoding import TableEncoder

    # Windowing matters to the genetic algorithm alone, so its rules are the ones that every stratum must show.
    pilot = problem.fit(GAssistClassifier(params={"refinement_edits": 0}, random_state=seed))
    rows, supports = len(problem.y), np.array([rule.support for rule in pilot.decision_list_.rules])
    coverages = supports[supports >= min(rows / 100, supports.max())] / rows
    safe = theory.safe_strata(coverages, rows)
    encoder = TableEncoder.fit(problem.X)
    data = Dataset("", encoder.transform(problem.X), problem.y.to_numpy(), encoder.nominal)
    timed = [count for count in (1, 2, 4, 8) if count <= rows]
    overhead = 1.0
    if len(timed) > 1:
        overhead = theory.fit_overhead(
            timed, generation_seconds(data, GAssistParams.tuned(n_generations=_TIMED_GENERATIONS), timed, 1)
        )
    counts = sorted({1, safe, *(2**i for i in range(1, 8) if 2**i <= min(4 * safe, rows))})
    options = [
        {
            "strata": count,
            "success": float(theory.approximate_success(coverages, 1, rows, count).prod()),
            "speed_up": float(1 / theory.relative_time(overhead, count)),
        }
        for count in counts
    ]
    speed_up = options[counts.index(safe)]["speed_up"]
    if json:
        return print_json(
            {"rows": rows, "safe_strata": safe, "speed_up": speed_up, "overhead": overhead, "options": options}
        )
    print(f"Safe number of strata: {safe}, for an expected speed-up of {speed_up:.2f} per generation.")
    print(f"From {rows:,} rows, the {len(coverages)} main rules of a trial run, and a timed b = {overhead:.2f}.\n")
    return print_table(options)

"""How often a report's tests and intervals err where the truth is known, and how long a report takes."""

import tempfile
import time

import numpy as np

from benchmarks.beside import RELEASE, over_release
from benchmarks.report import main

STUDIES = 1000
GRIDS = {
    "XCSF, 10 × 10": {
        "n_min": list(range(5, 55, 5)),
        "population_size": list(range(40, 240, 20)),
        "iterations": 20_000,
    },
    "XCSF, 5 × 5 × 4": {
        "n_min": [5, 10, 20, 40, 80],
        "population_size": [50, 100, 200, 400, 800],
        "beta": [0.05, 0.1, 0.2, 0.5],
        "iterations": 20_000,
    },
    "XCS, 4 × 5 × 5": {
        "problem": ["mx6", "mx11", "parity4", "parity5"],
        "population_size": [100, 200, 400, 800, 1600],
        "mutation_rate": [0.01, 0.02, 0.04, 0.08, 0.16],
        "episodes": 10_000,
    },
}


def _report_seconds(seed, name):
    from lcs_fast.report import write_report
    from lcs_fast.sweeps import run_sweep

    with tempfile.TemporaryDirectory() as folder:
        run_sweep(GRIDS[name] | {"runs": 5, "seed": seed}, folder)
        started = time.perf_counter()
        write_report(folder)
        return time.perf_counter() - started


def report_time():
    for name in GRIDS:
        seconds, ratio = over_release(_report_seconds, name)
        yield {"100 cells": name, "seconds": f"{seconds:.1f}", f"over {RELEASE}'s": f"{ratio:.2f}"}


def _errors_of(title, spec, compare, results, folder):
    """Yield a row for each result of a sweep in which all cells have the same true value."""
    from lcs_fast.report.differences import LEVEL, differences
    from lcs_fast.report.study import Study
    from lcs_fast.sweeps import STEPS_TO_GOAL, StoredSweep, run_sweep

    run_sweep(spec, folder)
    with StoredSweep(folder) as sweep:
        study = Study(sweep, compare)
    tested = differences(study)
    for result in results:
        tests = [each.test for each in tested if each.first.result == result]
        points = study.points(result)
        runs = np.concatenate([point.values for point in points])
        truth = np.median(runs) if result == STEPS_TO_GOAL else runs.mean()
        holds = [point.estimate.low <= truth <= point.estimate.high for point in points]
        yield {
            "study": title,
            "result": study.words(result),
            "test": tests[0].name,
            "rejected, %": f"{100 * sum(test.p < LEVEL for test in tests) / STUDIES:.1f}",
            "intervals that hold the truth, %": f"{100 * np.mean(holds):.1f}",
        }


def _on_tables(folder):
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.tree import DecisionTreeClassifier

    from lcs_fast.sweeps import Dataset

    random = np.random.default_rng(0)
    tables = []
    for number in range(STUDIES):
        y = random.integers(2, size=200)
        tables.append(Dataset(str(number), random.normal(y[:, None] / 2, 1, (200, 6)), y))
    # Each tree sees three columns that are as good as the other's.
    halves = {"left": [0, 1, 2], "right": [3, 4, 5]}
    learners = {
        name: make_pipeline(make_column_transformer(("passthrough", columns)), DecisionTreeClassifier())
        for name, columns in halves.items()
    }
    spec = {"data": tables, "learner": learners, "folds": 5, "runs": 2}
    return _errors_of("two trees, 2 × 5 folds", spec, "learner", ["test_accuracy", "size"], folder)


def _on_a_multiplexer(folder):
    import numba

    from lcs_fast import Operators, kernels, operators

    @numba.njit
    def mutate_after_a_draw(population, slot, random):
        kernels.random_uniform(random)
        operators.mutate(population, slot, random)

    # Thresholds between the same two whole numbers change only the seeds.
    spec = {"problem": "mx11", "population_size": 400, "theta_del": np.linspace(20.1, 20.9, STUDIES), "steps": 14_000}
    results = ["shortfall", "steps_to_goal", "macroclassifiers"]
    same_seeds = spec | {"operators": [None, Operators(mutate=mutate_after_a_draw)]}
    yield from _errors_of("XCS, 10 pairs of runs", same_seeds, "operators", results, folder)
    yield from _errors_of("XCS, 10 runs each", spec | {"theta_sub": [20, 20.2]}, "theta_sub", results, folder)


def _across_problems():
    from lcs_fast.report.differences import LEVEL
    from lcs_fast.report.ranks import Ranking

    random = np.random.default_rng(0)
    for shape in ((4, 3), (10, 4)):
        rankings = [Ranking(random.normal(size=shape)) for _ in range(4 * STUDIES)]
        rejected = {
            "Friedman": [ranking.p < LEVEL for ranking in rankings],
            "Wilcoxon, any pair": [
                ranking.p < LEVEL and any(map(ranking.is_clear, ranking.pairs)) for ranking in rankings
            ],
        }
        for test, outcomes in rejected.items():
            yield {
                "study": "{1} methods on {0} problems".format(*shape),
                "result": "normal scores",
                "test": test,
                "rejected, %": f"{100 * np.mean(outcomes):.1f}",
                "intervals that hold the truth, %": "",
            }


def error_rates():
    with tempfile.TemporaryDirectory() as folder:
        return [*_on_tables(folder), *_on_a_multiplexer(folder), *_across_problems()]


if __name__ == "__main__":
    main(__doc__, {table.__name__: table for table in (error_rates, report_time)})

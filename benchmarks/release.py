"""This checkout beside a release, and a user's operators beside the built-in ones, in one run."""

import functools

import numpy as np

from benchmarks.beside import RELEASE, over_release
from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds, main
from benchmarks.suite import startup

TURNS = 5
XCSF_ROWS = ("linear, n = 2", "linear, n = 6", "crossed ridge")
GASSIST_ROWS = ("MX11", "pen")
XCS_ROWS = ("XCS: 20 bits", "XCS: 6 real inputs", "XCS: maze4")


@functools.cache
def _job(name):
    """A function (seed, **operators) that learns, and returns a number that depends on all that it did."""
    from benchmarks import datasets
    from benchmarks.suite.workloads import peer_workloads, samples
    from lcs_fast import XCS, XCSF, GAssist, GAssistParams, XCSParams, problems

    if name in XCSF_ROWS:
        params, dim, function = peer_workloads()[name]
        X, y = samples(dim, function, 100_000)
        return lambda seed, **options: XCSF(params, dim, seed=seed, **options).learn(X, y).sum()
    if name in XCS_ROWS:
        problem, params, episodes = [
            (problems.Multiplexer(20), XCSParams(population_size=2000), 100_000),
            (problems.Multiplexer(6, real=True), XCSParams(population_size=2000, condition="rectangle"), 50_000),
            (problems.Maze.named("maze4"), XCSParams.maze(), 3000),
        ][XCS_ROWS.index(name)]
        return lambda seed: XCS.for_problem(problem, params, seed=seed).learn_problem(problem, episodes).rewards.sum()
    if name == "MX11":
        params, table = GAssistParams.paper(n_generations=300), (*problems.multiplexer(11), [True] * 11)
    else:
        params, table = GAssistParams.keel(n_generations=300, n_strata=1), datasets.load(name)
    return lambda seed, **options: GAssist(params, seed=seed, **options).fit(*table).history.mean_rules.sum()


def _run(name, seed, **options):
    job = _job(name)
    return cpu_seconds(lambda: job(seed, **options))


def _seconds(seed, name):
    return _run(name, seed)[0]


def _race(first, second, turns=TURNS):
    """The median seconds of `second`, and of second/first. They take turns, so that drift hits both alike."""
    results = []
    for seed in range(turns):
        (before, expected), (after, found) = first(seed), second(seed)
        assert found == expected, "the results differ"
        results.append((after, after / before))
    return np.median(results, axis=0)


def beside_release():
    for name in XCSF_ROWS + XCS_ROWS + GASSIST_ROWS:
        turns = TURNS * (3 if name.startswith(("linear", "MX")) else 1)
        seconds, ratio = over_release(_seconds, name, turns=turns)
        yield {"workload": name, "seconds": f"{seconds:.3g}", f"over {RELEASE}'s": f"{ratio:.2f}"}


_FIRST_RESULT = """
from benchmarks.suite import wrapped
from lcs_fast import XCSF, GAssist, GAssistParams, Operators
if (name := {!r}) in wrapped.XCSF_OPERATORS:
    XCSF(operators=Operators(**wrapped.XCSF_OPERATORS[name])).learn([0.5], [1])
else:
    operators = Operators(**wrapped.GASSIST_OPERATORS[name])
    GAssist(GAssistParams(n_generations=1), operators=operators).fit([[0], [1]], [0, 1])
"""


def _operator_rows(learners_operators, workloads):
    from lcs_fast import Operators

    for name, steps in learners_operators.items():
        runs, own = {workload: functools.partial(_run, workload) for workload in workloads}, Operators(**steps)
        costs = {key: f"{_race(run, functools.partial(run, operators=own))[1]:.2f}" for key, run in runs.items()}
        first = min(startup.seconds(_FIRST_RESULT.format(name)) for _ in range(2))
        yield {"operator": name, **costs, "first result": f"{first:.1f} s"}


@excerpt("operator", "linear, n = 2", "linear, n = 6", "crossed ridge")
def xcsf_operators():
    from benchmarks.suite.wrapped import XCSF_OPERATORS

    return _operator_rows(XCSF_OPERATORS, XCSF_ROWS)


def gassist_operators():
    from benchmarks.suite.wrapped import GASSIST_OPERATORS

    return _operator_rows(GASSIST_OPERATORS, GASSIST_ROWS)


if __name__ == "__main__":
    main(__doc__, {t.__name__: t for t in (beside_release, xcsf_operators, gassist_operators)})

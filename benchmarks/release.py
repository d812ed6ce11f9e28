"""This checkout beside a release, and a user's operators beside the built-in ones, in one run."""

import contextlib
import functools
import multiprocessing
import os
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np

from benchmarks.report import cpu_seconds, main
from benchmarks.suite import startup

ROOT = Path(__file__).parents[1]
RELEASE = os.environ.get("LCS_FAST_BESIDE", "1cd62dd")
TURNS = 9
XCSF_ROWS, GASSIST_ROWS = ("linear, n = 2", "linear, n = 6", "crossed ridge"), ("MX11", "pen")

# Workers choose their lcs_fast as they start, so nothing here imports it sooner.


@functools.cache
def _job(name):
    """A function (seed, **operators) that learns, and returns a number that depends on all that it did."""
    from benchmarks import datasets
    from benchmarks.suite.workloads import peer_workloads, samples
    from lcs_fast import XCSF, GAssist, GAssistParams, problems

    if name in XCSF_ROWS:
        params, dim, function = peer_workloads()[name]
        X, y = samples(dim, function, 100_000)
        return lambda seed, **options: XCSF(params, dim, seed=seed, **options).learn(X, y).sum()
    if name == "MX11":
        params, table = GAssistParams.paper(n_generations=300), (*problems.multiplexer(11), [True] * 11)
    else:
        params, table = GAssistParams.keel(n_generations=300, n_strata=1), datasets.load(name)
    return lambda seed, **options: GAssist(params, seed=seed, **options).fit(*table).history.mean_rules.sum()


def _run(name, seed, **options):
    job = _job(name)
    return cpu_seconds(lambda: job(seed, **options))


def _ratio(first, second):
    """The median of second/first. They take turns, so that the machine's drift hits both alike."""
    ratios = []
    for seed in range(TURNS + 1):
        (before, expected), (after, found) = first(seed), second(seed)
        assert found == expected, "the results differ"
        ratios.append(after / before)
    return f"{np.median(ratios[1:]):.2f}"


def _import_from(folder):
    sys.path.insert(0, folder)
    import lcs_fast

    assert Path(lcs_fast.__file__).is_relative_to(folder)


@contextlib.contextmanager
def _released_source():
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["git", "archive", "-o", f"{folder}/source.tar", RELEASE, "lcs_fast"], cwd=ROOT, check=True)
        with tarfile.open(f"{folder}/source.tar") as archive:
            archive.extractall(folder)
        yield folder


def beside_release():
    with _released_source() as folder:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn"), _import_from, (folder,)) as released:
            for name in XCSF_ROWS + GASSIST_ROWS:
                ratio = _ratio(
                    lambda seed, name=name: released.submit(_run, name, seed).result(), functools.partial(_run, name)
                )
                yield {"workload": name, f"time over {RELEASE}'s": ratio}
        for program in ("xcsf", "gassist"):
            times = np.zeros(2)
            for _ in range(3):
                for place, source in enumerate((folder, ROOT)):
                    with contextlib.chdir(source):
                        times[place] += startup.track_cold_compilation(program)
            yield {"workload": f"{program}: cold compilation", f"time over {RELEASE}'s": f"{times[1] / times[0]:.2f}"}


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
        runs = {workload: functools.partial(_run, workload) for workload in workloads}
        costs = {key: _ratio(run, functools.partial(run, operators=Operators(**steps))) for key, run in runs.items()}
        first = min(startup.seconds(_FIRST_RESULT.format(name)) for _ in range(2))
        yield {"operator": name, **costs, "first result": f"{first:.1f} s"}


def xcsf_operators():
    from benchmarks.suite.wrapped import XCSF_OPERATORS

    return _operator_rows(XCSF_OPERATORS, XCSF_ROWS)


def gassist_operators():
    from benchmarks.suite.wrapped import GASSIST_OPERATORS

    return _operator_rows(GASSIST_OPERATORS, GASSIST_ROWS)


if __name__ == "__main__":
    main(__doc__, "performance.md", {t.__name__: t for t in (beside_release, xcsf_operators, gassist_operators)})

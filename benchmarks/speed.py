"""XCSF and GAssist beside their peers on one core, and how their cost grows, for docs/results/speed.md."""

import re
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks import datasets, peers
from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds, main
from benchmarks.suite import startup
from benchmarks.suite.workloads import (
    condensation_workload,
    linear_workload,
    numeric_table,
    peer_workloads,
    ridge_workload,
    samples,
)
from lcs_fast import XCSF, GAssist, GAssistParams, problems
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.ga.run import Evolution
from lcs_fast.io import read_table
from lcs_fast.sweeps import run_sweep

ITERATIONS, TURN = 100_000, 20_000


def _learn(params, dim, function, seeds=(0, 1, 2)):
    """Microseconds per iteration (the median over seeds), the mean final error, and the last model."""
    X, y = samples(dim, function, ITERATIONS)
    XCSF(params, dim).learn(X[:1], y[:1])
    models = [XCSF(params, dim, seed=seed) for seed in seeds]
    seconds, errors = zip(*(cpu_seconds(lambda model=model: model.learn(X, y)) for model in models), strict=True)
    return 1e6 * np.median(seconds) / ITERATIONS, np.mean([each[-10_000:] for each in errors]), models[-1]


def _predict(model, X):
    return 1e6 * np.median([cpu_seconds(lambda: model.predict(X))[0] for _ in range(3)]) / len(X)


@excerpt(
    "function", "µs per iteration", "`xcsf`'s µs", "times as fast", "error", "`xcsf`'s error", "predicts, times as fast"
)
def xcsf_beside_peer():
    for name, (params, dim, function) in peer_workloads().items():
        (X, y), peer = samples(dim, function, ITERATIONS), peers.peer_xcsf(params, dim, ITERATIONS // 10)
        # A shared machine's speed drifts, so each tenth of the peer's run is followed by a whole run of ours.
        theirs, runs = 0.0, []
        for seed, rows in enumerate(np.split(np.arange(ITERATIONS), 10)):
            fit = partial(peer.fit, X[rows], y[rows, None], shuffle=False, warm_start=True, verbose=False)
            theirs += 1e6 * cpu_seconds(fit)[0] / ITERATIONS
            runs.append(_learn(params, dim, function, seeds=[seed]))
        (ours, error), model, their_size = (np.mean([run[:2] for run in runs], axis=0), runs[-1][2], peer.pset_size())
        # Prediction scans the peer's population, so its time is scaled to a population of our size.
        predictions = _predict(model, X), _predict(peer, X[:5000]) * model.macroclassifiers / their_size
        yield {
            "function": name,
            "µs per iteration": f"{ours:.2f}",
            "`xcsf`'s µs": f"{theirs:.0f}",
            "times as fast": f"**{theirs / ours:.0f}**",
            "error": f"{error:.4f}",
            "`xcsf`'s error": f"{peer.get_metrics()['train'][-1]:.4f}",
            "macroclassifiers": f"{model.macroclassifiers}, {their_size}",
            "µs per prediction": f"{predictions[0]:.2f}, {predictions[1]:.0f}",
            "predicts, times as fast": f"**{predictions[1] / predictions[0]:.0f}**",
        }


def _race(models, functions, iterations):
    """Each model's microseconds per iteration and mean match set. They take turns, so that drift hits all alike."""
    seconds, sizes = np.zeros((2, len(models)))
    for _ in range(turns := iterations // TURN):
        for i, model in enumerate(models):
            X, y = samples(model.n_inputs, functions[i], TURN, seed=model.iteration)
            seconds[i] += cpu_seconds(partial(model.learn, X, y))[0]
            sizes[i] += np.mean([(model.population.distances(x) < 1).sum() for x in X[:20]])
    return 1e6 * seconds / iterations, sizes / turns


@excerpt("inputs", "early µs, small N", "early µs, large N", "later µs, small N", "later µs, large N")
def xcsf_growth():
    """N is 17.6 N_min. The larger population specialises later, and until then has about three times the match sets.

    Only three steps visit every classifier: a point of the learning curve, a rebuild of the deletion votes when the
    mean fitness has drifted, and closest matching where the index holds too few copies.
    """
    for n in (1, 2, 4, 6):
        params, _, functions = zip(*(linear_workload(n, m, round(17.6 * m)) for m in (100, 1000)), strict=True)
        XCSF(params[0], n).learn_function(functions[0], 1)
        models, row = [XCSF(each, n, seed=1) for each in params], {"inputs": n}
        for phase, iterations in {"early": 300_000, "later": 1_000_000}.items():
            (small, large), sizes = _race(models, functions, iterations)
            row[f"{phase} µs, small N"] = f"{small:.2f}"
            row[f"{phase} µs, large N"] = f"{large:.2f}"
            row[f"{phase} ratio"] = f"**{large / small:.1f}**"
            row[f"{phase} match sets"] = "{:.0f}, {:.0f}".format(*sizes)
        yield row


def rotation():
    shapes = "ellipsoid", "rotating_ellipsoid"
    turns = [[_learn(*ridge_workload(shape), seeds=[seed])[0] for shape in shapes] for seed in range(7)]
    plain, rotating = np.median(turns, axis=0)
    yield {
        "µs per iteration, ellipsoids": f"{plain:.1f}",
        "rotating": f"{rotating:.1f}",
        "ratio": f"{rotating / plain:.2f}",
    }


def condensation():
    rows = {
        "compaction": lambda n: condensation_workload("compaction", n),
        "pruning, over 40,000 iterations": lambda n: condensation_workload("pruning", n),
        "pruning, over N iterations": lambda n: condensation_workload("pruning", n, n),
    }
    for method, make in rows.items():
        small, large = (min(cpu_seconds(make(n))[0] for _ in range(3)) for n in (2000, 20_000))
        yield {"method": method, "ms": f"{1e3 * small:.1f}, {1e3 * large:.1f}", "ratio": f"**{large / small:.1f}**"}


def gassist_beside_baseline():
    """Ours is a whole generation, and for MX11 includes the fit's set-up. The baseline only scores.

    For MX11 it scores random lists, and for pen the very populations that we evolved. Rules that exclude the same rows
    are matched once. On numeric tables most rules change in each generation, so less is shared and our lead is smaller.
    """
    X, y = problems.multiplexer(11)
    lists, params = (X, y.astype(np.int64), *peers.baseline_lists()), GAssistParams.paper(n_generations=300)
    baselines, fits = [], []
    for seed in range(15):  # in turns, like the others
        baselines.append(cpu_seconds(lambda: peers.score_row_by_row(*lists))[0])
        fits.append(cpu_seconds(partial(GAssist(params, seed=seed).fit, X, y, [True] * 11))[0])
    yield _generation_row("MX11, one stratum", np.median(fits) / 300, np.median(baselines))

    frame, y = datasets.load("pen")
    data = check_training_data(frame, y, None, None, None, True)
    for strata in (1, 10):
        evolution, ours, theirs = Evolution(GAssistParams.keel(n_strata=strata), data, 0), 0.0, []
        levels = np.column_stack([each.of_rows(data) for each in evolution.layout.levels])
        for until in range(30, 301, 30):
            ours += cpu_seconds(lambda e=evolution, until=until: e.advance(until))[0] / 300
            (lists, accuracy), window = peers.population_lists(evolution), evolution.strata == until % strata
            table = levels[window].astype(np.uint8), data.labels[window]
            seconds, correct = cpu_seconds(lambda table=table, lists=lists: peers.score_row_by_row(*table, *lists))
            assert (correct / window.sum() == accuracy).all()
            theirs.append(seconds)
        yield _generation_row(f"pen, {'one stratum' if strata == 1 else f'{strata} strata'}", ours, np.median(theirs))


def _generation_row(name, ours, theirs):
    return {
        "table": name,
        "ms per generation": f"{1e3 * ours:.3f}",
        "the loop's ms": f"{1e3 * theirs:.1f}",
        "times as fast": f"**{theirs / ours:.0f}**",
    }


def _megabytes(field):
    return int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1]) / 1024


def _measured(action, *arguments):
    """Seconds, and the peak memory beyond what the process held before. Linux only."""
    before = _megabytes("VmRSS")
    seconds, _ = cpu_seconds(lambda: action(*arguments))
    return f"{seconds:.1f} s, {_megabytes('VmHWM') - before:.0f} MB"


def _fit(rows):
    GAssist(GAssistParams.keel(n_generations=2)).fit(*numeric_table(100, 20))
    return _measured(GAssist(GAssistParams.keel(n_generations=100, n_strata=10), seed=1).fit, *numeric_table(rows, 20))


def _read(rows):
    with tempfile.TemporaryDirectory() as folder:
        path, block = (
            Path(folder, "table.csv"),
            "".join(",".join(f"{v:.4f}" for v in row) + "\n" for row in numeric_table(1000, 20)[0]),
        )
        with path.open("w") as stream:
            stream.writelines([block] * (rows // 1000))
        return _measured(read_table, path)


def growth_with_rows():
    GAssist(GAssistParams.keel(n_generations=1)).fit(*numeric_table(10**5, 3))  # compiles
    for name, action in {"GAssist: `keel()`, 10 strata, 100 generations": _fit, "reading a CSV file": _read}.items():
        with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
            yield {"20 numeric attributes": name} | {
                f"{n:,} rows": fresh.submit(action, n).result() for n in (10**5, 10**6)
            }


def sweeps_and_startup():
    def wall(spec, **options):
        started = time.perf_counter()
        return run_sweep(spec, **options).seconds[0], time.perf_counter() - started

    spec = {"n_min": 100, "population_size": 1760, "runs": 6}
    wall(spec | {"runs": 1})
    gain = np.median([wall(spec, jobs=1)[1] / wall(spec, jobs=2)[1] for _ in range(5)])
    yield {"what": "runs per second, two threads over one", "measured": f"{gain:.2f}"}
    with tempfile.TemporaryDirectory() as folder:
        tiny = {"n_min": 1, "population_size": 2, "iterations": 1000, "condensation": 0, "runs": 10_000}
        (running, whole), (_, again) = wall(tiny, out=folder, jobs=1), wall(tiny, out=folder)
    yield {"what": "bookkeeping per run, in a sweep of 10,000", "measured": f"{(whole - running) / 10:.2f} ms"}
    yield {"what": "reopening those 10,000 stored runs", "measured": f"{again:.1f} s"}
    with tempfile.TemporaryDirectory() as folder:
        run_sweep({"n_min": 5, "population_size": 50, "runs": 100}, folder)
        size = Path(folder, "runs.sqlite").stat().st_size
    yield {"what": "the store's size per run of 500,000 iterations", "measured": f"{size / 100_000:.1f} kB"}
    seconds, megabytes = startup.first_run_of_a_large_grid()
    yield {"what": "a new process's first run of 100,000 cells", "measured": f"{seconds:.1f} s, {megabytes:.0f} MB"}


def warm_start():
    for name in ("XCSF", "GAssist"):
        seconds = startup.track_warm_start(name.lower())
        yield {"with a full cache": f"{name}'s first result", "seconds": f"{seconds:.1f}"}


if __name__ == "__main__":
    tables = xcsf_beside_peer, rotation, xcsf_growth, condensation
    tables += gassist_beside_baseline, growth_with_rows, sweeps_and_startup, warm_start
    main(__doc__, {table.__name__: table for table in tables})

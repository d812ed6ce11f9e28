"""Stalph et al. (2012), sections 3.2 and 7: the oblique sine in up to ten dimensions, with and without alignment."""

import functools
import threading

import numpy as np

from lcs_fast import problems
from lcs_fast._base.arrays import Array
from lcs_fast.papers.experiment import Experiment
from lcs_fast.plots import log_scale
from lcs_fast.sweeps import DaemonThreads, awaited
from lcs_fast.xcsf import XCSF, XCSFParams

_PRESETS = {"default": XCSFParams(), "aligned": XCSFParams.aligned()}
_RUNS = {"default": 3, "aligned": 10}
_TARGET_ERROR = 0.01
_WINDOW = 10  # points of the learning curve that are averaged


def sine(experiment: Experiment) -> None:
    dims = (3, 5) if experiment.quick else (5, 7, 10)
    iterations = 60_000 if experiment.quick else 500_000
    runs = [
        (dim, preset, seed)
        for dim in dims
        for preset in _PRESETS
        for seed in range(1 if experiment.quick else _RUNS[preset])
    ]
    errors = _errors(experiment, runs, iterations)
    axes = dict(zip(dims, experiment.panels(1, len(dims)), strict=True))
    for (dim, preset), curves in errors.items():
        low, median, high = np.quantile(curves, [0, 0.5, 1], axis=0)
        ends = np.linspace(0, iterations, len(median) + 1)[1:]
        experiment.record(dim=dim, preset=preset, iteration=ends, error=median, least_error=low, greatest_error=high)
        axes[dim].fill_between(ends / 1000, low, high, alpha=0.25, linewidth=0)
        axes[dim].plot(ends / 1000, median, label=f"{preset}: median and range of {len(curves)}")
        learned = sum(curve[-1] < _TARGET_ERROR for curve in curves)
        experiment.compare(
            f"n = {dim}, {preset}: runs that end below {_TARGET_ERROR}, median error",
            f"{learned} of {len(curves)}, {median[-1]:.4f}",
            "solved by rotating conditions" if dim == 7 and preset == "default" else "",
        )
    for dim, ax in axes.items():
        ax.axhline(_TARGET_ERROR, color="grey", linewidth=0.7)
        ax.set(title=f"sin(4πΣx), n = {dim}", xlabel="thousands of iterations", ylabel="error", ylim=(0.002, 1))
        log_scale(ax, "y")
    axes[dims[0]].legend(fontsize=8)


def _errors(
    experiment: Experiment, runs: list[tuple[int, str, int]], iterations: int
) -> dict[tuple[int, str], list[Array]]:
    """Return the whole learning curves of each dimension and preset, which a sweep would thin."""
    threads = DaemonThreads(experiment.jobs)
    stopping = threading.Event()

    def learn(dim: int, preset: str, seed: int) -> Array:
        model = XCSF(_PRESETS[preset], dim, seed=seed)
        model.learn_function(problems.oblique_sine, iterations, callback=lambda _: stopping.is_set(), every=None)
        return model.curve.error.reshape(-1, _WINDOW).mean(axis=1)

    errors: dict[tuple[int, str], list[Array]] = {}
    try:
        futures = [threads.submit(functools.partial(learn, *run)) for run in runs]
        for done, future in enumerate(futures):
            experiment.progress(done, len(runs))
            errors.setdefault(runs[done][:2], []).append(awaited(future))
    finally:
        stopping.set()
        threads.close(1.0)
    return errors

"""Stalph et al. (2012), sections 3.2 and 7: the oblique sine in up to ten dimensions, with and without alignment."""

import functools
import threading

import numpy as np

from lcs_fast import problems
from lcs_fast._base.arrays import Array
from lcs_fast.papers.report import Report, Setup
from lcs_fast.plots.style import log_scale, panels
from lcs_fast.sweeps.threads import DaemonThreads, awaited
from lcs_fast.xcsf import XCSF, XCSFParams

_PRESETS = {"default": XCSFParams(), "aligned": XCSFParams.aligned()}
_WINDOW = 10  # points of the learning curve


def sine(setup: Setup) -> Report:
    dims, runs, iterations = ((3, 5), (1, 1), 60_000) if setup.quick else ((5, 7, 10), (3, 10), 500_000)
    plan = [
        (n, p, seed) for n in dims for p, count in zip(_PRESETS.values(), runs, strict=True) for seed in range(count)
    ]
    errors = _curves(setup, plan, iterations).reshape(len(dims), sum(runs), -1, _WINDOW).mean(axis=-1)
    ends = iterations // errors.shape[-1] * np.arange(1, errors.shape[-1] + 1)
    rows, comparison, axes = [], [], panels(1, len(dims))
    for n, ax, both in zip(dims, axes, errors, strict=True):
        for (preset, params), curves in zip(_PRESETS.items(), np.split(both, runs[:1]), strict=True):
            low, middle, high = np.quantile(curves, [0, 0.5, 1], axis=0)
            ax.fill_between(ends / 1000, low, high, alpha=0.25, linewidth=0)
            ax.plot(
                ends / 1000, middle, label=preset if setup.quick else f"{preset}: median and range of {len(curves)}"
            )
            rows += [
                {"dim": n, "preset": preset, "iteration": int(end), "error": m, "least_error": a, "greatest_error": b}
                for end, m, a, b in zip(ends, middle.tolist(), low.tolist(), high.tolist(), strict=True)
            ]
            learned = f"{(curves[:, -1] < params.target_error).sum()} of {len(curves)}, {middle[-1]:.4f}"
            printed = "solved by rotating conditions" if (n, preset) == (7, "default") else ""
            comparison.append((f"n = {n}, {preset}: runs that end below 0.01, median error", learned, printed))
        ax.axhline(XCSFParams().target_error, color="grey", linewidth=0.7)
        ax.set(title=f"sin(4πΣx), n = {n}", xlabel="thousands of iterations", ylabel="error", ylim=(0.002, 1))
        log_scale(ax, "y")
    axes[0].legend(fontsize=8)
    return Report(rows, comparison, axes[0])


def _curves(setup: Setup, runs: list[tuple[int, XCSFParams, int]], iterations: int) -> Array:
    """Whole curves, which a sweep would thin."""
    threads, stopping = DaemonThreads(setup.jobs), threading.Event()
    curves: list[Array] = []

    def learn(n: int, params: XCSFParams, seed: int) -> Array:
        model = XCSF(params, n, seed=seed)
        model.learn_function(problems.oblique_sine, iterations, callback=lambda _: stopping.is_set(), every=None)
        return model.curve.error

    try:
        for future in [threads.submit(functools.partial(learn, *run)) for run in runs]:
            setup.progress(len(curves), len(runs))
            curves.append(awaited(future))
    finally:
        stopping.set()
        threads.close(1.0)
    return np.array(curves)

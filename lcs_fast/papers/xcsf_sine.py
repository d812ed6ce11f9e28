"""Stalph et al. (2012), sections 3.2 and 7: the oblique sine in up to ten dimensions, with and without alignment.

Alignment is our own method, not the paper's. A run is judged by its error over the last 10,000 iterations. In ten
dimensions even the closest of the remembered samples lie about a wavelength apart. Alignment then finds the direction
only by luck, or from evidence that adds up over many looks.
"""

from lcs_fast.papers.experiment import Experiment
from lcs_fast.plots import log_scale

_RUNS = {"default": 3, "aligned": 10}  # for each preset
_POPULATION = 6400
_TARGET_ERROR = 0.01
_LAST_STRETCH = 10_000  # iterations, by whose error a run is judged


def sine(experiment: Experiment) -> None:
    dims = [3, 5] if experiment.quick else [5, 7, 10]
    iterations = 60_000 if experiment.quick else 500_000
    presets = {
        preset: {"learner": "xcsf", "preset": preset, "runs": 1 if experiment.quick else runs}
        for preset, runs in _RUNS.items()
    }
    curves = experiment.curves(
        function="oblique_sine",
        dim=dims,
        learner=presets,
        population_size=_POPULATION,
        iterations=iterations,
        condensation=0,
    )
    axes = dict(zip(dims, experiment.panels(1, len(dims)), strict=True))
    for (dim, preset), points in curves.groupby(["dim", "preset"], sort=False):
        errors = points.pivot(index="iteration", columns="run", values="error")
        ends = errors.index.to_numpy()
        low, median, high = errors.quantile([0, 0.5, 1], axis=1).to_numpy()
        experiment.record(dim=dim, preset=preset, iteration=ends, error=median, least_error=low, greatest_error=high)
        axes[dim].fill_between(ends / 1000, low, high, alpha=0.25, linewidth=0)
        axes[dim].plot(ends / 1000, median, label=f"{preset}: median and range of {errors.shape[1]}")
        last = errors[ends > iterations - _LAST_STRETCH].mean()
        experiment.compare(
            f"n = {dim}, {preset}: runs that end below {_TARGET_ERROR}, median error",
            f"{sum(last < _TARGET_ERROR)} of {len(last)}, {last.median():.4f}",
            "solved by rotating conditions" if dim == 7 and preset == "default" else "",
        )
    for dim, ax in axes.items():
        ax.axhline(_TARGET_ERROR, color="grey", linewidth=0.7)
        ax.set(title=f"sin(4πΣx), n = {dim}", xlabel="thousands of iterations", ylabel="error", ylim=(0.002, 1))
        log_scale(ax, "y")
    axes[dims[0]].legend(fontsize=8)

"""Stalph et al. (2012), Figure 3: searches on the linear function beside the scalability model."""

import numpy as np

from lcs_fast.papers.report import Report, Setup, column, exponent
from lcs_fast.plots.style import draw_intervals, log_scale, panels
from lcs_fast.sweeps.cells.cell import interval_columns

N_MINS = [round(n_min) for n_min in np.geomspace(100, 1000, 10)]

_FACTORS = {
    "population_factor": ("N / N_min", "17.57 ± 2.39"),
    "macroclassifier_factor": ("condensed size / N_min", "1.90 ± 0.38"),
}
_MARKS = {
    "population_size": ("C0+", "smallest N that learns"),
    "macroclassifiers": ("C1x", "condensed size"),
    "volume": ("C2.", "volume"),
    "clipped_volume": ("C3_", "volume inside the input space"),
}


def figure_3(setup: Setup) -> Report:
    dims = [1, 2, 3] if setup.quick else [1, 2, 3, 4, 5, 6]
    rows = setup.sweep(dim=dims, **{"n_min": N_MINS[:3:2], "runs": 3} if setup.quick else {"n_min": N_MINS}).rows
    comparison = []
    for name, (label, printed) in _FACTORS.items():
        means = [column(rows, name, dim=dim).mean() for dim in dims]  # footnote 4 averages per dimension first
        comparison.append((label, f"{np.mean(means):.2f} ± {np.std(means, ddof=1):.2f}", printed))
    axes = panels(len(dims) // 3, 3)
    for dim, ax in zip(dims, axes, strict=True):
        gradients, n_mins = column(rows, "gradient", dim=dim), column(rows, "n_min", dim=dim)
        ax.plot(
            gradients, np.column_stack([n_mins, 1 / n_mins]), "k-", linewidth=1, label=["theory: N_min and V_opt", None]
        )
        for name, (mark, label) in _MARKS.items():
            points = np.transpose([column(rows, part, dim=dim) for part in (name, *interval_columns(name))])
            draw_intervals(ax, gradients, points, mark, label)
        ax.set(title=f"n = {dim}", xlabel="gradient γ", ylabel="volume; classifiers", ylim=(3e-4, 5e4))
        log_scale(ax, "xy")
        raw, clipped = ((column(rows, name, dim=dim) * n_mins).mean() for name in ("volume", "clipped_volume"))
        comparison += [
            (
                f"n = {dim}: exponent of N in the gradient",
                f"{exponent(gradients, column(rows, 'population_size', dim=dim)):.2f}",
                str(dim),
            ),
            (
                f"n = {dim}: volume / V_opt, raw and clipped",
                f"{raw:.2f}, {clipped:.2f}",
                {1: "about 1", 6: "slightly above 1"}.get(dim, ""),
            ),
        ]
    axes[0].legend(fontsize=8, loc="center")
    return Report(rows, comparison, axes[0])

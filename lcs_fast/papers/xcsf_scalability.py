"""Stalph et al. (2012), Figure 3: searches on the linear function beside the scalability model.

Each number of inputs gets ten gradients, which put N_min between 100 and 1,000. A run has 500,000 iterations. The
figure's bars are 95% intervals, and a factor's ± is its standard deviation between the numbers of inputs. The factor
on N falls as N_min grows, which is why the exponents stay below n.
"""

import numpy as np

from lcs_fast.papers.experiment import Experiment, exponent
from lcs_fast.plots import draw_intervals, log_scale
from lcs_fast.sweeps import interval_columns

N_MINS = [round(n_min) for n_min in np.geomspace(100, 1000, 10)]

# A column, its label, and the paper's value or the column's mark.
_FACTORS = [
    ("population_factor", "N / N_min", "17.57 ± 2.39"),
    ("macroclassifier_factor", "condensed size / N_min", "1.90 ± 0.38"),
]
_MARKS = [
    ("population_size", "smallest N that learns", "C0+"),
    ("macroclassifiers", "condensed size", "C1x"),
    ("volume", "volume", "C2."),
    ("clipped_volume", "volume inside the input space", "C3_"),
]
_PRINTED_VOLUMES = {1: "about 1", 6: "slightly above 1"}


def figure_3(experiment: Experiment) -> None:
    if experiment.quick:
        table = experiment.sweep(dim=[1, 2, 3], n_min=N_MINS[:3:2], runs=3)
    else:
        table = experiment.sweep(dim=[1, 2, 3, 4, 5, 6], n_min=N_MINS)
    by_dim = table.groupby("dim")
    for column, label, printed in _FACTORS:
        means = by_dim[column].mean()  # Footnote 4 averages per dimension first.
        experiment.compare(label, f"{means.mean():.2f} ± {means.std():.2f}", printed)
    axes = experiment.panels(len(by_dim) // 3, 3)
    for ax, (dim, rows) in zip(axes, by_dim, strict=True):
        gradients = rows.gradient
        ax.plot(gradients, rows.n_min, "k-", linewidth=1, label="theory: N_min and V_opt")
        ax.plot(gradients, rows.optimal_volume, "k-", linewidth=1)
        for column, label, mark in _MARKS:
            draw_intervals(ax, gradients, rows[[column, *interval_columns(column)]], mark, label)
        ax.set(title=f"n = {dim}", xlabel="gradient γ", ylabel="volume; classifiers", ylim=(3e-4, 5e4))
        log_scale(ax, "xy")
        slope = exponent(gradients, rows.population_size)
        experiment.compare(f"n = {dim}: exponent of N in the gradient", f"{slope:.2f}", dim)
        raw = np.mean(rows.volume * rows.n_min)
        clipped = np.mean(rows.clipped_volume * rows.n_min)
        printed = _PRINTED_VOLUMES.get(dim, "")
        experiment.compare(f"n = {dim}: volume / V_opt, raw and clipped", f"{raw:.2f}, {clipped:.2f}", printed)
    axes[0].legend(fontsize=8, loc="center")

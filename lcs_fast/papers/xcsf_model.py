"""Stalph et al. (2012), Figure 2: optimal volume and minimal population against the gradient."""

import functools

import numpy as np

from lcs_fast import problems, theory
from lcs_fast.papers.report import Report, Setup, column, exponent
from lcs_fast.plots.style import log_scale, panels


def figure_2(setup: Setup) -> Report:
    gradients, rows, comparison = np.geomspace(0.05, 1, 12), [], []
    volume_ax, size_ax = panels(1, 2)
    for dim in range(1, 7):
        structure = theory.linear_structure(gradients, dim)
        volumes, sizes = theory.optimal_volume(structure, dim), theory.minimal_population(structure, dim)
        for values in zip(gradients, volumes, sizes, strict=True):
            rows.append({"dim": dim} | dict(zip(("gradient", "optimal_volume", "n_min"), values, strict=True)))
        volume_ax.plot(gradients, volumes, label=f"n = {dim}")
        size_ax.plot(gradients, sizes)
        integrated = theory.integrated_structure(functools.partial(problems.linear, gradient=1.0), dim)
        comparison += [
            (
                f"n = {dim}: exponent of N_min in the gradient",
                f"{exponent(gradients, column(rows, 'n_min', dim=dim)):.2f}",
                str(dim),
            ),
            (
                f"n = {dim}: Γ/γ, exact and integrated",
                f"{theory.linear_structure(1, dim):.4f}, {integrated:.4f}",
                "not printed",
            ),
        ]
    for ax, label in ((volume_ax, "optimal classifier volume"), (size_ax, "minimal population size")):
        ax.set(xlabel="gradient γ", ylabel=label)
        log_scale(ax, "xy")
    volume_ax.legend(fontsize=8)
    return Report(rows, comparison, size_ax)

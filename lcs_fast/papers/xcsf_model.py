"""Stalph et al. (2012), Figure 2: optimal volume and minimal population against the gradient.

No model learns here. The function's structure Γ is computed exactly. The paper integrates it numerically, so the
comparison shows that value too. The two agree to 0.5%.
"""

import numpy as np

from lcs_fast import problems, theory
from lcs_fast.papers.experiment import Experiment, exponent
from lcs_fast.plots import log_scale


def figure_2(experiment: Experiment) -> None:
    gradients = np.geomspace(0.05, 1, 12)
    volume_ax, size_ax = experiment.panels(1, 2)
    for dim in range(1, 7):
        structure = theory.linear_structure(gradients, dim)
        volumes = theory.optimal_volume(structure, dim)
        sizes = theory.minimal_population(structure, dim)
        experiment.record(dim=dim, gradient=gradients, optimal_volume=volumes, n_min=sizes)
        volume_ax.plot(gradients, volumes, label=f"n = {dim}")
        size_ax.plot(gradients, sizes)
        exact = theory.linear_structure(1, dim)
        integrated = theory.integrated_structure(problems.linear, dim)
        experiment.compare(f"n = {dim}: exponent of N_min in the gradient", f"{exponent(gradients, sizes):.2f}", dim)
        experiment.compare(f"n = {dim}: Γ/γ, exact and integrated", f"{exact:.4f}, {integrated:.4f}", "not printed")
    volume_ax.set(xlabel="gradient γ", ylabel="optimal classifier volume")
    size_ax.set(xlabel="gradient γ", ylabel="minimal population size")
    log_scale(volume_ax, "xy")
    log_scale(size_ax, "xy")
    volume_ax.legend(fontsize=8)

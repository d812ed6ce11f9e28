"""Stalph et al. (2012), Figure 4: rotating conditions turn quadratic growth into linear growth."""

import functools
import statistics

from lcs_fast import problems
from lcs_fast.papers.experiment import Experiment, exponent
from lcs_fast.papers.xcsf_scalability import N_MINS
from lcs_fast.plots import log_scale, plot_conditions, plot_surface
from lcs_fast.xcsf import XCSF, XCSFParams

_PRINTED_EXPONENTS = {"rectangle": "2 (quadratic)", "rotating_rectangle": "1 (linear)"}


def figure_4(experiment: Experiment) -> None:
    effort = {"n_min": N_MINS[:4:3], "runs": 2} if experiment.quick else {"n_min": N_MINS[::3]}
    table = experiment.sweep(dim=2, condition=list(_PRINTED_EXPONENTS), **effort)
    surface_ax, growth_ax, *condition_axes = experiment.panels(2, 2)
    for ax, (condition, rows) in zip(condition_axes, table.groupby("condition"), strict=True):
        gradients = rows.gradient.to_numpy()
        sizes = rows.population_size.to_numpy()
        slope = exponent(gradients, sizes)
        label = condition.replace("_", " ") + "s"
        experiment.compare(f"{label}: exponent of N in the gradient", f"{slope:.2f}", _PRINTED_EXPONENTS[condition])
        (points,) = growth_ax.plot(gradients, sizes, "o", label=f"{label}, exponent {slope:.2f}")
        powers = gradients**slope
        growth_ax.plot(gradients, powers * statistics.geometric_mean(sizes / powers), color=points.get_color())

        params = XCSFParams.paper(population_size=sizes[-1], condition=condition, condensation_start=450_000)
        model = XCSF(params, 2, seed=0)
        model.learn_function(functools.partial(problems.linear, gradient=gradients[-1]), 500_000)
        plot_conditions(model, ax, scale=0.2).set_title(f"{label} at 20% of their size")
    plot_surface(model, surface_ax).set_title(f"the fitted function, γ = {gradients[-1]:.2f}")
    growth_ax.set(xlabel="gradient γ", ylabel="smallest N that learns")
    log_scale(growth_ax, "xy")
    growth_ax.legend(fontsize=8)

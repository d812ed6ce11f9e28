"""Stalph et al. (2012), Figure 4: rotating conditions turn quadratic growth into linear growth."""

import functools

from lcs_fast import problems
from lcs_fast.papers.report import Report, Setup, column, exponent
from lcs_fast.papers.xcsf_scalability import N_MINS
from lcs_fast.plots import plot_conditions, plot_surface
from lcs_fast.plots.style import log_scale, panels
from lcs_fast.xcsf import XCSF, XCSFParams

_PRINTED_EXPONENTS = {"rectangle": "2 (quadratic)", "rotating_rectangle": "1 (linear)"}


def figure_4(setup: Setup) -> Report:
    grid = {"n_min": N_MINS[:4:3], "runs": 2} if setup.quick else {"n_min": N_MINS[::3]}
    rows = setup.sweep(dim=2, condition=list(_PRINTED_EXPONENTS), **grid).rows
    surface_ax, growth_ax, *condition_axes = panels(2, 2)
    comparison = []
    for (condition, printed), ax in zip(_PRINTED_EXPONENTS.items(), condition_axes, strict=True):
        gradients, sizes = (column(rows, name, condition=condition) for name in ("gradient", "population_size"))
        slope, label = exponent(gradients, sizes), condition.replace("_", " ") + "s"
        comparison.append((f"{label}: exponent of N in the gradient", f"{slope:.2f}", printed))
        (points,) = growth_ax.plot(gradients, sizes, "o", label=f"{label}, exponent {slope:.2f}")
        growth_ax.plot(
            gradients,
            gradients**slope * (sizes / gradients**slope).prod() ** (1 / len(sizes)),
            color=points.get_color(),
        )
        model = XCSF(
            XCSFParams.paper(population_size=int(sizes[-1]), condition=condition, condensation_start=450_000), 2, seed=0
        )
        model.learn_function(functools.partial(problems.linear, gradient=gradients[-1]), 500_000)
        plot_conditions(model, ax, scale=0.2).set_title(f"{label} at 20% of their size")
    plot_surface(model, surface_ax).set_title(f"the fitted function, γ = {gradients[-1]:.2f}")
    growth_ax.set(xlabel="gradient γ", ylabel="smallest N that learns")
    log_scale(growth_ax, "xy")
    growth_ax.legend(fontsize=8)
    return Report(rows, comparison, growth_ax)

"""Bacardit et al. (2004), Figure 4: the success model beside real stratifications."""

import numpy as np

from lcs_fast import theory
from lcs_fast.papers.report import Report, Setup, column
from lcs_fast.plots.style import panels
from lcs_fast.problems.tables import multiplexer, multiplexer_rules

_STRATA = {6: range(1, 7), 11: range(4, 41, 2)}


def figure_4(setup: Setup) -> Report:
    rows, comparison, axes = [], [], panels(1, 2)
    for (size, strata), ax in zip(_STRATA.items(), axes, strict=True):
        X, y = multiplexer(size)
        rules, name = multiplexer_rules(size, X, y), f"MX{size}"
        count = len(np.unique(rules))
        for s in strata:
            rows.append(
                {
                    "data": name,
                    "n_strata": s,
                    "simulated": theory.simulated_success(rules, y, s, 250 if setup.quick else 2500, seed=s),
                    "eq_2": float(theory.success_probability(1 / count, count, len(y), s)),
                    "eq_3": float(theory.approximate_success(1 / count, count, len(y), s)),
                }
            )
        curves = {key: column(rows, key, data=name) for key in ("simulated", "eq_2", "eq_3")}
        for (key, values), line in zip(curves.items(), ("o", "--", "-"), strict=True):
            ax.plot(strata, values, line, label=key.replace("_", ". "))
        ax.set(title=name, xlabel="strata", ylabel="every rule is in every stratum")
        gap = curves["simulated"] - curves["eq_3"]
        comparison.append(
            (
                f"{name}: simulated minus eq. 3, least and most",
                f"{gap.min():z.2f}, {gap.max():.2f}",
                "close; the model slightly lower",
            )
        )
    axes[0].legend()
    return Report(rows, comparison, axes[0])

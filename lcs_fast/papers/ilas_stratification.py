"""Bacardit et al. (2004), Figure 4: the success model beside real stratifications.

Each point is the share of 2,500 stratifications in which every rule has a row in every stratum. The model assumes
that rows are drawn with replacement. Real strata are dealt without, so they succeed more often.
"""

from lcs_fast import theory
from lcs_fast.papers.experiment import Experiment
from lcs_fast.problems import multiplexer, multiplexer_rules

_STRATA = {6: range(1, 7), 11: range(4, 41, 2)}  # for each size of multiplexer


def figure_4(experiment: Experiment) -> None:
    trials = 250 if experiment.quick else 2500
    axes = experiment.panels(1, 2)
    for ax, (size, strata) in zip(axes, _STRATA.items(), strict=True):
        X, y = multiplexer(size)
        rules = multiplexer_rules(size, X, y)
        n_rules = len(set(rules))
        name = f"MX{size}"
        table = experiment.record(
            data=name,
            n_strata=strata,
            simulated=[theory.simulated_success(rules, y, count, trials, seed=count) for count in strata],
            eq_2=theory.success_probability(1 / n_rules, n_rules, len(y), strata),
            eq_3=theory.approximate_success(1 / n_rules, n_rules, len(y), strata),
        )
        ax.plot(strata, table.simulated, "o", strata, table.eq_2, "--", strata, table.eq_3, "-")
        ax.set(title=name, xlabel="strata", ylabel="every rule is in every stratum")
        gap = table.simulated - table.eq_3
        experiment.compare(
            f"{name}: simulated minus eq. 3, least and most",
            f"{min(gap):z.2f}, {max(gap):.2f}",
            "close; the model slightly lower",
        )
    axes[0].legend(["simulated", "eq. 2", "eq. 3"])

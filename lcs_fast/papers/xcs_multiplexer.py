"""XCS's smallest population on multiplexers, beside the bounds of Stalph et al. (2012), section 4.

The search is for the smallest N at which the preset `paper` errs on less than 1% of the inputs, in the mean of ten
runs. Both bounds are the paper's eq. 10, as `theory.covering_bound` corrects it. For covering, a random rule must match
an input and have one of the two actions, which has the chance ((1 + P#)/2)^bits / 2. For sustenance, each of the
2^(k+2) optimal rules for k address bits has an equal share of the steps.
"""

import pandas as pd

from lcs_fast import theory
from lcs_fast.papers.experiment import Experiment, exponent
from lcs_fast.plots import draw_intervals, log_scale
from lcs_fast.problems import address_bits_of

# The bits, the episodes, and the usual P# and μ. Longer conditions must begin, and stay, more general.
_SETTINGS = [(6, 50_000, 0.5, 0.04), (11, 100_000, 0.5, 0.04), (20, 250_000, 0.5, 0.04), (37, 1_000_000, 0.8, 0.02)]
_OWN_SETTINGS = ["episodes", "dont_care", "mutation_rate"]
_CONFIDENCE = 2  # The bounds hold with probability 0.99, as the criterion allows 1% of errors.


def multiplexers(experiment: Experiment) -> None:
    sizes = pd.DataFrame(_SETTINGS[:3] if experiment.quick else _SETTINGS, columns=["bits", *_OWN_SETTINGS])
    optimal_rules = 2 ** (sizes.bits.map(address_bits_of) + 2)
    problems = sizes[_OWN_SETTINGS].assign(problem="mx" + sizes.bits.astype(str), start=16 * optimal_rules)
    table = experiment.sweep(problem=problems.to_dict("records"), preset="paper", runs=3 if experiment.quick else 10)
    table.insert(0, "bits", sizes.bits)
    table["optimal_rules"] = optimal_rules
    # A random classifier must match the input and have the action; an optimal one has its share of the steps.
    table["covering_bound"] = theory.covering_bound(((1 + sizes.dont_care) / 2) ** sizes.bits / 2, _CONFIDENCE)
    table["sustenance_bound"] = theory.covering_bound(1 / optimal_rules, _CONFIDENCE)
    for row in table.itertuples():
        bounds = f"covering {row.covering_bound:,.0f}, sustenance {row.sustenance_bound:,.0f}"
        experiment.compare(f"{row.bits} bits: smallest N", f"{row.population_size:,}", bounds)
    growth = exponent(table.optimal_rules, table.population_size)
    experiment.compare("exponent of N in the number of optimal rules", f"{growth:.2f}", "1 (sustenance)")

    (ax,) = experiment.panels(1, 1)
    ax.figure.set_size_inches(6.4, 4.4)
    found = table[["population_size", "population_low", "population_high"]]
    draw_intervals(ax, table.bits, found, "o-", "smallest N with under 1% of errors")
    ax.plot(table.bits, table.covering_bound, "s--", label="covering bound, at each size's P#")
    ax.plot(table.bits, table.sustenance_bound, "^--", label="sustenance bound")
    ax.plot(table.bits, table.optimal_rules, "k:", label="optimal rules")
    log_scale(ax, "xy")
    ax.set(xticks=table.bits, xlabel="bits of the multiplexer", ylabel="population size N")
    ax.legend(fontsize=8)

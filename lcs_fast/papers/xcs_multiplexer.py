"""XCS's smallest population on multiplexers, beside the bounds of Stalph et al. (2012), section 4."""

from lcs_fast import theory
from lcs_fast.papers.report import Report, Setup, column, exponent
from lcs_fast.plots.style import axes, draw_intervals, log_scale
from lcs_fast.problems.tables import address_bits_of

# For each size: the episodes, and the usual P# and μ. Longer conditions must begin, and stay, more general.
_SETTINGS = {6: (50_000, 0.5, 0.04), 11: (100_000, 0.5, 0.04), 20: (250_000, 0.5, 0.04), 37: (1_000_000, 0.8, 0.02)}
_CONFIDENCE = 2  # the bounds hold with probability 0.99, as the criterion allows 1% of errors


def multiplexers(setup: Setup) -> Report:
    rows, comparison = [], []
    for size, (episodes, dont_care, mutation_rate) in list(_SETTINGS.items())[: 3 if setup.quick else None]:
        optimal_rules = 2 ** (address_bits_of(size) + 2)
        # A random classifier must match the input and have the action; an optimal one has its share of the steps.
        covering = float(theory.covering_bound(((1 + dont_care) / 2) ** size / 2, _CONFIDENCE))
        sustenance = float(theory.covering_bound(1 / optimal_rules, _CONFIDENCE))
        settings = {"episodes": episodes, "dont_care": dont_care, "mutation_rate": mutation_rate}
        search = {"start": 16 * optimal_rules, "runs": 3 if setup.quick else 10}
        (row,) = setup.sweep(problem=f"mx{size}", **settings, **search).rows
        bounds = {"optimal_rules": optimal_rules, "covering_bound": covering, "sustenance_bound": sustenance}
        rows.append({"bits": size} | row | bounds)
        printed = f"covering {covering:,.0f}, sustenance {sustenance:,.0f}"
        comparison.append((f"{size} bits: smallest N", f"{row['population_size']:,}", printed))
    growth = exponent(column(rows, "optimal_rules"), column(rows, "population_size"))
    comparison.append(("exponent of N in the number of optimal rules", f"{growth:.2f}", "1 (sustenance)"))

    ax, bits = axes(None), column(rows, "bits")
    found = [(row["population_size"], row["population_low"], row["population_high"]) for row in rows]
    draw_intervals(ax, bits, found, "o-", "smallest N with under 1% of errors")
    ax.plot(bits, column(rows, "covering_bound"), "s--", label="covering bound, at each size's P#")
    ax.plot(bits, column(rows, "sustenance_bound"), "^--", label="sustenance bound")
    ax.plot(bits, column(rows, "optimal_rules"), "k:", label="optimal rules")
    log_scale(ax, "xy")
    ax.set(xticks=bits, xlabel="bits of the multiplexer", ylabel="population size N")
    ax.legend(fontsize=8)
    return Report(rows, comparison, ax)

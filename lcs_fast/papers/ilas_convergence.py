"""Bacardit et al. (2004), Figures 3 and 5: generations to 100% against the number of strata."""

from lcs_fast import theory
from lcs_fast.papers.report import Report, Setup, column
from lcs_fast.plots.style import panels

MOST_GENERATIONS = 3000  # runs that never converge count as this many
# For each multiplexer: its rows, its non-overlapping rules and the strata to try.
PROBLEMS = {
    "mx6": (64, 8, [1, 2, 3, 4, 5]),
    "mx11": (2048, 16, [1, 4, 8, 12, 16, 20, 24, 32, 40, 48, 56]),
    "mx6_2": (256, 8, [1, 2, 4, 6, 8, 10, 12, 14, 16]),
    "mx6_4": (1024, 8, [1, 8, 16, 24, 32, 40, 48, 56]),
}


def figure_3(setup: Setup) -> Report:
    return _convergence(setup, ["mx6", "mx11"], with_model=False)


def figure_5(setup: Setup) -> Report:
    return _convergence(setup, list(PROBLEMS), with_model=True)


def _convergence(setup: Setup, names: list[str], with_model: bool) -> Report:
    rows, comparison, axes = [], [], panels(len(names) // 2, 2)
    for name, ax in zip(names, axes, strict=True):
        size, n_rules, strata = PROBLEMS[name]
        found = setup.sweep(
            data=name,
            n_strata=strata,
            n_generations=MOST_GENERATIONS,
            stop_when_perfect=True,
            runs=5 if setup.quick else 50,
        ).rows
        success = theory.approximate_success(1 / n_rules, n_rules, size, strata)
        rows += [row | {"success_model": float(chance)} for row, chance in zip(found, success, strict=True)]
        generations, safe = column(found, "generations"), theory.safe_strata([1 / n_rules] * n_rules, size)
        ax.plot(strata, generations, "o-", label="mean")
        ax.plot(strata, column(found, "median_generations"), "x:", color="C0", label="median")
        ax.set(
            title=name.upper(),
            xlabel="strata",
            ylabel=f"generations to 100% (at most {MOST_GENERATIONS})",
            ylim=(0, None),
        )
        ax.locator_params(axis="x", integer=True)
        ax.legend(loc="center left", fontsize=8)
        broken = next((str(s) for s, g in zip(strata, generations, strict=True) if g > 2 * generations[0]), "none")
        printed = "3" if name == "mx6" else "about where eq. 3 falls below 0.95"
        comparison.append((f"{name.upper()}: first strata tried that double the generations", broken, printed))
        if with_model:
            second, counts = ax.twinx(), range(1, strata[-1] + 1)
            second.plot(counts, theory.approximate_success(1 / n_rules, n_rules, size, counts), color="C1")
            second.axhline(0.95, color="grey", linewidth=0.7)
            second.axvline(safe, color="grey", linewidth=0.7)
            second.set_ylabel("success probability, eq. 3", color="C1")
            comparison.append((f"{name.upper()}: most strata with eq. 3 at 0.95 or above", str(safe), ""))
    return Report(rows, comparison, axes[0])

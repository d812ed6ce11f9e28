"""Bacardit et al. (2004), Figures 3 and 5: generations to 100% against the number of strata.

Each point is the mean of 50 runs with the preset `paper`. A run ends when its best list is right on all rows.
"""

from lcs_fast import theory
from lcs_fast.papers.experiment import Experiment

_MOST_GENERATIONS = 3000  # Runs that never converge count as this many.
# For each multiplexer: its rows, its non-overlapping rules and the strata to try.
_PROBLEMS = {
    "mx6": (64, 8, [1, 2, 3, 4, 5]),
    "mx11": (2048, 16, [1, 4, 8, 12, 16, 20, 24, 32, 40, 48, 56]),
    "mx6_2": (256, 8, [1, 2, 4, 6, 8, 10, 12, 14, 16]),
    "mx6_4": (1024, 8, [1, 8, 16, 24, 32, 40, 48, 56]),
}


def figure_3(experiment: Experiment) -> None:
    """Figure 3 is the upper row of Figure 5, without the model."""
    figure_5(experiment, with_model=False)


def figure_5(experiment: Experiment, with_model: bool = True) -> None:
    for ax, name in zip(experiment.panels(2 if with_model else 1, 2), _PROBLEMS, strict=False):
        n_rows, n_rules, strata = _PROBLEMS[name]
        runs = 5 if experiment.quick else 50
        table = experiment.sweep(
            data=name, n_strata=strata, n_generations=_MOST_GENERATIONS, stop_when_perfect=True, runs=runs
        )
        table["success_model"] = theory.approximate_success(1 / n_rules, n_rules, n_rows, strata)
        title = name.upper()
        ax.plot(strata, table.generations, "o-", label="mean")
        ax.plot(strata, table.median_generations, "C0x:", label="median")
        ax.set(title=title, xlabel="strata", ylabel=f"generations to 100% (at most {_MOST_GENERATIONS})", ylim=0)
        ax.locator_params(axis="x", integer=True)
        ax.legend(loc="center left", fontsize=8)
        slow = table.n_strata[table.generations > 2 * table.generations[0]]
        printed = 3 if name == "mx6" else "about where eq. 3 falls below 0.95"
        experiment.compare(
            f"{title}: first strata tried that double the generations", min(slow, default="none"), printed
        )
        if with_model:
            safe = theory.safe_strata([1 / n_rules] * n_rules, n_rows)
            counts = range(1, strata[-1] + 1)
            right = ax.twinx()
            right.plot(counts, theory.approximate_success(1 / n_rules, n_rules, n_rows, counts), "C1")
            right.axhline(0.95, color="grey", linewidth=0.7)
            right.axvline(safe, color="grey", linewidth=0.7)
            right.set_ylabel("success probability, eq. 3", color="C1")
            experiment.compare(f"{title}: most strata with eq. 3 at 0.95 or above", safe)

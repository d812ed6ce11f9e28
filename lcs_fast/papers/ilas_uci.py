"""Bacardit et al. (2004), Figure 2: accuracy, speed-up and list size with ILAS on six UCI sets."""

import logging
from pathlib import Path

from lcs_fast._tables import read_dataset
from lcs_fast.papers.report import Report, Setup, column
from lcs_fast.plots.style import panels

# For each set: the files under the names that Weka or UCI gives them, the strata, and what the paper's text says.
_SMALL, _MEDIUM = [1, 2, 3, 4], [1, 5, 10, 20]
_SLIGHTLY_LOWER = "slightly lower with more strata"
_SETS = {
    "bre": ([["breast-w.arff"], ["breast-cancer-wisconsin.data"]], _SMALL, "best at 3 strata"),
    "ion": ([["ionosphere.arff"], ["ionosphere.data"]], _SMALL, "best at 4 strata"),
    "pim": ([["diabetes.arff"], ["pima-indians-diabetes.data"]], _SMALL, "no gain from strata"),
    "pen": ([["pendigits.arff"], ["pendigits.tra", "pendigits.tes"]], _MEDIUM, _SLIGHTLY_LOWER),
    "sat": ([["sat.trn", "sat.tst"]], _MEDIUM, _SLIGHTLY_LOWER),
    "thy": ([["ann-train.data", "ann-test.data"]], _MEDIUM, _SLIGHTLY_LOWER),
}


def _find(folder: Path | None, alternatives: list[list[str]]) -> list[Path]:
    for names in alternatives:
        found = [next(folder.rglob(name), None) if folder else None for name in names]
        if all(found):
            return [path for path in found if path]
    wanted = " or ".join(" and ".join(names) for names in alternatives)
    raise ValueError(
        f"--data must name a folder that holds {wanted}; the manual's page on the papers says where to get them"
    )


def figure_2(setup: Setup) -> Report:
    files = {name: _find(setup.data, alternatives) for name, (alternatives, _, _) in _SETS.items()}
    effort = {"folds": 2, "n_generations": 150} if setup.quick else {"folds": 10}
    rows, comparison, axes = [], [], panels(2, 3)
    for index, (name, (_, strata, printed)) in enumerate(_SETS.items()):
        data = read_dataset(files[name], name, logging.getLogger("lcs_fast").warning)
        # With footnote 3's settings alone, a random rule of 34 tests matches nothing; KEEL's seed rules from rows.
        result = setup.sweep(data=data, preset="keel", n_strata=strata, runs=1, **effort)
        rows += [
            row | {"speed_up": result.seconds[0] / seconds}
            for row, seconds in zip(result.rows, result.seconds, strict=True)
        ]
        accuracy, speed_up, length = (
            column(rows, key, data=name) for key in ("test_accuracy", "speed_up", "population_rules")
        )
        curves = {"test accuracy, %": 100 * accuracy, "speed-up": speed_up, "mean rules per individual": length}
        for ax, (label, values) in zip(axes[index // 3 * 3 :], curves.items(), strict=False):
            ax.plot(strata, values, "o-", label=name)
            ax.set(xlabel="strata", ylabel=label, xticks=strata)
            ax.legend()
        listed = ", ".join(map(str, strata))
        comparison += [
            (f"{name}: accuracy at {listed} strata", ", ".join(f"{100 * value:.1f}" for value in accuracy), printed),
            (f"{name}: speed-up at {strata[-1]} strata", f"{speed_up[-1]:.2f}", f"about {strata[-1]} expected"),
        ]
    lengths = ", ".join(f"{value:.1f}" for value in column(rows, "population_rules", data="pim"))
    return Report(rows, [*comparison, ("pim: mean rules at 1, 2, 3, 4 strata", lengths, "falling")], axes[0])

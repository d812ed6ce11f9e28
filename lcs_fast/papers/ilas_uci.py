"""Bacardit et al. (2004), Figure 2: accuracy, speed-up and list size with ILAS on six UCI sets.

Each table gets one ten-fold cross-validation. The preset is `keel`, because the paper's random initial rules match
nothing on tables with many numeric attributes. The lists hardly shrink with more strata, since they are already below
the length at which that preset stops deleting rules. The comparison quotes the paper's text, not its table.
"""

import logging
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from lcs_fast.papers.experiment import Experiment
from lcs_fast.sweeps import Dataset, read_dataset

_FEW = [1, 2, 3, 4]
_MANY = [1, 5, 10, 20]
_SLIGHTLY_LOWER = "slightly lower with more strata"
# For each set: its files under the names that Weka or UCI gives them, the strata, and what the paper's text says.
_SETS = {
    "bre": ([["breast-w.arff"], ["breast-cancer-wisconsin.data"]], _FEW, "best at 3 strata"),
    "ion": ([["ionosphere.arff"], ["ionosphere.data"]], _FEW, "best at 4 strata"),
    "pim": ([["diabetes.arff"], ["pima-indians-diabetes.data"]], _FEW, "no gain from strata"),
    "pen": ([["pendigits.arff"], ["pendigits.tra", "pendigits.tes"]], _MANY, _SLIGHTLY_LOWER),
    "sat": ([["sat.trn", "sat.tst"]], _MANY, _SLIGHTLY_LOWER),
    "thy": ([["ann-train.data", "ann-test.data"]], _MANY, _SLIGHTLY_LOWER),
}


def figure_2(experiment: Experiment) -> None:
    datasets = {name: _read(experiment.data, name) for name in _SETS}
    effort = {"folds": 2, "n_generations": 150} if experiment.quick else {"folds": 10}
    for axes, strata in zip(experiment.panels(2, 3).reshape(2, 3), (_FEW, _MANY), strict=True):
        tables = [data for name, data in datasets.items() if _SETS[name][1] == strata]
        # With footnote 3's settings alone, a random rule of 34 tests matches nothing; KEEL's seed rules from rows.
        table = experiment.sweep(learner=["gassist"], data=tables, preset="keel", n_strata=strata, runs=1, **effort)
        table["speed_up"] = table.groupby("data").seconds.transform("first") / table.seconds
        for name, rows in table.groupby("data", sort=False):
            _show(experiment, axes, name, rows)


def _show(experiment: Experiment, axes: Any, name: str, rows: Any) -> None:
    """Draw one set's cells, and compare them with the paper's text."""
    _, strata, printed = _SETS[name]
    accuracy = 100 * rows.test_accuracy
    curves = {
        "test accuracy, %": accuracy,
        "speed-up": rows.speed_up,
        "mean rules per individual": rows.population_rules,
    }
    for ax, label in zip(axes, curves, strict=True):
        ax.plot(strata, curves[label], "o-", label=name)
        ax.set(xlabel="strata", ylabel=label, xticks=strata)
        ax.legend()
    most = strata[-1]
    experiment.compare(f"{name}: accuracy at {_listed(strata, 'd')} strata", _listed(accuracy, ".1f"), printed)
    experiment.compare(f"{name}: speed-up at {most} strata", f"{rows.speed_up.iloc[-1]:.2f}", f"about {most} expected")
    if name == "pim":
        experiment.compare("pim: mean rules at 1, 2, 3, 4 strata", _listed(rows.population_rules, ".1f"), "falling")


def _read(folder: Path | None, name: str) -> Dataset:
    """Find a set's files anywhere below the folder, and join their rows."""
    alternatives = _SETS[name][0]
    for files in alternatives:
        if folder and all(any(folder.rglob(file)) for file in files):
            tell = logging.getLogger("lcs_fast").warning
            parts = [read_dataset(next(folder.rglob(file)), name, tell) for file in files]
            X = np.concatenate([part.X for part in parts])
            y = np.concatenate([part.y for part in parts])
            return Dataset(name, X, y, parts[0].nominal)
    wanted = " or ".join(map(" and ".join, alternatives))
    raise ValueError(
        f"--data must name a folder that holds {wanted}; "
        "the section Data of the manual's page on accuracy says where to get them"
    )


def _listed(numbers: Iterable[float], form: str) -> str:
    return ", ".join(format(number, form) for number in numbers)

"""Bacardit et al. (2004), Figure 2: accuracy, speed-up and list size with ILAS on six UCI sets."""

import logging
from collections.abc import Iterable
from pathlib import Path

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
    datasets = [_read(experiment.data, name) for name in _SETS]
    effort = {"folds": 2, "n_generations": 150} if experiment.quick else {"folds": 10}
    upper, lower = experiment.panels(2, 3).reshape(2, 3)
    for data in datasets:
        name = data.name
        _, strata, printed = _SETS[name]
        # With footnote 3's settings alone, a random rule of 34 tests matches nothing; KEEL's seed rules from rows.
        table = experiment.sweep(data=data, preset="keel", n_strata=strata, runs=1, **effort)
        seconds = table.attrs["seconds"]
        table["speed_up"] = speed_ups = np.divide(seconds[0], seconds)
        accuracy = 100 * table.test_accuracy
        curves = {
            "test accuracy, %": accuracy,
            "speed-up": speed_ups,
            "mean rules per individual": table.population_rules,
        }
        for ax, label in zip(upper if strata == _FEW else lower, curves, strict=True):
            ax.plot(strata, curves[label], "o-", label=name)
            ax.set(xlabel="strata", ylabel=label, xticks=strata)
            ax.legend()
        most = strata[-1]
        experiment.compare(f"{name}: accuracy at {_listed(strata, 'd')} strata", _listed(accuracy, ".1f"), printed)
        experiment.compare(f"{name}: speed-up at {most} strata", f"{speed_ups[-1]:.2f}", f"about {most} expected")
        if name == "pim":
            experiment.compare(
                "pim: mean rules at 1, 2, 3, 4 strata", _listed(table.population_rules, ".1f"), "falling"
            )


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
        f"--data must name a folder that holds {wanted}; the manual's page on the papers says where to get them"
    )


def _listed(numbers: Iterable[float], form: str) -> str:
    return ", ".join(format(number, form) for number in numbers)

"""Predicting one row beside scikit-learn's boosting, and reading a CSV file beside pandas."""

import functools
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier
from sklearn.ensemble import HistGradientBoostingClassifier, HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks.everyday import row
from benchmarks.suite.tables import ESTIMATORS, training_table, write_csv
from lcs_fast.io import read_table

_FILES = [
    ("numbers", 10**6, "numbers"),
    ("mixed", 10**6, "numbers and text, with quotes and gaps"),
    ("padded", 10**5, "numbers, with spaces around each comma"),
]


def _seconds(action, repeats):
    started = time.process_time()
    for _ in range(repeats):
        action()
    return (time.process_time() - started) / repeats


def _in_turns(ours, theirs, argument, repeats, turns):
    """Return the median of our CPU time for one call, and of its ratio to theirs."""
    actions = [functools.partial(function, argument) for function in (ours, theirs)]
    ours(argument)
    times = np.array([[_seconds(action, repeats) for action in actions] for _ in range(turns)])
    return np.median(times[:, 0]), np.median(times[:, 0] / times[:, 1])


@functools.cache
def _boosting(classifies, columns):
    """Return the default model, whose 100 trees set the time of a prediction. Few bins shorten its fit."""
    model = (HistGradientBoostingClassifier if classifies else HistGradientBoostingRegressor)(max_bins=16)
    return model.fit(*training_table(model, columns))


def _one_row():
    for name, make in ESTIMATORS.items():
        for columns in (10, 500):
            model = make()
            X, y = training_table(model, columns)
            model.fit(X, y)
            boosting = _boosting(is_classifier(model), columns)
            for method in ("predict", "predict_proba") if is_classifier(model) else ("predict",):
                seconds, ratio = _in_turns(getattr(model, method), getattr(boosting, method), X[:1], 30, 9)
                work = f"`{name}.{method}` of one NumPy row, {columns} columns"
                yield row(work, f"{1e6 * seconds:.0f} µs", f"{ratio:.2f} of boosting's time")


def one_row():
    with threadpool_limits(1):  # Boosting's idle threads would count as CPU time.
        yield from _one_row()


def reading():
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        for kind, n_rows, content in _FILES:
            write_csv(path, kind, n_rows)
            seconds, ratio = _in_turns(read_table, pd.read_csv, path, 1, 3)
            yield {
                "cells": content,
                "rows": f"{n_rows:,}",
                "seconds": f"{seconds:.1f}",
                "times pandas' time": f"{ratio:.1f}",
            }

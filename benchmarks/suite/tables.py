"""Estimators that predict one row, and the reading of CSV files."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.base import is_classifier

from lcs_fast.estimators import GAssistClassifier, XCSFRegressor
from lcs_fast.io import read_table

from .workloads import numeric_table

_DISTINCT_ROWS = 10_000  # A longer file repeats them.

ESTIMATORS = {
    "GAssistClassifier()": lambda: GAssistClassifier(random_state=1),
    "XCSFRegressor()": lambda: XCSFRegressor(random_state=1),
    "XCSFRegressor(max_models=8)": lambda: XCSFRegressor(max_models=8, random_state=1),
}


def training_table(estimator, columns):
    """Return normal columns, and classes or a quantity that depend on the first few."""
    X, classes = numeric_table(1000, columns)
    if is_classifier(estimator):
        return X, classes
    return X, np.sin(2 * X[:, 0]) + X[:, 1] * X[:, 2] + abs(X[:, 3]) + X[:, 4]


def numbers_as_csv(rows, columns=20):
    """Return the lines of a table of numbers with four decimals, and no header."""
    return "".join(",".join(f"{value:.4f}" for value in row) + "\n" for row in numeric_table(rows, columns)[0])


def mixture_as_csv(rows):
    """Return the lines of a table of whole numbers, exact floats and text, with quotes and empty cells."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame()
    for group in range(4):
        frame[f"count{group}"] = rng.integers(0, 10 ** (group + 2), rows)
        frame[f"price{group}"] = np.where(rng.random(rows) < 0.05, np.nan, rng.gamma(2, 50, rows).round(2))
        frame[f"score{group}"] = rng.standard_normal(rows)
        frame[f"colour{group}"] = rng.choice(["red", "green", "light blue", ""], rows)
        frame[f"place{group}"] = rng.choice(["Lima, Peru", "Malmö", 'the "Big Apple"', "Rome"], rows)
    return frame.to_csv(index=False, header=False, lineterminator="\n")


def padded_as_csv(rows):
    """Return the lines of a table of numbers with a space on both sides of each separator."""
    return numbers_as_csv(rows).replace(",", " , ")


FILES = {"numbers": numbers_as_csv, "mixed": mixture_as_csv, "padded": padded_as_csv}


def write_csv(path, kind, rows):
    """Write a file of 20 columns with a header."""
    block = FILES[kind](_DISTINCT_ROWS)
    with Path(path).open("w", encoding="utf-8") as stream:
        stream.write(",".join(f"x{column}" for column in range(20)) + "\n")
        stream.writelines([block] * (rows // _DISTINCT_ROWS))


class OneRow:
    params = [list(ESTIMATORS), [10, 500]]
    param_names = ["estimator", "columns"]

    def setup(self, estimator, columns):
        self.model = ESTIMATORS[estimator]()
        X, y = training_table(self.model, columns)
        self.row = X[:1]
        self.model.fit(X, y).predict(self.row)

    def time_predict(self, estimator, columns):
        self.model.predict(self.row)


class _File:
    def make_path(self):
        self.folder = tempfile.TemporaryDirectory()
        self.path = Path(self.folder.name, "table.csv")

    def teardown(self, *_):
        self.folder.cleanup()


class LongFile(_File):
    params = [list(FILES)]
    param_names = ["kind"]

    def setup(self, kind):
        self.make_path()
        write_csv(self.path, kind, 200_000)

    def time_read(self, kind):
        read_table(self.path)

    def peakmem_read(self, kind):
        read_table(self.path)


class WideFile(_File):
    def setup(self):
        self.make_path()
        self.path.write_text(numbers_as_csv(100, 10_000))

    def time_read(self):
        read_table(self.path)

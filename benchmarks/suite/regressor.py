"""The regressor's fit, and the part of it that fits the local models together."""

import itertools

import numpy as np
from sklearn.datasets import make_friedman1

from lcs_fast.estimators import XCSFRegressor
from lcs_fast.estimators.regression.batch import BatchFit, MatchedRows
from lcs_fast.estimators.regression.rows import Rows


def friedman(rows, columns):
    """Return Friedman's first function with noise. Only five columns matter."""
    return make_friedman1(rows, columns, noise=1, random_state=0)


class Fit:
    params = [[1000, 10_000], [10, 100]]
    param_names = ["rows", "columns"]

    def setup(self, rows, columns):
        self.table = friedman(rows, columns)
        XCSFRegressor(n_iterations=1, random_state=0).fit(*self.table)

    def time_fit(self, rows, columns):
        XCSFRegressor(random_state=0).fit(*self.table)


class BatchSteps:
    def setup(self):
        X, y = friedman(10_000, 10)
        mixture = XCSFRegressor(n_iterations=10_000, random_state=0).fit(X, y)._mixture
        rows = mixture.targets.scaled(Rows(X, y[:, None], np.ones(len(y))))
        self.fit = BatchFit(mixture.engine, MatchedRows(mixture, rows), robust=False)

    def time_ten_steps(self):
        list(itertools.islice(self.fit.steps(), 11))

"""Small tables for the tests of UCS."""

import numpy as np

NOMINAL = [False, False, True, True, False]


def mixed(seed, rows=150, classes=3):
    """Two quantities, two nominal attributes and a constant, with gaps and some wrong labels."""
    random = np.random.default_rng(seed)
    X = np.column_stack([random.normal(size=(rows, 2)), 2 * random.integers(4, size=(rows, 2)), np.ones(rows)])
    y = ((X[:, 0] > 0) + (X[:, 2] > 2) * 1 + (random.random(rows) < 0.1)) % classes
    X[random.random(X.shape) < 0.05] = np.nan
    return X, y


def two_causes(rows=800, columns=10, seed=0):
    """Return bits, labels and subgroups. In each subgroup the label is the XOR of another pair."""
    random = np.random.default_rng(seed)
    X = random.integers(2, size=(rows, columns))
    subgroups = random.integers(2, size=rows)
    return X, np.where(subgroups, X[:, 2] ^ X[:, 3], X[:, 0] ^ X[:, 1]), subgroups

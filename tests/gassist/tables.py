import numpy as np

NOMINAL = [False, True, False, True, False]


def mixed_table(seed, rows, missing=0.05):
    """Numbers on two scales, a constant, and nominal attributes with 3 and up to 70 values; three classes."""
    random = np.random.default_rng(seed)
    columns = random.normal(size=rows), random.integers(3, size=rows), random.integers(20, size=rows) * 1000
    X = np.column_stack([*columns, random.integers(70, size=rows), np.full(rows, 2.5)]).astype(float)
    y = np.where(X[:, 0] > 0.3, 0, 1 + ((X[:, 1] == 1) | (X[:, 2] > 12_000)))
    y[:3] = 0, 1, 2
    X[random.random(X.shape) < missing] = np.nan
    return X, y

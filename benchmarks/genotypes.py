"""Case-control tables whose true attributes are known, widened with random SNPs to any number of attributes."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedShuffleSplit

FILES = {
    "one pair": "GAMETES_Epistasis_2-Way_20atts_*",
    "two pairs": "20_1600_Het_*",
    "missing values": "GAMETES_Epistasis_2-Way_missing_values_*",
    "mixed": "GAMETES_Epistasis_2-Way_mixed_attribute_*",
}
NAMES = (*FILES, "three-way", "unequal pairs")
ROWS = 1_600


def genotype_table(name, attributes, seed=0):
    """Return X, y and the true columns of one of `NAMES`. X is int8, or float32 if it has gaps or real values.

    The members of a pair are neighbours among the true columns, and the stronger of two unequal pairs comes first.
    """
    random = np.random.default_rng(seed)
    if name == "three-way":
        X, y, true_columns = _three_way(random)
    elif name == "unequal pairs":
        X, y, true_columns = _unequal_pairs(random)
    else:
        X, y, true_columns = _read(name)
    if attributes < X.shape[1]:
        raise ValueError(f"{name} has at least {X.shape[1]} attributes, not {attributes}")
    X = np.hstack([X, random_snps(len(X), attributes - X.shape[1], random)])
    order = random.permutation(attributes)
    return X.take(order, axis=1), y, np.argsort(order)[true_columns]


def splits(y, seed=0):
    """Return three stratified 70/30 splits, each as the training rows and the test rows."""
    return list(StratifiedShuffleSplit(3, test_size=0.3, random_state=seed).split(y, y))


def random_snps(rows, attributes, random, frequencies=(0.05, 0.5)):
    """Return int8 genotypes. Each attribute's minor allele frequency is drawn from the range `frequencies`."""
    X = np.empty((rows, attributes), np.int8)
    minor = random.uniform(*frequencies, attributes)
    for row in X:
        row[:] = (random.random((2, attributes)) < minor).sum(axis=0)
    return X


def _read(name):
    if "LCS_FAST_DATA" not in os.environ:
        raise SystemExit("Set LCS_FAST_DATA to the folder with the data sets; docs/results/accuracy.md lists them.")
    files = sorted(Path(os.environ["LCS_FAST_DATA"]).rglob(FILES[name]))
    if not files:
        raise SystemExit(f"LCS_FAST_DATA holds no file {FILES[name]}; see docs/results/accuracy.md.")
    frame = pd.concat([pd.read_csv(file, sep="\t") for file in files])
    inputs = frame.iloc[:, :-1]
    X = inputs.to_numpy()
    true_columns = np.flatnonzero(~inputs.columns.str.startswith("N"))
    return X.astype(np.float32 if X.dtype.kind == "f" else np.int8), frame.iloc[:, -1].to_numpy(), true_columns


def _three_way(random):
    """The class is the parity of three carrier states, and is flipped in 28% of the rows."""
    half_carry = 1 - np.sqrt(0.5)  # At this frequency, no attribute or pair says anything about the class.
    X = random_snps(ROWS, 3, random, (half_carry, half_carry))
    flipped = random.permutation(ROWS) < 0.28 * ROWS
    return X, ((X > 0).sum(axis=1) + flipped) % 2, np.arange(3)


def _unequal_pairs(random):
    """The pair moves to the first two noise columns in the last quarter of the rows."""
    X, y, pair = _read("one pair")
    order = random.permutation(len(y))  # The file is sorted by class.
    X = X[order]
    true_columns = np.array([*pair, 0, 1])
    genotypes = X[:, pair]
    for column, source in zip(true_columns, [*genotypes.T, *genotypes.T], strict=True):
        X[:, column] = random.permutation(source)
    cut = len(y) * 3 // 4
    X[:cut, true_columns[:2]] = genotypes[:cut]
    X[cut:, true_columns[2:]] = genotypes[cut:]
    return X, y[order], true_columns

"""The estimators with and without their scan, and the screening of PLINK files, for docs/results/.

The table large_plink takes minutes, so it runs only if it is named.
"""

import functools
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.datasets import load_digits, make_classification
from sklearn.model_selection import ShuffleSplit

from benchmarks.excerpts import excerpt
from benchmarks.genotypes import ROWS, genotype_table, random_snps, splits
from benchmarks.report import cpu_seconds, main
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor

GENOTYPES = [
    ("one pair", 1_000),
    ("one pair", 5_000),
    ("two pairs", 5_000),
    ("missing values", 1_000),
    ("three-way", 100),
]
PLINK_ROWS = 2_000


@functools.cache
def _warm_up(estimator):
    X, y, _ = genotype_table("three-way", 40)
    estimator(random_state=0).fit(X, y)


def _fits(estimator, X, y, true_columns=(), *, screening):
    """Return a row of figures for each of three 70/30 splits."""
    _warm_up(estimator)
    classifies = estimator is GAssistClassifier
    parts = splits(y) if classifies else ShuffleSplit(3, test_size=0.3, random_state=0).split(y)
    X = pd.DataFrame(X)
    figures = []
    for seed, (train, test) in enumerate(parts):
        model = estimator(screening=screening, random_state=seed)
        seconds, _ = cpu_seconds(functools.partial(model.fit, X.iloc[train], y[train]))
        importances = model.feature_importances_
        others = np.delete(importances, list(true_columns))
        figures.append(
            {
                "score": model.score(X.iloc[test], y[test]),
                "ranked": (importances[list(true_columns)] > others.max()).all(),
                "conditions": model.n_conditions_ if classifies else np.nan,
                "seconds": seconds,
            }
        )
    return pd.DataFrame(figures)


def _genotype_row(name, X, y, true_columns):
    scanned = _fits(GAssistClassifier, X, y, true_columns, screening=True)
    unaided = _fits(GAssistClassifier, X, y, true_columns, screening=False)
    return {
        "table": name,
        "attributes": f"{X.shape[1]:,}",
        "accuracy": f"{scanned.score.mean():.1%}",
        "without the scan": f"{unaided.score.mean():.1%}",
        "true attributes first": f"{scanned.ranked.sum()} of 3" if len(true_columns) else "",
        "conditions": f"{scanned.conditions.mean():.1f}",
        "seconds": f"{scanned.seconds.mean():.1f}",
        "seconds without": f"{unaided.seconds.mean():.1f}",
    }


@excerpt("table", "attributes", "accuracy", "without the scan")
def classifier():
    for name, attributes in GENOTYPES:
        yield _genotype_row(name, *genotype_table(name, attributes))
    X, y, _ = genotype_table("one pair", 1_000)
    yield _genotype_row("shuffled labels", X, np.random.default_rng(0).permutation(y), ())


def regressor():
    """The target is a product of two inputs, plus noise of the same variance. So the best possible R² is 0.5."""
    random = np.random.default_rng(0)
    X = random.uniform(-1, 1, (ROWS, 2_000))
    y = 3 * X[:, 0] * X[:, 1] + random.normal(size=ROWS)
    for screening in (True, False):
        fits = _fits(XCSFRegressor, X, y, (0, 1), screening=screening)
        yield {
            "`screening`": screening,
            "R²": f"{fits.score.mean():.2f}",
            "true attributes first": f"{fits.ranked.sum()} of 3",
            "seconds": f"{fits.seconds.mean():.1f}",
        }


def _ordinary_tables():
    random = np.random.default_rng(0)
    X = random.normal(size=(ROWS, 200))
    yield "digits", GAssistClassifier, *load_digits(return_X_y=True)
    yield "10 informative", GAssistClassifier, *make_classification(ROWS, 200, n_informative=10, random_state=0)
    yield "40 effects, from strong to weak", GAssistClassifier, X, X[:, :40] @ (1 / np.arange(1, 41)) > 0
    yield "50 weak effects", XCSFRegressor, X, X[:, :50].sum(axis=1) + 3 * random.normal(size=ROWS)


def ordinary():
    for name, estimator, X, y in _ordinary_tables():
        yield {
            "table": name,
            "columns": X.shape[1],
            "measure": "accuracy" if estimator is GAssistClassifier else "R²",
            "with the scan": f"{_fits(estimator, X, y, screening=True).score.mean():.3f}",
            "without": f"{_fits(estimator, X, y, screening=False).score.mean():.3f}",
        }


def write_plink(path, rows, attributes):
    """Write random SNPs with 1% missing. The phenotype depends on whether just one of the first two is carried."""
    random = np.random.default_rng(0)
    X = random_snps(rows, attributes, random)
    X[:, :2] = random_snps(rows, 2, random, (0.3, 0.3))
    phenotypes = 1 + ((X[:, 0] > 0) ^ (X[:, 1] > 0) ^ (random.random(rows) < 0.3))
    words = np.array(["0", "1", "2", "NA"], object)
    with path.open("w") as file:
        print("FID IID PAT MAT SEX PHENOTYPE", *(f"rs{number}_A" for number in range(attributes)), file=file)
        for row, (genotypes, phenotype) in enumerate(zip(X, phenotypes, strict=True)):
            cells = words[np.where(random.random(attributes) < 0.01, 3, genotypes)]
            print(f"F{row} I{row} 0 0 {1 + row % 2} {phenotype}", " ".join(cells), file=file)


def _screen(attributes, order):
    """Run the command on a new file, and return a row of figures. The unit of the peak memory is Linux's."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "study.raw"
        write_plink(path, PLINK_ROWS, attributes)
        megabytes = path.stat().st_size / 1e6
        command = [sys.executable, "-m", "lcs_fast", "screen", path, "--order", str(order), "--json"]
        started = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as process:
            result = json.load(process.stdout)
            usage = os.wait4(process.pid, 0)[2]
        seconds = time.perf_counter() - started
    best = {row["attribute"] for row in result["attributes"][:2]}
    return {
        "attributes": f"{attributes:,}",
        "`--order`": order,
        "file, MB": f"{megabytes:.0f}",
        "seconds": f"{seconds:.0f}",
        "peak memory, GB": f"{usage.ru_maxrss * 1024 / 1e9:.2f}",
        "true pair first": "yes" if best == {"rs0_A", "rs1_A"} else "no",
    }


def plink():
    _screen(1_100, 2)  # This compiles the kernels.
    yield _screen(5_000, 2)
    yield _screen(50_000, 1)


@excerpt("attributes", "seconds", "peak memory, GB")
def large_plink():
    _screen(1_100, 2)  # This compiles the kernels.
    yield _screen(5_000, 2)
    yield _screen(50_000, 2)


if __name__ == "__main__":
    # The commands run first, since a child's peak memory starts at that of this process.
    tables = [plink, classifier, regressor, ordinary]
    if "large_plink" in sys.argv:
        tables.insert(0, large_plink)
    main(__doc__, {table.__name__: table for table in tables})

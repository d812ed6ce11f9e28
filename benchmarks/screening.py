"""What the scan and MultiSURF cost on one core, what they find, and what they invent, for docs/results/.

skrebate runs in a process of its own. If it is installed for another Python, name that in LCS_FAST_PEER_PYTHON.
"""

import io
import os
import subprocess
import sys
from functools import partial

import numpy as np
from sklearn.ensemble import HistGradientBoostingClassifier
from threadpoolctl import threadpool_limits

from benchmarks.excerpts import excerpt
from benchmarks.genotypes import genotype_table, random_snps, splits
from benchmarks.report import cpu_seconds, main
from lcs_fast.screening import multisurf, pair_scores, screen, triple_scores

NOISE = (
    "SNPs",
    "rare alleles",
    "one case in twenty",
    "eight classes",
    "skewed numeric target",
    "weights",
    "missing values",
    "beside a strong attribute",
    "beside an almost exact pair",
)
NOISE_TABLES = 150

SKREBATE = """
import io, sys, time, numpy, skrebate
table = numpy.load(io.BytesIO(sys.stdin.buffer.read()))
started = time.process_time()
scores = skrebate.MultiSURF(n_jobs=1).fit(table["X"], table["y"]).feature_importances_
print(time.process_time() - started, *scores)
"""


def beside_boosting():
    for attributes in (1_000, 5_000):
        X, y = _training_rows(attributes)
        with threadpool_limits(1):
            boosting, _ = cpu_seconds(partial(HistGradientBoostingClassifier().fit, X, y))
        pairs = _seconds(pair_scores, X, y)
        yield {
            "attributes": f"{attributes:,}",
            "`pair_scores`, s": f"{pairs:.3f}",
            "`screen`, s": f"{_seconds(screen, X, y):.2f}",
            "boosting's fit, s": f"{boosting:.1f}",
            "`pair_scores` as a share of that": f"{pairs / boosting:.1%}",
        }


def kinds_of_table():
    X, y = _training_rows(1_000)
    random = np.random.default_rng(0)
    cases = {
        "SNPs, two classes": (X, y, None),
        "missing values": (np.where(random.random(X.shape) < 0.05, np.nan, X), y, None),
        "real attributes": (X + random.random(X.shape), y, None),
        "ten values in each attribute": (random.integers(10, size=X.shape), y, None),
        "numeric target": (X, y + random.normal(size=len(y)), None),
        "ten classes": (X, 5 * y + random.integers(5, size=len(y)), None),
        "exponential weights": (X, y, random.exponential(size=len(y))),
    }
    for name, (table, target, weights) in cases.items():
        seconds = partial(_seconds, y=target, sample_weight=weights)
        yield {
            "table": name,
            "pairs of 1,000, s": f"{seconds(pair_scores, table):.3f}",
            "triples of 100, s": f"{seconds(triple_scores, table[:, :100]):.3f}",
            "MultiSURF of 1,000, s": f"{seconds(multisurf, table):.3f}",
        }


@excerpt("table", "rows", "attributes", "seconds", "skrebate's seconds", "times as fast")
def beside_skrebate():
    X, y = _training_rows(1_000)
    random = np.random.default_rng(0)
    small = X[:200, :20]
    real = small + random.random(small.shape)
    cases = {
        "SNPs": (X, y),
        "three classes": (small, random.integers(3, size=200)),
        "numeric target": (small, random.normal(size=200)),
        "real attributes": (real, y[:200]),
        "mixed attributes": (np.hstack([small[:, :10], real[:, 10:]]), y[:200]),
    }
    for name, (table, target) in cases.items():
        theirs, scores = _skrebate(table, target)
        ours = _seconds(multisurf, table, target)
        yield {
            "table": name,
            "rows": f"{len(table):,}",
            "attributes": f"{table.shape[1]:,}",
            "seconds": f"{ours:.4f}",
            "skrebate's seconds": f"{theirs:.2f}",
            "times as fast": f"**{theirs / ours:.0f}**",
            "largest difference of scores": f"{abs(multisurf(table, target) - scores).max():.0e}",
        }


@excerpt("table", "attributes", "true attributes", "worst rank")
def true_attributes():
    cases = [("one pair", 5_000), ("two pairs", 5_000), ("three-way", 100)]
    cases += [("unequal pairs", attributes) for attributes in (20, 100, 1_000, 5_000)]
    for name, attributes in cases:
        X, y, true_columns = genotype_table(name, attributes)
        ranks = [_worst_rank(screen(X[rows], y[rows]).scores, true_columns) for rows, _ in splits(y)]
        yield {
            "table": name,
            "attributes": f"{attributes:,}",
            "true attributes": len(true_columns),
            "worst rank": f"{max(ranks):,}",
        } | {f"split {split}": f"{rank:,}" for split, rank in enumerate(ranks, 1)}


def second_look():
    for attributes in (100, 1_000):
        found = []
        for seed in range(8):
            X, y, true_columns = genotype_table("unequal pairs", attributes, seed)
            for rows, _ in splits(y):
                both = pair_scores(X[rows], y[rows]), screen(X[rows], y[rows], order=2).scores
                found.append([_worst_rank(scores, true_columns) == len(true_columns) for scores in both])
        one, two = np.sum(found, axis=0)
        yield {"attributes": f"{attributes:,}", "runs": len(found), "one look": one, "two looks": two}


@excerpt("kind of table", "at 0.05", "at 0.01")
def false_positives():
    for name in NOISE:
        p_values = np.array([lowest_noise_p_value(name, seed) for seed in range(NOISE_TABLES)])
        yield {"kind of table": name} | {
            f"at {alpha}": f"{np.mean(p_values <= alpha):.3f}" for alpha in (0.2, 0.05, 0.01)
        }


def lowest_noise_p_value(name, seed, rows=600, columns=100):
    """Draw a table of one of the kinds in `NOISE`, and return the lowest p-value of the columns that do not matter."""
    random = np.random.default_rng([seed, NOISE.index(name)])
    X = random_snps(rows, columns, random, (0.002, 0.05) if name == "rare alleles" else (0.05, 0.5))
    y = random.integers(8 if name == "eight classes" else 2, size=rows)
    weights = random.exponential(size=rows) if name == "weights" else None
    n_true = 0
    if name == "one case in twenty":
        y = random.random(rows) < 0.05
    elif name == "skewed numeric target":
        y = random.lognormal(0, 2, rows)
    elif name == "missing values":
        X = np.where(random.random(X.shape) < 0.05, np.nan, X)
    elif name == "beside a strong attribute":
        n_true = 1
        X[:, 0] = y ^ (random.random(rows) < 0.1)
    elif name == "beside an almost exact pair":
        n_true = 2
        X[:, :2] = random.integers(3, size=(rows, 2))
        y = (X[:, 0] + X[:, 1] == 4) ^ (random.random(rows) < 0.01)
    return screen(X, y, order=2, seed=seed + 1, sample_weight=weights, n_jobs=1).p_values[n_true:].min()


def _training_rows(attributes):
    X, y, _ = genotype_table("two pairs", attributes)
    rows, _ = splits(y)[0]
    return X[rows], y[rows]


def _seconds(function, X, y, **options):
    """Return the least time of three calls on one thread, so that compilation does not count."""
    return min(cpu_seconds(partial(function, X, y, n_jobs=1, **options))[0] for _ in range(3))


def _worst_rank(scores, true_columns):
    return (scores >= scores[true_columns].min()).sum()


def _skrebate(X, y):
    """Return the peer's time and its scores."""
    table = io.BytesIO()
    np.savez(table, X=X.astype(float), y=y)
    command = [os.environ.get("LCS_FAST_PEER_PYTHON", sys.executable), "-c", SKREBATE]
    output = subprocess.run(command, input=table.getvalue(), stdout=subprocess.PIPE, check=True).stdout
    seconds, *scores = map(float, output.split())
    return seconds, np.array(scores)


if __name__ == "__main__":
    tables = true_attributes, second_look, false_positives, beside_boosting, kinds_of_table, beside_skrebate
    main(__doc__, {table.__name__: table for table in tables})

"""UCS beside scikit-ExSTraCS and one list, for docs/results/, and what each of its parts gains."""

import time
import warnings
from functools import partial

import numpy as np
import pandas as pd

from benchmarks import datasets
from benchmarks.classifier import groups, mean_scores
from benchmarks.excerpts import excerpt
from benchmarks.genotypes import genotype_table, splits
from benchmarks.report import cpu_seconds, main
from lcs_fast import UCS, UCSParams
from lcs_fast.estimators import UCSClassifier

FEW_ITERATIONS, MANY_ITERATIONS = 1_000, 20_000
WINDOW = 1_000  # rows, all of which a solved multiplexer gets right
TUNING = [name for name in datasets.CLASSIFICATION if name not in datasets.KEPT_ASIDE]
GENOTYPES = {
    "one pair": (20, 5000),
    "two pairs": (20, 100, 1000, 5000),
    "unequal pairs": (20, 100, 1000, 5000),
    "three-way": (20, 100),
    "missing values": (20,),
    "mixed": (20,),
}
VARIANTS = {
    "defaults": {},
    '`preset="exstracs"`': {"preset": "exstracs"},
    '`preset="default"`': {"preset": "default"},
    "that, without fitness sharing": {"preset": "default", "params": {"fitness_sharing": False}},
    "that, without `nominal_runs`": {"preset": "default", "params": {"nominal_runs": False}},
    "that, with `theta_ga=25`": {"preset": "default", "params": {"theta_ga": 25}},
}


def _peer(iterations=100_000):
    from skExSTraCS import ExSTraCS

    return ExSTraCS(learning_iterations=iterations, random_state=0)


def _our_microseconds(X, y, seed):
    """Return the time of one iteration, from the first callback to the last."""
    times = []
    model = UCS(UCSParams.exstracs(n_iterations=MANY_ITERATIONS), seed=seed)
    model.fit(X, y, callback=lambda _: times.append(time.process_time()), every=FEW_ITERATIONS)
    return 1e6 * (times[-1] - times[0]) / (MANY_ITERATIONS - FEW_ITERATIONS)


def _peers_microseconds(X, y):
    """The peer has no callback, so the difference of two runs leaves out what it spends on the table."""
    few, many = (cpu_seconds(partial(_peer(count).fit, X, y))[0] for count in (FEW_ITERATIONS, MANY_ITERATIONS))
    return 1e6 * (many - few) / (MANY_ITERATIONS - FEW_ITERATIONS)


def speed():
    for attributes in (20, 1000):
        X, y, _ = genotype_table("two pairs", attributes)
        train, _ = splits(y)[0]
        X, y = X[train].astype(float), y[train]
        ours = np.median([_our_microseconds(X, y, seed) for seed in range(25)])
        theirs = _peers_microseconds(X, y)
        yield {
            "attributes": f"{attributes:,}",
            "µs per iteration": f"{ours:.1f}",
            "scikit-ExSTraCS's µs": f"{theirs:,.0f}",
            "times as fast": f"**{theirs / ours:.0f}**",
        }


def _on_genotypes(make, name, attributes):
    """Return the mean test accuracy, the seconds per fit, and the models with the true columns."""
    X, y, true_columns = genotype_table(name, attributes)
    results = []
    for split, (train, test) in enumerate(splits(y)):
        seconds, model = cpu_seconds(partial(make(split).fit, X[train], y[train]))
        results.append((100 * np.mean(model.predict(X[test]) == y[test]), seconds, model))
    accuracies, times, models = zip(*results, strict=True)
    return np.mean(accuracies), np.mean(times), models, true_columns


@excerpt("learner", "one pair", "two pairs", "seconds per fit", where=lambda row: "without" not in row["learner"])
def peer():
    learners = {
        "`UCSClassifier`": lambda split: UCSClassifier(random_state=split),
        "`UCS` with `exstracs()`": lambda split: UCS(UCSParams.exstracs(), seed=split),
        "that, without feedback": lambda split: UCS(UCSParams.exstracs(feedback=False), seed=split),
        "scikit-ExSTraCS": lambda split: _peer(),
    }
    for label, make in learners.items():
        scores = {name: _on_genotypes(make, name, 20) for name in ("one pair", "two pairs")}
        row = {name: f"{score[0]:.1f}" for name, score in scores.items()}
        yield {"learner": label, **row, "seconds per fit": f"{scores['two pairs'][1]:.1f}"}


@excerpt("table", "attributes", "accuracy", where=lambda row: row["attributes"] == "5,000")
def genotypes():
    for name, widths in GENOTYPES.items():
        for attributes in widths:
            accuracy, seconds, models, true_columns = _on_genotypes(
                lambda split: UCSClassifier(random_state=split), name, attributes
            )
            firsts = [np.argsort(-model.feature_importances_)[: len(true_columns)] for model in models]
            yield {
                "table": name,
                "attributes": f"{attributes:,}",
                "accuracy": f"{accuracy:.1f}%",
                "true attributes": len(true_columns),
                "ranked first, in each split": ", ".join(str(np.isin(first, true_columns).sum()) for first in firsts),
                "s per fit": f"{seconds:.1f}",
            }


def _rows_to_solve(params, address_bits, seed):
    random = np.random.default_rng(seed)
    model = UCS(params, seed=seed)
    while model.iteration < 1_000_000:
        X = random.integers(2, size=(WINDOW, address_bits + 2**address_bits))
        y = X[np.arange(WINDOW), address_bits + X[:, :address_bits] @ 2 ** np.arange(address_bits)]
        if model.learn(X, y).all():
            return model.iteration
    return np.inf


def multiplexer():
    presets = {
        "`UCSParams(population_size=5000)`": UCSParams(population_size=5000),
        "`paper(population_size=5000, dont_care=0.8, mutation_rate=0.02)`": UCSParams.paper(
            population_size=5000, dont_care=0.8, mutation_rate=0.02
        ),
    }
    for label, params in presets.items():
        rows = [_rows_to_solve(params, 5, seed) for seed in range(10)]
        yield {"parameters": label, "median rows": f"{np.median(rows):,.0f}", "most rows": f"{max(rows):,.0f}"}


def tables():
    found = {}
    for name in datasets.CLASSIFICATION:
        ours = mean_scores(name, estimator=UCSClassifier)
        found[name] = pd.concat([ours, mean_scores(name).add_prefix("list_")])
    frame = pd.DataFrame(found).T
    rows = {f"{name} †" if name in datasets.KEPT_ASIDE else name: frame.loc[[name]] for name in frame.index}
    for name, part in (rows | groups(frame)).items():
        mean = part.mean()
        yield {
            "set": name,
            "accuracy": f"{mean.accuracy:.1f}",
            "one list's": f"{mean.list_accuracy:.1f}",
            "log loss": f"{mean.loss:.3f}",
            "the list's": f"{mean.list_loss:.3f}",
            "rules": f"{mean.rules:,.0f}",
            "s per fit": f"{mean.seconds:.1f}",
        }


def ablations():
    for label, arguments in VARIANTS.items():
        means = pd.DataFrame([mean_scores(name, 1, estimator=UCSClassifier, **arguments) for name in TUNING]).mean()
        pairs = _on_genotypes(lambda split, own=arguments: UCSClassifier(random_state=split, **own), "two pairs", 20)
        yield {
            "variant": label,
            "the twelve": f"{means.accuracy:.1f}",
            "log loss": f"{means.loss:.3f}",
            "rules": f"{means.rules:,.0f}",
            "two pairs": f"{pairs[0]:.1f}",
        }


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")  # about rare classes
    UCSClassifier(params={"n_iterations": 10}).fit(np.eye(20), [0, 1] * 10)  # compiles
    every = speed, peer, genotypes, multiplexer, tables, ablations
    main(__doc__, {table.__name__: table for table in every})

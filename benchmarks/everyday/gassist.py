"""What strata save in a generation, and the default classifier's fit beside the release's."""

import numpy as np

from benchmarks import datasets
from benchmarks.beside import over_release
from benchmarks.everyday import row
from benchmarks.report import cpu_seconds
from benchmarks.suite.workloads import numeric_table
from lcs_fast import GAssist, GAssistParams
from lcs_fast.estimators import GAssistClassifier

GENERATIONS = 300
TABLES = {
    "pim": "768 rows of numbers",
    "soybean": "683 rows of categories",
    "pen": "10,992 rows of numbers",
    "a generated table": "30,000 rows of 10 numbers",
}


def _generation_seconds(X, y, n_strata, seed):
    model = GAssist(GAssistParams.keel(n_strata=n_strata), seed=seed)
    model.fit(X, y, callback=lambda _: True, every=GENERATIONS)
    return model.history.seconds[-1] / GENERATIONS


def _fit_seconds(seed, name):
    X, y = numeric_table(30_000, 10) if name == "a generated table" else datasets.load(name)
    GAssistClassifier().fit(X[:10], np.arange(10) % 2)  # compiles and imports
    return cpu_seconds(lambda: GAssistClassifier(random_state=seed).fit(X, y))[0]


def rows():
    X, y = datasets.load("pen")
    for repeats in (1, 10):
        table = np.tile(X, (repeats, 1)), np.tile(y, repeats)
        seconds = [[_generation_seconds(*table, n_strata, seed) for n_strata in (1, 10)] for seed in range(2)]
        one, ten = np.median(seconds, axis=0)
        work = f"a generation of `keel()` with 10 strata, on {len(table[1]):,} rows of pen"
        yield row(work, f"{1e3 * ten:.2f} ms", f"{ten / one:.2f} of the time with one")
    for name, description in TABLES.items():
        seconds, ratio = over_release(_fit_seconds, name)
        work = f"the default classifier's fit on {name}, {description}"
        yield row(work, f"{seconds:.2f} s", f"{ratio:.2f} of the release's time")

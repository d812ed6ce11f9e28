"""How the time and memory of the estimators' fits grow with the rows and the columns, for docs/results/speed.md."""

import multiprocessing
import warnings
from pathlib import Path

import numpy as np
from sklearn.datasets import make_friedman1
from sklearn.ensemble import HistGradientBoostingRegressor

from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds, main
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor

SHAPES = [(10_000, 10), (100_000, 10), (1_000_000, 10), (10_000, 100), (10_000, 1000)]
ESTIMATORS = {
    "regressor": XCSFRegressor,
    "regressor's list": lambda **seed: XCSFRegressor(max_models=25, **seed),
    "classifier": GAssistClassifier,
    "boosting": HistGradientBoostingRegressor,
}
NEW_ROWS = 5000


def _megabytes(field):
    """Read the resident memory, or its peak, from Linux."""
    line = next(line for line in Path("/proc/self/status").read_text().splitlines() if line.startswith(field))
    return int(line.split()[1]) / 1000


def _measure(name, rows, columns):
    warnings.simplefilter("ignore")
    X, y = make_friedman1(rows + NEW_ROWS, columns, noise=1, random_state=0)
    if name == "classifier":
        y = y > np.median(y)
    ESTIMATORS[name](random_state=0).fit(X[:200, :10], y[:200])  # loads the compiled code
    Path("/proc/self/clear_refs").write_text("5")  # resets the peak
    before = _megabytes("VmRSS")
    seconds, model = cpu_seconds(lambda: ESTIMATORS[name](random_state=0).fit(X[:rows], y[:rows]))
    memory = _megabytes("VmHWM") - before
    return {"score": f"{model.score(X[rows:], y[rows:]):.3f}", "s": f"{seconds:.1f}", "MB": f"{memory:,.0f}"}


@excerpt(
    "rows", "columns", "regressor, s", "classifier, s", "boosting, s", "regressor, MB", "classifier, MB", "boosting, MB"
)
def scaling():
    for rows, columns in SHAPES:
        row = {"rows": f"{rows:,}", "columns": f"{columns:,}"}
        for name in ESTIMATORS:
            with multiprocessing.get_context("spawn").Pool(1) as pool:
                figures = pool.apply(_measure, (name, rows, columns))
            row |= {f"{name}, {unit}": figure for unit, figure in figures.items()}
        yield row


if __name__ == "__main__":
    main(__doc__, {"scaling": scaling})

"""The default regressor's fit beside boosting's, on one fold of each public table."""

import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from threadpoolctl import threadpool_limits

from benchmarks import datasets
from benchmarks.regressor import folds
from benchmarks.report import cpu_seconds
from lcs_fast.estimators import XCSFRegressor


def _seconds(name):
    X, y, _, _ = next(folds(*datasets.load(name)))
    XCSFRegressor(n_iterations=1, random_state=0).fit(X, y)  # compiles for this number of terms
    with threadpool_limits(1):
        ours, _ = cpu_seconds(lambda: XCSFRegressor(random_state=0).fit(X, y))
        boosting, _ = cpu_seconds(lambda: HistGradientBoostingRegressor(random_state=0).fit(X, y))
    return {"ours": ours, "boosting": boosting}


def rows():
    seconds = pd.DataFrame({name: _seconds(name) for name in datasets.REGRESSION}).T
    ratios = seconds.ours / seconds.boosting
    cases = {
        f"the mean of {len(seconds)} tables": seconds.mean(),
        f"{ratios.idxmin()}, its best table": seconds.loc[ratios.idxmin()],
        f"{ratios.idxmax()}, its worst table": seconds.loc[ratios.idxmax()],
    }
    for name, case in cases.items():
        yield {
            "table": name,
            "seconds per fit": f"{case.ours:.1f}",
            "times boosting's time": f"{case.ours / case.boosting:.1f}",
        }

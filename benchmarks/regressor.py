"""The regressor's tables of docs/accuracy.md: beside boosting and Cubist, and what its parts gain."""

import functools
import sys
import time
import warnings
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, make_friedman1, make_friedman2, make_friedman3
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold

from benchmarks import datasets
from benchmarks.report import cpu_seconds, main
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.estimators.regression import batch, fitting, list_search, scouting

MOST_MODELS = 25


def _folds(X, y):
    for train, test in KFold(5, shuffle=True, random_state=0).split(X):
        yield X.iloc[train], y[train].astype(float), X.iloc[test], y[test].astype(float)


def _cubist(X, y, new):
    """Its predictions and its number of rules."""
    from cubist import Cubist

    def plain(frame):
        named = frame.set_axis([f"c{i}" for i in range(frame.shape[1])], axis=1)
        return named.apply(lambda column: "v" + column.astype(str) if column.dtype == "category" else column)

    peer = Cubist(n_rules=MOST_MODELS).fit(plain(X), y)
    return peer.predict(plain(new)), len(peer.coeffs_)


def _one_fold(seed, X, y, new, truth):
    """A fit with `max_models` begins as the default fit does, so that one serves for both."""
    run, times = fitting.Fit.run, []
    with mock.patch.object(fitting.Fit, "run", lambda fit: (run(fit), times.append(time.process_time()))):
        started = time.process_time()
        few_seconds, few = cpu_seconds(lambda: XCSFRegressor(max_models=MOST_MODELS, random_state=seed).fit(X, y))
    row = {"seconds": times[0] - started, "few seconds": few_seconds}
    row |= {"few": few.score(new, truth), "models": few.n_models_, "few held": _coverage(few, new, truth)}
    few._readable = None
    row |= {"default": few.score(new, truth), "held": _coverage(few, new, truth)}
    seconds, boosting = cpu_seconds(lambda: HistGradientBoostingRegressor(random_state=0).fit(X, y))
    predicted, rules = _cubist(X, y, new)
    peers = {"boosting": boosting.score(new, truth), "boosting seconds": seconds}
    return row | peers | {"cubist": r2_score(truth, predicted), "rules": rules}


def _coverage(model, X, y):
    low, high = model.predict_interval(X, 0.9)
    return np.mean((low <= y) & (y <= high))


def _compared(tables):
    XCSFRegressor().fit([[0], [1]], [0, 1]).predict([[0]])  # compiles
    means = {}
    for name, (X, y) in tables.items():
        means[name] = pd.DataFrame([_one_fold(seed, *fold) for seed, fold in enumerate(_folds(X, y))]).mean()
        print(name, means[name].round(3).to_dict(), file=sys.stderr)
    return pd.DataFrame(means).T


def _line(name, row):
    return {
        "set": name,
        "default": f"{row.default:.3f}",
        "boosting": f"{row.boosting:.3f}",
        f"`max_models={MOST_MODELS}`": f"{row.few:.3f}, {row.models:.0f}",
        "Cubist": f"{row.cubist:.3f}, {row.rules:.0f}",
        "90% intervals hold": f"{row.held:.1%}, {row['few held']:.1%}",
        "s per fit": f"{row.seconds:.1f}, {row['few seconds']:.1f}, {row['boosting seconds']:.1f}",
    }


def regression():
    results = _compared({name: datasets.load(name) for name in datasets.REGRESSION})
    aside = results.index.isin(datasets.KEPT_ASIDE)
    for name, row in results.iterrows():
        yield _line(name + " †" * (name in datasets.KEPT_ASIDE), row)
    for name, rows in {"all": results, "the seven": results[~aside], "the four kept aside": results[aside]}.items():
        yield _line(f"**{name}**", rows.mean())


def further():
    random = np.random.default_rng(0)
    x = random.random((2000, 12))
    tables = {
        "scikit-learn's diabetes": load_diabetes(return_X_y=True),
        "Friedman 2": make_friedman2(2000, noise=125, random_state=0),
        "Friedman 3": make_friedman3(2000, noise=0.1, random_state=0),
        "steps in 3 of 12 inputs": (x, (x[:, :3] > [0.3, 0.5, 0.8]) @ [1, 2, 3] + random.normal(0, 0.2, 2000)),
        "XOR of 2 of 12 inputs": (x, 2 * ((x[:, 0] > 0.5) ^ (x[:, 1] > 0.5)) + random.normal(0, 0.2, 2000)),
        "heavy-tailed noise": (x, 5 * np.sin(4 * x[:, 0]) * x[:, 1] + 0.5 * random.standard_t(2.5, 2000)),
    }
    for name, row in _compared({name: (pd.DataFrame(X), y) for name, (X, y) in tables.items()}).iterrows():
        yield _line(name, row)


def _without_batch_fit():
    return mock.patch.object(batch.BatchFit, "install", lambda *_: None)


def _by_fitness_alone():
    start = batch.BatchFit.__init__

    def begin(fit, engine, *arguments):
        start(fit, engine, *arguments)
        fit.shares = np.maximum(engine.population.fitness, 1e-20)

    return mock.patch.object(batch.BatchFit, "__init__", begin)


def _with_all_columns():
    scouted = scouting.Findings.scouted

    def everything(rows, columns, random):
        found = scouted(rows, columns, random)
        every = list(dict.fromkeys([*found.modelled, *range(len(columns))]))
        return scouting.Findings(sorted(every), every, found.noise)

    return mock.patch.object(scouting.Findings, "scouted", everything)


def regressor_options():
    names = ["airfoil", "concrete", "kin8nm", "cal.housing", "puma32H"]
    folds, plain = {name: next(_folds(*datasets.load(name))) for name in names}, mock.MagicMock
    rotating = {"condition": "rotating_ellipsoid", "params": {"alignment": True}}
    variants = {
        "defaults": ({}, plain),
        "no batch fit": ({}, _without_batch_fit),
        "no evolution: only covering": ({"params": {"theta_ga": 1e12}}, plain),
        "mixing by fitness alone": ({}, _by_fitness_alone),
        "conditions test every column": ({}, _with_all_columns),
        "rotating ellipsoids with alignment": (rotating, plain),
        "`condensation=0.3`": ({"condensation": 0.3}, plain),
        f"`max_models={MOST_MODELS}`": ({"max_models": MOST_MODELS}, plain),
        "the same without the population's regions": (
            {"max_models": MOST_MODELS},
            functools.partial(mock.patch.object, list_search, "_TRIED_BOXES", 0),
        ),
    }
    for label, (arguments, change) in variants.items():
        with change():
            models = {name: XCSFRegressor(random_state=0, **arguments).fit(*fold[:2]) for name, fold in folds.items()}
        scores = {name: model.score(*folds[name][2:]) for name, model in models.items()}
        scores["mean"], size = np.mean(list(scores.values())), np.mean([model.n_models_ for model in models.values()])
        yield {"variant": label} | {name: f"{score:.3f}" for name, score in scores.items()} | {"models": f"{size:,.0f}"}


def regressor_scaling():
    X, y = make_friedman1(1_020_000, noise=1, random_state=0)
    XCSFRegressor().fit(X[:99], y[:99])  # compiles
    for rows in (10_000, 100_000, 1_000_000):
        row = {"rows": f"{rows:,}"}
        for name, make in {"`XCSFRegressor()`": XCSFRegressor, "boosting": HistGradientBoostingRegressor}.items():
            seconds, model = cpu_seconds(functools.partial(make(random_state=0).fit, X[:rows], y[:rows]))
            row[name] = f"{model.score(X[-20_000:], y[-20_000:]):.3f}, {seconds:.1f} s"
        yield row


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tables = regression, further, regressor_options, regressor_scaling
    main(__doc__, "accuracy.md", {table.__name__: table for table in tables})

"""The regressor beside boosting and Cubist, for docs/results/accuracy.md, and what its parts gain."""

import sys
import time
import warnings
from unittest import mock

import numpy as np
import pandas as pd
from sklearn.datasets import load_diabetes, make_friedman2, make_friedman3
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.metrics import r2_score, root_mean_squared_error
from sklearn.model_selection import KFold

from benchmarks import datasets
from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds, main
from lcs_fast.estimators import XCSFRegressor, regressor
from lcs_fast.estimators.regression import batch, fitting, input_encoding, list_search, outliers, selection, synthetic
from lcs_fast.registry import LEARNERS

MOST_MODELS = 25


def folds(X, y):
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
    few._learned.rule_list = None
    row |= {"default": few.score(new, truth), "held": _coverage(few, new, truth)}
    seconds, boosting = cpu_seconds(lambda: HistGradientBoostingRegressor(random_state=0).fit(X, y))
    predicted, rules = _cubist(X, y, new)
    peers = {"boosting": boosting.score(new, truth), "boosting seconds": seconds}
    return row | peers | {"cubist": r2_score(truth, predicted), "rules": rules}


def _coverage(model, X, y):
    low, high = model.predict_interval(X, 0.9)
    return np.mean((low <= y) & (y <= high))


def _compared(tables):
    LEARNERS["xcsf"].warm_up()
    means = {}
    for name, (X, y) in tables.items():
        means[name] = pd.DataFrame([_one_fold(seed, *fold) for seed, fold in enumerate(folds(X, y))]).mean()
        print(name, means[name].round(3).to_dict(), file=sys.stderr)
    return pd.DataFrame(means).T


def _line(name, row):
    return {
        "table": name,
        "default": f"{row.default:.3f}",
        "boosting": f"{row.boosting:.3f}",
        "list": f"{row.few:.3f}",
        "Cubist": f"{row.cubist:.3f}",
        "list's rules": f"{row.models:.0f}",
        "Cubist's rules": f"{row.rules:.0f}",
        "in the interval": f"{row.held:.1%}",
        "in the list's interval": f"{row['few held']:.1%}",
        "default, s": f"{row.seconds:.1f}",
        "list, s": f"{row['few seconds']:.1f}",
        "boosting, s": f"{row['boosting seconds']:.1f}",
    }


@excerpt("table", "default", "boosting", "list", "Cubist", "list's rules", "Cubist's rules", "in the interval")
def regression():
    results = _compared({name: datasets.load(name) for name in datasets.REGRESSION})
    aside = results.index.isin(datasets.KEPT_ASIDE)
    for name, row in results.iterrows():
        yield _line(name + " †" * (name in datasets.KEPT_ASIDE), row)
    for name, rows in {"all": results, "used in tuning": results[~aside], "kept aside": results[aside]}.items():
        yield _line(f"**{name}**", rows.mean())


@excerpt("table", "default", "boosting", "list", "Cubist")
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


def _with_all_columns():
    def everything(rows, columns, random):
        found = selection.select_columns(rows, columns, random)
        every = list(dict.fromkeys([*found.modelled, *range(len(columns))]))
        return selection.Selection(sorted(every), every, [], found.noise)

    return mock.patch.object(fitting, "select_columns", everything)


def regressor_options():
    names = ["airfoil", "concrete", "kin8nm", "cal.housing", "puma32H"]
    splits = {name: next(folds(*datasets.load(name))) for name in names}
    plain = mock.MagicMock
    rotating = {"condition": "rotating_ellipsoid", "params": {"alignment": True}}
    variants = {
        "defaults": ({}, plain),
        "no batch fit": ({}, _without_batch_fit),
        "no evolution: only covering": ({"params": {"theta_ga": 1e12}}, plain),
        "conditions test every column": ({}, _with_all_columns),
        "rotating ellipsoids with alignment": (rotating, plain),
        "`condensation=0.3`": ({"condensation": 0.3}, plain),
        f"`max_models={MOST_MODELS}`": ({"max_models": MOST_MODELS}, plain),
    }
    for label, (arguments, change) in variants.items():
        with change():
            models = {name: XCSFRegressor(random_state=0, **arguments).fit(*fold[:2]) for name, fold in splits.items()}
        scores = {name: model.score(*splits[name][2:]) for name, model in models.items()}
        scores["mean"], size = np.mean(list(scores.values())), np.mean([model.n_models_ for model in models.values()])
        yield {"variant": label} | {name: f"{score:.3f}" for name, score in scores.items()} | {"models": f"{size:,.0f}"}


def list_options():
    """Each fold is evolved once, and each variant of the search makes its list from that population."""
    variants = {
        "defaults": mock.MagicMock(),
        "no rule starts from a region": mock.patch.object(list_search, "_TRIED_REGIONS", 0),
        "no rule starts from half of a rule": mock.patch.object(list_search, "_TRIED_SPLITS", 0),
        "a test need not beat chance": mock.patch.object(list_search, "_STANDARD_ERRORS", 0),
    }
    results = {label: [] for label in variants}
    for name in datasets.REGRESSION:
        for seed, (X, y, new, truth) in enumerate(folds(*datasets.load(name))):
            with mock.patch.object(regressor, "fit_list", return_value=None) as skipped:
                table = XCSFRegressor(max_models=MOST_MODELS, random_state=seed).fit(X, y)._table(new)
            for label, change in variants.items():
                with change:
                    rules = regressor.fit_list(*skipped.call_args.args).models
                results[label].append((r2_score(truth, rules.predict(table)), rules.n_conditions))
    for label, outcomes in results.items():
        scores, conditions = np.transpose(outcomes)
        changes = pd.Series(scores - np.transpose(results["defaults"])[0])
        yield {
            "variant": label,
            "R²": f"{scores.mean():.3f}",
            "change": f"{changes.mean():+.3f}",
            "its standard error": f"{changes.sem():.3f}",
            "folds better": (changes > 1e-4).sum(),
            "folds worse": (changes < -1e-4).sum(),
            "conditions": f"{conditions.mean():.0f}",
        }


def _rare_flag(random):
    """Return a table of which 40 rows have a flag, and new rows that all have it."""
    X = np.column_stack([random.random((101_000, 2)), np.arange(101_000) >= 99_960])
    y = 10 * np.sin(6 * X[:, 0]) + X[:, 1] + 3 * X[:, 2] + random.normal(0, 0.2, len(X))
    return X[:100_000], y[:100_000], X[100_000:], y[100_000:]


def _squares(random):
    X = random.uniform(-1, 1, (8000, 20))
    y = (X**2).sum(axis=1)
    return X[:6000], y[:6000], X[6000:], y[6000:]


def _large_flag(random):
    X = np.column_stack([random.random(4000), np.arange(4000) % 100 == 0])
    y = X[:, 0] + 1000 * X[:, 1]
    return X[:3000], y[:3000], X[3000:], y[3000:]


def _far_input(random):
    """Return a line with one far row, and new rows on the way to it."""
    x = np.append(random.random(500), 1000)
    new = 1000 * random.random(500)
    return x[:, None], 2 * x + random.normal(0, 0.5, len(x)), new[:, None], 2 * new


def _fitted_error(X, y, new, truth, **arguments):
    return root_mean_squared_error(truth, XCSFRegressor(random_state=0, **arguments).fit(X, y).predict(new))


def _streamed_error(random):
    X = random.random((42_000, 2))
    y = np.sin(6 * X[:, 0]) + X[:, 1]
    model = XCSFRegressor(random_state=0)
    for rows in np.split(np.argsort(X[:40_000, 0]), 40):
        model.partial_fit(X[rows], y[rows])
    return root_mean_squared_error(y[40_000:], model.predict(X[40_000:]))


def regressor_safeguards():
    """Each part on the kind of table that it is there for."""
    parts = {
        "corrections": (
            "a flag on 40 of 100,000 rows adds 3; new rows with the flag",
            lambda random: _fitted_error(*_rare_flag(random)),
            mock.patch.object(fitting, "_MOST_REFITS", 0),
        ),
        "shared curves": (
            "the sum of 20 squares",
            lambda random: _fitted_error(*_squares(random)),
            mock.patch.object(input_encoding, "hinges", lambda *_: []),
        ),
        "a tree before dropping outliers": (
            "a flag on 1% of the rows adds 1,000",
            lambda random: _fitted_error(*_large_flag(random), drop_outliers=True),
            mock.patch.object(outliers, "_form_a_region", lambda *_: False),
        ),
        "a line before dropping outliers": (
            "a noisy line with one row 1,000 ranges away; new rows up to there",
            lambda random: _fitted_error(*_far_input(random), drop_outliers=True),
            mock.patch.object(outliers, "_is_missed", lambda *_: True),
        ),
        "synthetic rows": (
            "a stream of sin(6 x0) + x1, sorted by x0, in 40 batches",
            _streamed_error,
            mock.patch.object(synthetic, "_MOST_REPEATED", 0),
        ),
    }
    for part, (table, error, removal) in parts.items():
        row = {"part": part, "table": table, "error with it": f"{error(np.random.default_rng(0)):.3f}"}
        with removal:
            row["error without"] = f"{error(np.random.default_rng(0)):.3f}"
        yield row


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    tables = regression, further, regressor_options, list_options, regressor_safeguards
    main(__doc__, {table.__name__: table for table in tables})

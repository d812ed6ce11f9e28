"""XCSF's tables of docs/accuracy.md: the regressor beside its peers, and what each option gains."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn.ensemble import HistGradientBoostingRegressor
from sklearn.linear_model import Ridge
from sklearn.metrics import r2_score
from sklearn.model_selection import KFold
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler

from benchmarks import datasets, peers
from benchmarks.report import cpu_seconds, main
from lcs_fast import XCSF, XCSFParams, problems
from lcs_fast.estimators import XCSFRegressor
from lcs_fast.sweeps import run_sweep


def cross_validate(make, X, y, size=lambda model: 0, most_folds=10):
    """The mean score, size and seconds of `make(fold)`."""
    splitter = KFold(5, shuffle=True, random_state=0)
    results = []
    for fold, (train, test) in enumerate(list(splitter.split(X, y))[:most_folds]):
        seconds, model = cpu_seconds(lambda fold=fold, train=train: make(fold).fit(X.iloc[train], y[train]))
        results.append((model.score(X.iloc[test], y[test]), size(model), seconds))
    return np.mean(results, axis=0)


def _regression_table(name):
    X, y = datasets.load(name)
    XCSFRegressor().fit([[0], [1]], [0, 1]).predict([[0]])  # compiles
    return X, y.astype(float)


def _peer_regression(X, y):
    """The first fold only, min-max scaled: rectangles, linear RLS, N = 1000 and 50,000 trials."""
    train, test = next(KFold(5, shuffle=True, random_state=0).split(X))
    inputs, targets = (MinMaxScaler().fit(a[train]).transform(a) for a in (X.to_numpy(), y[:, None]))
    peer = peers.peer_xcsf(XCSFParams(population_size=1000, condition="rectangle"), X.shape[1], 50_000, (0.1, 0.2))
    seconds, _ = cpu_seconds(lambda: peer.fit(np.array(inputs[train], order="C"), targets[train], verbose=False))
    return r2_score(targets[test], peer.predict(np.array(inputs[test], order="C"))), seconds


def regression():
    rivals = {
        "ridge": lambda _: make_pipeline(StandardScaler(), Ridge()),
        "k-NN": lambda _: make_pipeline(StandardScaler(), KNeighborsRegressor(weights="distance")),
        "gradient boosting": lambda _: HistGradientBoostingRegressor(random_state=0),
    }
    scores = []
    for name in datasets.REGRESSION:
        X, y = _regression_table(name)
        (ours, _, seconds), numbers = (
            cross_validate(lambda fold: XCSFRegressor(random_state=fold), X, y),
            pd.get_dummies(X, dtype=float),
        )
        peer_score, peer_seconds = _peer_regression(numbers, y)
        scores.append(
            {"`XCSFRegressor()`": ours}
            | {k: cross_validate(make, numbers, y)[0] for k, make in rivals.items()}
            | {"`xcsf`": peer_score}
        )
        yield (
            {"set": name}
            | {k: f"{v:.3f}" for k, v in scores[-1].items()}
            | {"s per fit, ours and `xcsf`'s": f"{seconds:.1f}, {peer_seconds:.1f}"}
        )
    yield {"set": "mean"} | {k: f"{v:.3f}" for k, v in pd.DataFrame(scores).mean().items()} | {"seconds": ""}


def regressor_options():
    tables = {name: _regression_table(name) for name in datasets.REGRESSION}
    variants = {
        "defaults": {},
        "ε0 fixed at 0.01 deviations of y": {"params": {"target_error": 0.01}},
        "JavaXCSF's covering sizes": {"params": {"min_stretch": 0.01, "cover_stretch": 0.99}},
        "`early_stopping=True`": {"early_stopping": True},
        "`condensation=0.3`": {"condensation": 0.3},
    }
    for label, arguments in variants.items():
        make = lambda fold, arguments=arguments: XCSFRegressor(random_state=fold, **arguments)  # noqa: E731
        results = {
            name: cross_validate(make, *table, lambda m: m.engine_.macroclassifiers, 1)
            for name, table in tables.items()
        }
        score, size, _ = np.mean(list(results.values()), axis=0)
        yield (
            {"variant": label}
            | {k: f"{v[0]:.3f}" for k, v in results.items()}
            | {"mean": f"{score:.3f}", "local models": f"{size:.0f}"}
        )


def lean():
    rows = pd.DataFrame(
        run_sweep({"preset": "lean", "n_min": [100, 300], "dim": [1, 2, 3, 4, 5, 6]}, "results/lean").rows
    )
    for n_min, cells in [*rows.groupby(rows.n_min.round()), (None, rows)]:
        both = cells.groupby("dim")[["population_factor", "macroclassifier_factor"]].mean()
        pairs = {f"n = {dim}": pair for dim, pair in both.iterrows()} | {"mean": both.mean()}
        yield {"N_min": f"{n_min:.0f}" if n_min else "both"} | {
            k: "{:.1f}, {:.2f}".format(*pair) for k, pair in pairs.items()
        }


def lean_options():
    variants = {
        "`lean()`": {},
        "`pruned_share=0`": {"pruned_share": 0},
        "`theta_ga=50`": {"theta_ga": 50},
        "`mutation_rate=0.05`": {"mutation_rate": 0.05},
        "`closest_matching=True`": {"closest_matching": True},
        "`closest_copies=20`": {"closest_copies": 20},
    }
    for label, changes in variants.items():
        rows = run_sweep(
            {"preset": "lean", "n_min": 100, "population_size": 700, "dim": [1, 2, 4, 6], "runs": 3} | changes
        ).rows
        yield {"variant": label} | {f"n = {row['dim']}": f"{row['worst_error']:.4f}" for row in rows}


def alignment():
    plane = np.linalg.qr(np.random.default_rng(0).normal(size=(5, 2)))[0]
    cases = {
        "crossed ridge": (2, problems.crossed_ridge),
        "sine-in-sine": (2, problems.sine_in_sine),
        "radial sine, n = 2": (2, problems.radial_sine),
        "radial sine, n = 4": (4, problems.radial_sine),
        "sine-in-sine (m = 2) on an oblique plane, n = 5": (
            5,
            lambda X: problems.sine_in_sine((X - 0.5) @ plane + 0.5, 2),
        ),
    }
    XCSF(XCSFParams.aligned(), 2).learn_function(problems.linear, 3000)  # compiles
    for name, (dim, function) in cases.items():
        row = {"function": name}
        for preset, params in {"default": XCSFParams(), "`aligned()`": XCSFParams.aligned()}.items():
            model = XCSF(params, dim, seed=1)
            seconds, _ = cpu_seconds(partial(model.learn_function, function, 100_000))
            row[preset] = f"{model.curve.error[-10:].mean():.4f}, {10 * seconds:.0f} µs"
        yield row


if __name__ == "__main__":
    warnings.filterwarnings("ignore", module="sklearn")  # about rare classes and wholly missing columns
    tables = regression, regressor_options, lean, lean_options, alignment
    main(__doc__, "accuracy.md", {table.__name__: table for table in tables})

"""How a release's stored estimators were made. They stand for what users have stored: never replace them.

Each is kept as a model file and as a pickle, with the answers that it gave in that release.
To add a release's folder, run with that release installed: python tests/releases/estimators.py FOLDER/estimators
"""

import json
import pickle
import sys
from pathlib import Path

import numpy as np
import pandas as pd

from lcs_fast import save
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor

SMALL = {"population_size": 30, "n_iterations": 1500, "random_state": 1}
N_WIDE_COLUMNS = 22  # more than a local model has terms


def spread(n_rows, step):
    """Numbers that fill the unit interval evenly. They are the same with every version of NumPy."""
    return (np.arange(n_rows) * step + step**2) % 1009 / 1009


def table(n_rows):
    """A number with gaps, a whole number, a few categories with gaps, many categories, and an idle column."""
    size = np.where(np.arange(n_rows) % 13 == 5, np.nan, 1000 * spread(n_rows, 389))
    age = (20 + 50 * spread(n_rows, 239)).astype(int)
    kind = np.array(["a", "b", "c", None])[(4 * spread(n_rows, 83)).astype(int)]
    shop = np.array(list("pqrstuvwx"))[(9 * spread(n_rows, 587)).astype(int)]
    return pd.DataFrame({"size": size, "age": age, "kind": kind, "shop": shop, "idle": spread(n_rows, 701)})


def targets(rows):
    size = rows["size"].fillna(900) / 1000
    shop = rows["shop"].map(ord) % 4
    noise = 0.6 * spread(len(rows), 443)
    return (5 + np.where(rows["kind"] == "b", 8 * size, 3 * size**2) + 0.1 * rows["age"] + shop + noise).to_numpy()


def wide_table(n_rows):
    return np.column_stack([spread(n_rows, 37 + 41 * column) for column in range(N_WIDE_COLUMNS)])


def _fitted(**params):
    return XCSFRegressor(**SMALL | params).fit(table(400), targets(table(400)))


def _streamed(model, start, stop):
    """New categories and larger sizes come only after the stream has settled."""
    rows = table(stop)
    rows.loc[1100:, "size"] *= 1.5
    rows.loc[1100::7, "kind"] = "late"
    values = targets(rows)
    for first in range(start, stop, 100):
        model.partial_fit(rows[first : first + 100], values[first : first + 100])
    return model


def _two_outputs():
    rows = table(400)
    return XCSFRegressor(**SMALL).fit(rows, np.column_stack([targets(rows), -100 * rows["age"]]))


def _wide():
    rows = wide_table(400)
    return XCSFRegressor(**SMALL | {"population_size": 5}).fit(rows, rows.sum(axis=1) + rows[:, 0] ** 2)


def _classifier(**params):
    rows = table(400)
    labels = np.array(["low", "middle", "high"])[np.digitize(targets(rows), [12, 15])]
    return GAssistClassifier(random_state=1, **params).fit(rows, labels)


REGRESSORS = {
    "mixture": _fitted,
    "extrapolating": lambda: _fitted(extrapolate=True),
    "quadratic": lambda: _fitted(population_size=5, condition="rotating_ellipsoid", predictor="quadratic_rls"),
    "two_outputs": _two_outputs,
    "wide": _wide,
    "few": lambda: _fitted(max_models=4),
    "few_extrapolating": lambda: _fitted(max_models=4, extrapolate=True),
    "young_stream": lambda: _streamed(XCSFRegressor(**SMALL), 0, 300),
    "settled_stream": lambda: _streamed(XCSFRegressor(**SMALL), 0, 1400),
    "fit_then_stream": lambda: _streamed(_fitted(), 400, 500),
}
CLASSIFIERS = {
    "classifier": _classifier,
    "short_classifier": lambda: _classifier(max_rules=3),
}
MODELS = REGRESSORS | CLASSIFIERS


def questions(name):
    """Rows like the training rows, and rows that lie a little and far outside their range."""
    factors = np.array([-5, -0.2, 1.2, 1.6, 3, 50])
    if name == "wide":
        return {"inside": wide_table(420)[400:], "outside": wide_table(6) * factors[:, None]}
    outside = table(6).assign(size=1000 * factors, age=20 + 50 * factors[::-1])
    outside.loc[2, ["kind", "shop"]] = "unseen"
    outside.loc[3, "age"] = np.nan
    return {"inside": table(420)[400:], "outside": outside}


def answers(name, model):
    found = {"feature_importances_": model.feature_importances_.tolist()}
    for place, rows in questions(name).items():
        found[f"predict {place}"] = model.predict(rows).ravel().tolist()
        if name in REGRESSORS:
            found[f"predict_interval {place}"] = np.ravel(model.predict_interval(rows)).tolist()
        else:
            found[f"predict_proba {place}"] = model.predict_proba(rows).ravel().tolist()
    return found


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True)
    for name, make in MODELS.items():
        model = make()
        save(model, folder / f"{name}.npz")
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(model))
        (folder / f"{name}.json").write_text(json.dumps(answers(name, model)) + "\n")

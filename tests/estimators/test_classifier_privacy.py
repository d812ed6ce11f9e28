"""A stored classifier or GAssist holds no cell of its table, except for what its rules use."""

import pickle
import struct
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import GAssist, GAssistParams, load, save
from lcs_fast.estimators import GAssistClassifier
from tests.helpers import seeds

QUICK = {"n_generations": 5, "refinement_edits": 200}
ROWS = 101  # An odd number makes each median a cell.


def stored_bytes(model, X):
    """Return the pickle and the unpacked file, both of which must predict as the model does."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.npz"
        save(model, path)
        for restored in (load(path), pickle.loads(pickle.dumps(model))):
            assert (restored.predict(X) == model.predict(X)).all()
        with zipfile.ZipFile(path) as archive:
            content = pickle.dumps(model) + b"".join(map(archive.read, archive.namelist()))
    return content + content.replace(b"\0", b"")  # NumPy pads each character of a text with zeros


def leaked_numbers(cells, lists, content):
    conditions = [condition for rules in lists for rule in rules.rules for condition in rule.conditions]
    thresholds = {bound for condition in conditions for bound in np.ravel(condition.ranges)}
    return [
        cell
        for cell in set(cells.ravel().tolist()) - thresholds
        if repr(cell).removesuffix(".0").encode() in content
        or any(struct.pack(layout, cell) in content for layout in ("<d", ">d"))
    ]


def used_columns(lists):
    return {condition.attribute for rules in lists for rule in rules.rules for condition in rule.conditions}


@settings(max_examples=8)
@given(seeds, st.sampled_from([1, 3]), st.booleans())
def test_a_stored_classifier_holds_no_cells(seed, n_lists, weighted):
    r = np.random.default_rng(seed)
    doctors = [f"doctor-{number}" for number in r.integers(10**8, size=6)]
    X = pd.DataFrame(
        {
            "account": r.integers(10**8, 10**9, ROWS).astype(float) + 0.25,
            "income": r.lognormal(10, 1, ROWS),
            "doctor": r.choice(doctors, ROWS),
            "ward": pd.Categorical(r.choice(["ward-east", "ward-west"], ROWS), ordered=True),
            "town": r.choice(["town-north", "town-south"], ROWS),
        }
    )
    y = (X.income > 20_000) & (X.town == "town-north") ^ (r.random(ROWS) < 0.05)
    model = GAssistClassifier(n_lists=n_lists, params=QUICK, random_state=seed)
    model.fit(X, y, sample_weight=r.random(ROWS) if weighted else None, groups=np.arange(ROWS) // 2)
    content = stored_bytes(model, X)
    assert not leaked_numbers(X.iloc[:, :2].to_numpy(), model.decision_lists_, content)
    for index in (2, 3, 4):
        found = {name.encode() in content for name in X.iloc[:, index]}
        assert found == {index in used_columns(model.decision_lists_)}


@settings(max_examples=8)
@given(seeds, st.sampled_from([GAssistParams.tuned(**QUICK), GAssistParams(n_generations=40, population_size=50)]))
def test_a_stored_engine_holds_no_cells(seed, params):
    r = np.random.default_rng(seed)
    X = np.column_stack([r.random((ROWS, 2)), r.choice(r.integers(10**8, 10**9, 3), ROWS)])
    model = GAssist(params, seed=seed).fit(X, X[:, 0] > 0.5, [False, False, True])
    private = X[:, :2] if 2 in used_columns([model.decision_list]) else X
    assert not leaked_numbers(private, [model.decision_list], stored_bytes(model, X))


def test_a_missing_number_still_counts_as_the_median():
    X = np.linspace(1000, 1001, ROWS)[:, None]
    for cut in (1000.495, 1000.505):
        model = GAssistClassifier(random_state=0).fit(X, X[:, 0] > cut)
        assert model.predict([[np.nan]]) == (np.median(X) > cut)

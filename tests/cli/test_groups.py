"""The commands hold out the rows of a group together."""

import json

import numpy as np
import pandas as pd
import pytest

from lcs_fast import load
from lcs_fast.estimators import GAssistClassifier, XCSFRegressor

QUICK = "--seed", 0, "--set", "population_size=50"


@pytest.fixture
def table(tmp_path, monkeypatch):
    """60 patients, each measured four times. `x` tells them apart, and `visit` makes their rows differ."""
    monkeypatch.chdir(tmp_path)
    random = np.random.default_rng(0)
    patients = pd.DataFrame({"x": random.random(60), "level": random.random(60), "sick": [*"yn" * 30]})
    frame = patients.assign(patient=[f"p{i}" for i in range(60)]).loc[[*range(60)] * 4]
    frame.insert(0, "visit", random.random(240))
    frame.to_csv("t.csv", index=False)
    return frame


@pytest.fixture
def fits(monkeypatch):
    """Records the inputs and the groups of every fit."""
    seen = []
    for estimator in (GAssistClassifier, XCSFRegressor):

        def fit(self, X, y, original=estimator.fit, **more):
            seen.append((X, more.get("groups")))
            return original(self, X, y, **more)

        monkeypatch.setattr(estimator, "fit", fit)
    return seen


TARGETS = [["--ignore", "level"], ["--ignore", "sick", "--target", "level", "--set", "n_iterations=200"]]


@pytest.mark.parametrize("target", TARGETS, ids=["classes", "numbers"])
def test_fit_passes_the_groups_on_and_does_not_learn_from_them(cli, table, fits, target):
    code, _, err = cli("fit", "t.csv", "--groups", "patient", "--out", "m", *target, *QUICK)
    assert code == 0, err
    assert fits[0][1].tolist() == table.patient.tolist()
    assert list(load("m").feature_names_in_) == ["visit", "x"]
    assert len(cli("predict", "m", "t.csv")[1].splitlines()) == 241


@pytest.mark.parametrize("target", TARGETS, ids=["classes", "numbers"])
@pytest.mark.parametrize("named", [True, False])
def test_no_fold_splits_a_patient(cli, table, fits, target, named):
    flags = ["--groups", "patient"] if named else ["--ignore", "patient", "--ignore", "visit", "--target", "sick"]
    code, out, err = cli("cv", "t.csv", "--folds", 3, "--json", *flags, *target, *QUICK)
    assert code == 0 and "240 rows in 60 groups" in err
    assert len(json.loads(out)["folds"]) == len(fits) == 3
    for X, groups in fits:
        assert X.x.value_counts().tolist() == [4] * 40
        assert (groups is not None and groups.index.equals(X.index)) == named


@pytest.mark.parametrize(
    ("patients", "flags", "complaint"),
    [
        (["a"], [], "at least two groups"),
        (["a", "b", ""], [], "line 4 has no value for --groups 'patient'"),
        (["a", "b", "c"], [], "--folds"),
        (["a", "b"], ["--target", "patient"], "both the target and --groups"),
    ],
)
def test_groups_that_cannot_be_held_out(cli, table, patients, flags, complaint):
    table.assign(patient=np.resize(patients, 240)).to_csv("t.csv", index=False)
    code, _, err = cli("cv", "t.csv", "--groups", "patient", *flags)
    assert code == 2 and complaint in err

"""An estimator that was stored with a release opens, and answers as it did there."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from lcs_fast import load, save
from tests.releases import estimators

FOLDERS = sorted(Path(__file__).parent.glob("*/estimators"))
# A model that is read from its file may add up its terms in another order, and in single precision.
TOLERANCE = 1e-5

pytestmark = pytest.mark.filterwarnings("ignore:.*unseen")


def stored(*names):
    paths = [folder / f"{name}.{ending}" for folder in FOLDERS for name in names for ending in ("npz", "pickle")]
    return pytest.mark.parametrize("path", paths, ids=lambda path: f"{path.parts[-3]}/{path.name}")


def opened(path):
    return pickle.loads(path.read_bytes()) if path.suffix == ".pickle" else load(path)


def assert_answers_as_recorded(model, path):
    found = estimators.answers(path.stem, model)
    for question, recorded in json.loads(path.with_suffix(".json").read_text()).items():
        are_labels = isinstance(recorded[0], str)
        expected = recorded if are_labels else pytest.approx(recorded, rel=TOLERANCE, abs=TOLERANCE)
        assert found[question] == expected, question


@stored(*estimators.MODELS)
def test_it_answers_as_it_did(path):
    assert_answers_as_recorded(opened(path), path)


@stored(*estimators.MODELS)
def test_it_answers_the_same_when_it_is_stored_again(path, tmp_path):
    save(opened(path), tmp_path / "model.npz")
    assert_answers_as_recorded(load(tmp_path / "model.npz"), path)
    assert_answers_as_recorded(pickle.loads(pickle.dumps(opened(path))), path)


@stored("mixture", "extrapolating", "young_stream", "settled_stream", "fit_then_stream")
def test_a_regressor_learns_on_and_keeps_what_it_knew(path):
    rows = estimators.table(700)
    values = estimators.targets(rows)
    model = opened(path)
    before = model.predict(rows[520:])
    model.partial_fit(rows[500:520], values[500:520])
    after = model.predict(rows[520:])
    assert not np.array_equal(after, before)
    assert np.mean((after - values[520:]) ** 2) < np.mean((before - values[520:]) ** 2) + 0.2 * values.var()

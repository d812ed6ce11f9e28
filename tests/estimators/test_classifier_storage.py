"""The classifier's stored formats. Those of the releases are opened in tests/stored and tests/releases."""

import datetime
import pickle
from pathlib import Path

import numpy as np
import pytest

from lcs_fast import load, save
from lcs_fast._store.archive import read_archive
from lcs_fast.estimators import GAssistClassifier
from tests.stored import recipes

STORED = Path(__file__).parents[1] / "stored"
X = np.arange(40.0)[:, None]


def state_in(folder):
    with (STORED / folder / "classifier.npz").open("rb") as stream:
        return read_archive(stream)["state"]


def test_the_present_format_is_stored():
    """If this fails, save `recipes.MODELS["classifier"]()` in a new folder."""
    stored = state_in("classifier3")
    model = GAssistClassifier.import_state(stored)
    assert stored["version"] == model.export_state()["version"]
    assert stored.keys() == model.export_state().keys()
    assert stored["params"].keys() == model.get_params().keys() - {"operators"}  # stored only by a model that has some


@pytest.mark.parametrize("folder", ["classifier2", "classifier3"])
def test_a_stored_classifier_predicts(folder):
    model = load(STORED / folder / "classifier.npz")
    assert model.screening and model.score(recipes.inputs("classifier"), recipes.LABELS) > 0.8


def test_former_engine_parameters_are_translated_in_files_and_unfitted_pickles():
    former = {"params": {"condition_price": 0.6, "imitation": 0}}
    state = state_in("v4")
    state["params"] |= former
    assert GAssistClassifier.import_state(state).params == {"price_factor": 2}

    attributes = GAssistClassifier().get_params() | former
    del attributes["max_conditions"]
    unpickled = object.__new__(GAssistClassifier)
    unpickled.__setstate__(attributes)
    assert unpickled.get_params() == GAssistClassifier(params={"price_factor": 2}).get_params()


@pytest.mark.parametrize(
    "labels",
    [
        np.array(["no", "yes"], np.dtypes.StringDType()),
        np.array(["no", "yes"], object),
        np.array([3, 7], np.uint8),
        np.array(["2020-01-01", "2021-01-01"], "datetime64[ns]"),
    ],
)
def test_labels_keep_their_type(labels, tmp_path):
    y = labels.repeat(20)
    model = GAssistClassifier(class_weight="balanced", random_state=0).fit(X, y)
    save(model, tmp_path / "model")
    for twin in (model, load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        np.testing.assert_array_equal(twin.predict(X), y, strict=True)


def test_labels_that_no_file_can_hold_are_pickled(tmp_path):
    y = [datetime.date(2020, 1, 1)] * 20 + [datetime.date(2021, 1, 1)] * 20
    model = GAssistClassifier(random_state=0).fit(X, y)
    assert pickle.loads(pickle.dumps(model)).predict(X).tolist() == y
    with pytest.raises(ValueError, match="use pickle instead"):
        save(model, tmp_path / "model")
    with pytest.raises(ValueError, match="only text, numbers and booleans"):
        model.to_sql()

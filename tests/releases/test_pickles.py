"""A release's pickles open whole, and predict as they did."""

import dataclasses
import json
import pickle
from pathlib import Path

import pytest

from lcs_fast import load, save
from tests.releases.test_seeded import about
from tests.stored import recipes

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/pickled.json"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def unpickled(release, name):
    return pickle.loads((release / f"{name}.pickle").read_bytes())


@pytest.mark.parametrize("name", recipes.MODELS)
def test_pickled_models_predict_can_be_saved_and_learn_on(release, name, tmp_path):
    model = unpickled(release, name)
    expected = json.loads((release / "pickled.json").read_text())
    save(model, tmp_path / "model")
    for twin in (load(tmp_path / "model"), model):
        assert twin.predict(recipes.inputs(name)[:20]).tolist() == about(expected[name])
        if name == "xcsf":
            assert twin.learn(recipes.X, recipes.VALUES)[-5:].tolist() == about(expected["xcsf resumed"])
        if name == "regressor":
            before = twin.score(recipes.FRAME, recipes.VALUES)
            assert twin.partial_fit(recipes.FRAME, recipes.VALUES).score(recipes.FRAME, recipes.VALUES) > before - 0.1


def test_pickled_parts_of_models_are_whole(release):
    xcsf, gassist = unpickled(release, "xcsf"), unpickled(release, "gassist")
    params, population, curve, gassist_params, rules, history = parts = unpickled(release, "parts")
    assert all(hasattr(part, field.name) for part in parts for field in dataclasses.fields(part))
    assert (params, gassist_params, rules) == (xcsf.params, gassist.params, gassist.decision_list)
    assert population.mean_volume(clipped=True) == xcsf.population.mean_volume(clipped=True)
    assert curve.error.tolist() == xcsf.curve.error.tolist()
    assert history.accuracy.tolist() == gassist.history.accuracy.tolist()


def test_attributes_of_instances(release):
    names = {
        "xcsf": ["n_inputs", "n_outputs", "n_predictor_inputs", "input_range", "seed"],
        "gassist": ["params", "seed"],
        "classifier": ["classes_", "n_strata_", "seed_", "history_", "decision_lists_", "feature_names_in_"],
        "regressor": ["engine_", "seed_", "validation_errors_", "n_features_in_"],
    }
    for name, attributes in names.items():
        model = unpickled(release, name)
        assert [attribute for attribute in attributes if not hasattr(model, attribute)] == []

"""Programs written against a release keep working, give the same results, and open its pickles."""

import dataclasses
import json
import pickle
from pathlib import Path

import numpy as np
import pytest

from lcs_fast import load, save
from tests.releases import record
from tests.stored import recipes

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/interface.json"))
pytestmark = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)


def recorded(release, name):
    return json.loads((release / f"{name}.json").read_text())


def unpickled(release, name):
    return pickle.loads((release / f"{name}.pickle").read_bytes())


def about(expected):
    return expected if np.asarray(expected).dtype.kind == "U" else pytest.approx(expected, rel=1e-9)


def still_callable(old, new):
    """Positional parameters keep their places, all keep their defaults, and new ones are optional."""
    positional = [parameter for parameter in old if parameter[1].startswith("POSITIONAL")]
    added = [parameter for parameter in new if parameter not in old]
    return (
        new[: len(positional)] == positional
        and all(parameter in new for parameter in old)
        and all(default != "required" or kind.startswith("VAR") for _, kind, default in added)
    )


def test_public_names_and_their_parameters(release):
    now = record.interface()
    for name, old in recorded(release, "interface").items():
        assert name in now
        assert still_callable(old, now[name]) if isinstance(old, list) else now[name] == old, name


def test_commands_and_flags(release):
    old, now = recorded(release, "flags"), record.flags()
    assert {flag: now.get(flag) for flag in old} == old
    commands = {flag.split(" ")[0] for flag in old}
    added = {flag: kind for flag, kind in now.items() if flag not in old and flag.split(" ")[0] in commands}
    assert not [flag for flag, kind in added.items() if (kind[0] if isinstance(kind, list) else kind)]


def test_presets(release):
    for old, now in zip(recorded(release, "results")["presets"], record.presets(), strict=False):
        assert old.items() <= now.items()


@pytest.mark.parametrize("name", record.SEEDED)
def test_seeded_results(release, name):
    now = record.SEEDED[name]()
    for what, old in recorded(release, "results").get(name, {}).items():
        assert now[what] == about(old), what


@pytest.mark.parametrize("name", recipes.MODELS)
def test_pickled_models_predict_can_be_saved_and_learn_on(release, name, tmp_path):
    model, expected = unpickled(release, name), recorded(release, "pickled")
    save(model, tmp_path / "model")
    for twin in (load(tmp_path / "model"), model):
        assert twin.predict(recipes.inputs(name)[:20]).tolist() == about(expected[name])
        if f"{name} resumed" in expected:
            assert record.resumed(twin) == about(expected[f"{name} resumed"])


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
        for model in (unpickled(release, name), recipes.MODELS[name]()):
            assert [attribute for attribute in attributes if not hasattr(model, attribute)] == []

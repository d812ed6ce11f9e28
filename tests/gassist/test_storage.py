"""GAssist's stored formats. Those of the releases are opened in tests/stored."""

import pickle
from pathlib import Path

import numpy as np
import pytest

from lcs_fast import GAssist, GAssistParams, load
from lcs_fast._store.archive import read_archive
from tests.stored import recipes

PRESENT = Path(__file__).parents[1] / "stored" / "gassist4" / "gassist.npz"
FORMER_PARAMS = {"condition_price": 0.6, "imitation": 2.0, "recombination_rate": 0.5, "random_start_rate": 0.0}


def test_the_present_format_is_stored():
    """If this fails, save `recipes.MODELS["gassist"]()` in a new folder."""
    with PRESENT.open("rb") as stream:
        stored = read_archive(stream)["state"]
    model = load(PRESENT)
    assert stored["version"] == model.export_state()["version"]
    assert stored.keys() == model.export_state().keys()
    assert (model.predict(recipes.X) == recipes.LABELS).mean() > 0.8


def test_a_model_of_format_3_keeps_its_price():
    state = GAssist(seed=1).export_state() | {"version": 3, "params": FORMER_PARAMS}
    assert GAssist.import_state(state).params == GAssistParams(price_factor=2)


def test_pickled_parameters_keep_their_price():
    former = GAssistParams()
    del vars(former)["price_factor"]
    vars(former).update(FORMER_PARAMS)
    assert vars(pickle.loads(pickle.dumps(former))) == vars(GAssistParams(price_factor=2))


@pytest.mark.parametrize("history", [np.zeros((3, 5)), np.full((3, 4), np.nan), "text"])
def test_a_damaged_history_is_refused(history):
    with pytest.raises(ValueError, match="history"):
        GAssist.import_state(GAssist().export_state() | {"history": history})

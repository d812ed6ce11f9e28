"""Models with operators in files, pickles and commands."""

import copy
import pickle

import numpy as np
import pytest

from benchmarks.suite import wrapped
from lcs_fast import Operators, load, save
from tests.helpers import assert_same_state
from tests.xcsf.test_operators import X, Y, census, count_generations, learned

STEPS = {"mutate": count_generations, "observe": census, "fields": {"generation": 0}, "columns": ["copies", "oldest"]}
STEPS |= {"vote": wrapped.vote, "mix": wrapped.mix}


@pytest.fixture
def stored(tmp_path):
    save(model := learned(**STEPS), tmp_path / "model.npz")
    return model, tmp_path / "model.npz"


def test_it_resumes_bit_for_bit_from_a_file_a_pickle_or_a_copy(stored):
    model, path = stored
    others = [load(path, operators=Operators(**STEPS)), pickle.loads(pickle.dumps(model)), copy.deepcopy(model)]
    for each in (model, *others):
        each.learn(X, Y)
    for other in others:
        assert_same_state(model, other)


def test_without_its_operators_it_can_be_read_and_saved_but_not_run(stored):
    model, path = stored
    save(load(path), path)
    bare = load(path)
    np.testing.assert_equal(bare.population.fields, model.population.fields)
    np.testing.assert_equal(bare.curve.columns, model.curve.columns)
    for run in (lambda: bare.learn(X, Y), lambda: bare.predict(X), bare.start_condensation):
        with pytest.raises(ValueError, match=r"mutate=count_generations.*load\(path, operators="):
            run()
    bare.operators = Operators(**STEPS)
    for each in (model, bare):
        each.learn(X, Y)
    assert_same_state(bare, model)


@pytest.mark.parametrize("change", [{"mutate": wrapped.mutate}, {"vote": None}, {"fields": {"generation": 1}}])
def test_other_operators_are_refused(stored, change):
    with pytest.raises(ValueError, match="was saved with"):
        load(stored[1], operators=Operators(**STEPS | change))


def test_the_commands_show_it_but_do_not_predict(stored, cli, tmp_path):
    code, _, message = cli("show", stored[1], "--plot", tmp_path / "curve.png")
    assert code == 0
    assert "count_generations" in message
    (tmp_path / "new.csv").write_text("a,b\n0.1,0.2\n")
    code, _, message = cli("predict", stored[1], tmp_path / "new.csv")
    assert code == 2
    assert "operators=" in message

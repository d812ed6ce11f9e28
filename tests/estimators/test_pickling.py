"""A pickled estimator holds its arguments as they are, beside the versioned state of a model file."""

import copy
import pickle
import pickletools

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone

from lcs_fast.estimators import GAssistClassifier, XCSFRegressor

X = pd.DataFrame({"x": np.linspace(0, 1, 80), "kind": ["a", "b"] * 40})
Y = (X.x > 0.5).astype(int)
MODELS = [
    XCSFRegressor(n_iterations=200),
    XCSFRegressor(n_iterations=200, max_models=2),
    GAssistClassifier(max_rules=2),
]


class Tagged(XCSFRegressor):
    def __init__(self, tag):
        super().__init__(n_iterations=200, random_state=0)
        self.tag = tag


@pytest.mark.parametrize("model", MODELS, ids=repr)
def test_a_pickle_names_no_inner_module(model):
    pickled = pickle.dumps(clone(model).set_params(random_state=0).fit(X, Y))
    texts = [text for _, text, _ in pickletools.genops(pickled) if isinstance(text, str)]
    assert [text for text in texts if text.startswith("lcs_fast.")] == [type(model).__module__]


@pytest.mark.parametrize("fitted", [False, True])
def test_arguments_and_attributes_that_no_file_could_hold_survive(fitted):
    model = XCSFRegressor(n_iterations=200, random_state=np.random.default_rng(0))
    model.notes = {frozenset("a"): 1j}
    twin = pickle.loads(pickle.dumps(model.fit(X, Y) if fitted else model))
    assert twin.notes == model.notes and twin.__sklearn_is_fitted__() == fitted
    assert twin.fit(X, Y).seed_ == model.fit(X, Y).seed_


def test_a_subclass_with_arguments_of_its_own():
    model = Tagged("mine").fit(X, Y)
    twin = pickle.loads(pickle.dumps(model))
    assert twin.tag == "mine" and (twin.predict(X) == model.predict(X)).all()


def test_a_shallow_copy_shares_the_engine_and_a_deep_one_does_not():
    model = XCSFRegressor(random_state=0).partial_fit(X, Y)
    before = model.predict(X)
    assert copy.copy(model).engine_ is model.engine_
    copy.deepcopy(model).partial_fit(X[:5], 1 - Y[:5])
    assert (model.predict(X) == before).all()


def test_an_unfitted_regressor_of_an_early_release_keeps_its_behaviour():
    arguments = XCSFRegressor(n_iterations=200).get_params() | {"early_stopping": False}
    for added_since in ("max_models", "extrapolate", "drop_outliers"):
        del arguments[added_since]
    model = object.__new__(XCSFRegressor)
    model.__setstate__(arguments)
    assert vars(model) == vars(XCSFRegressor(n_iterations=200, extrapolate=False, drop_outliers=True))

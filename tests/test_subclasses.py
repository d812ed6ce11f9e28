"""A user's subclass of a model is pickled and copied, whatever its constructor takes."""

import pickle

import numpy as np
import pytest

from lcs_fast import XCS, XCSF, GAssist, GAssistParams, Operators, XCSFParams, XCSParams, load, save

X = np.random.default_rng(0).integers(2, size=(60, 3)).astype(float)


class OwnXCSF(XCSF):
    def __init__(self, size):
        super().__init__(XCSFParams(population_size=size), 3, seed=1)
        self.learn(X, X[:, 0])


class OwnXCS(XCS):
    def __init__(self, size):
        super().__init__(XCSParams(population_size=size), 3, seed=1)
        self.learn(X, X[:, 0])


class OwnGAssist(GAssist):
    def __init__(self, size):
        super().__init__(GAssistParams(population_size=size, n_generations=3), seed=1)
        self.fit(X, X[:, 0])


@pytest.mark.parametrize("kind", [OwnXCSF, OwnXCS, OwnGAssist])
def test_it_keeps_its_class_and_its_predictions(kind):
    model = kind(50)
    twin = pickle.loads(pickle.dumps(model))
    assert type(twin) is kind and np.array_equal(twin.predict(X), model.predict(X))


@pytest.mark.parametrize("name", ["origins", "vacated", "shape_code"])
def test_a_field_may_have_a_name_that_the_manual_does_not_reserve(name, tmp_path):
    model = XCSF(XCSFParams(population_size=50), 3, seed=1, operators=Operators(fields={name: 2.0}))
    model.learn(X, X[:, 0])
    save(model, tmp_path / "model.npz")
    assert set(load(tmp_path / "model.npz").population.fields[name]) == {2.0}

"""A built-in representation or predictor is one new file, and one more entry in a table."""

import shutil
from pathlib import Path

import pytest

import lcs_fast
from tests.helpers import python

DIAMOND = """
import math
from lcs_fast._compiler.jit import kernel
from lcs_fast.kernels.matching import keep_below
from lcs_fast.michigan.representations.boxes import Boxes, Shape
from lcs_fast.michigan.representations.interface import candidates, distance, measure

class Diamonds(Boxes):
    measure = match_near = screen_holders = None  # these shortcuts know only the four shapes

    @kernel
    def distance(self, slot, x):
        total = 0.0
        for axis in range(len(x)):
            total += abs(x[axis] - self.centres[slot, axis]) / self.stretches[slot, axis]
        return total

    @kernel
    def holds(self, general, specific):
        farthest_tip = 0.0
        for axis in range(self.centres.shape[1]):
            farthest_tip = max(farthest_tip, self.stretches[specific, axis] / self.stretches[general, axis])
        return distance(self, general, self.centres[specific]) + farthest_tip <= 1.0

    @kernel
    def match(self, index, work, x):
        count = candidates(self, index, work, x)
        measure(self, work, work.members[:count], x)
        return keep_below(work.members, count, work.values, 1.0)

class Diamond(Shape):
    def new(self, rows, n_inputs):
        return Diamonds(*super().new(rows, n_inputs))

    def gauge(self, local):
        return abs(local).sum(axis=-1)

    def log_unit_volume(self, n):
        return n * math.log(2) - math.lgamma(n + 1)
"""
SQUARES = """
from lcs_fast._compiler.jit import kernel
from lcs_fast.michigan.predictors.kind import PredictorKind, least_squares, linear_features

@kernel
def _features(pop, slot, z, features):
    linear_features(pop, slot, z, features)
    for i in range(len(z)):
        features[1 + len(z) + i] = features[1 + i] ** 2

KIND = PredictorKind(lambda n: 1 + 2 * n, _features, least_squares, has_gains=True)
"""
USE = """
import numpy as np
from lcs_fast import XCS, XCSF, XCSFParams, XCSParams, load, save
from lcs_fast.plots import plot_conditions

model = XCSF(XCSFParams(population_size=50, condition="diamond", predictor="squares_rls"), 2, seed=1)
model.learn_function(lambda X: (X**2).sum(axis=1), 1000)
save(model, "model.npz")
assert abs(load("model.npz").predict([[0.5, 0.8]]) - 0.89) < 0.01

weights = np.eye(10)[0].reshape(2, 1, 5)
model.population = {"centres": 2 * [[0.5, 0.5]], "stretches": [[0.2, 0.2], [9, 9]], "weights": weights}
assert model.predict([[0.59, 0.59], [0.61, 0.61]]).tolist() == [0.5, 0]
assert np.allclose(model.population.volumes(), [0.08, 162])
outline = plot_conditions(model, scale=1).collections[0].get_paths()[0].vertices
assert np.allclose(abs(outline - 0.5).sum(axis=1), 0.2)

agent, X = XCS(XCSParams(population_size=200, condition="diamond"), 1, seed=1), np.random.default_rng(0).random(1500)
assert agent.learn(X, X > 0.5)[-200:].mean() > 0.85
"""


@pytest.mark.parametrize("plain", ["1", pytest.param("0", marks=pytest.mark.long)], ids=["plain", "compiled"])
def test_a_new_shape_and_a_new_predictor(tmp_path, plain):
    package = tmp_path / "lcs_fast"
    shutil.copytree(Path(lcs_fast.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    shape = 'from .diamond import Diamond\nSHAPES["diamond"] = REPRESENTATIONS["diamond"] = Diamond(False, False)\n'
    predictor = 'from .squares_rls import KIND\nPREDICTORS["squares_rls"] = KIND\n'
    additions = ("representations", "diamond", DIAMOND, shape), ("predictors", "squares_rls", SQUARES, predictor)
    for folder, name, source, entry in additions:
        (package / "michigan" / folder / f"{name}.py").write_text(source, encoding="utf-8")
        with (package / "michigan" / folder / "__init__.py").open("a", encoding="utf-8") as table:
            table.write(entry)
    ended = python(USE, tmp_path, NUMBA_DISABLE_JIT=plain)
    assert ended.returncode == 0, ended.stderr

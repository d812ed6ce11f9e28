"""A built-in shape or predictor is one new file, and one more name in a list."""

import shutil
from pathlib import Path

import pytest

import lcs_fast
from tests.helpers import python

DIAMOND = """
import math
from lcs_fast._compiler.jit import kernel
from lcs_fast.kernels.geometry import RECTANGLE
from lcs_fast.michigan.conditions.kind import ConditionKind

@kernel
def _distance(pop, slot, x):
    total = 0.0
    for axis in range(len(x)):
        total += abs(x[axis] - pop.centres[slot, axis]) / pop.stretches[slot, axis]
    return total

@kernel
def _holds(pop, general, specific):
    farthest_tip = 0.0
    for axis in range(pop.centres.shape[1]):
        farthest_tip = max(farthest_tip, pop.stretches[specific, axis] / pop.stretches[general, axis])
    return _distance(pop, general, pop.centres[specific]) + farthest_tip <= 1.0

KIND = ConditionKind(
    name="diamond",
    shape=RECTANGLE,
    gauge=lambda local: abs(local).sum(axis=-1),
    log_unit_volume=lambda n: n * math.log(2) - math.lgamma(n + 1),
    uniform_point=lambda random, in_cube: random.dirichlet([1] * (len(in_cube) + 1))[1:] * (2 * in_cube.round() - 1),
    distance=_distance,
    holds=_holds,
)
"""
SQUARES = """
from lcs_fast._compiler.jit import kernel
from lcs_fast.michigan.predictors.kind import PredictorKind, least_squares, linear_features

@kernel
def _features(pop, slot, z, features):
    linear_features(pop, slot, z, features)
    for i in range(len(z)):
        features[1 + len(z) + i] = features[1 + i] ** 2

KIND = PredictorKind("squares_rls", lambda n: 1 + 2 * n, _features, least_squares, has_gains=True)
"""
USE = """
import numpy as np
from lcs_fast import XCSF, XCSFParams, load, save
from lcs_fast.plots import plot_conditions

model = XCSF(XCSFParams(population_size=50, condition="diamond", predictor="squares_rls"), 2, seed=1)
model.learn_function(lambda X: (X**2).sum(axis=1), 1000)
save(model, "model.npz")
assert abs(load("model.npz").predict([[0.5, 0.8]]) - 0.89) < 0.01

weights = np.eye(10)[0].reshape(2, 1, 5)
model.population = {"centres": 2 * [[0.5, 0.5]], "stretches": [[0.2, 0.2], [9, 9]], "weights": weights}
assert model.predict([[0.59, 0.59], [0.61, 0.61]]).tolist() == [0.5, 0]
assert np.allclose(model.population.volumes(clipped=True), [0.08, 1])
outline = plot_conditions(model, scale=1).collections[0].get_paths()[0].vertices
assert np.allclose(abs(outline - 0.5).sum(axis=1), 0.2)
"""


@pytest.mark.parametrize("plain", ["1", pytest.param("0", marks=pytest.mark.long)], ids=["plain", "compiled"])
def test_a_new_shape_and_a_new_predictor(tmp_path, plain):
    package = tmp_path / "lcs_fast"
    shutil.copytree(Path(lcs_fast.__file__).parent, package, ignore=shutil.ignore_patterns("__pycache__"))
    for folder, name, source in (("conditions", "diamond", DIAMOND), ("predictors", "squares_rls", SQUARES)):
        (package / "michigan" / folder / f"{name}.py").write_text(source, encoding="utf-8")
        table = package / "michigan" / folder / "dispatch.py"
        table.write_text(table.read_text("utf-8").replace(")\nKINDS", f', "{name}")\nKINDS'), encoding="utf-8")
    ended = python(USE, tmp_path, NUMBA_DISABLE_JIT=plain)
    assert ended.returncode == 0, ended.stderr

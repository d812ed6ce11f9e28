"""The outer layers know the models only by their public faces, and the learners only from one table."""

import ast
import dataclasses
import inspect
import re
from pathlib import Path

import pytest

import lcs_fast
from lcs_fast import estimators, io, sweeps
from lcs_fast.registry import LEARNERS, kind_of, model_class
from lcs_fast.sweeps import SPREADS, kind_for
from lcs_fast.sweeps.subjects.base import RESERVED
from tests.stored import recipes

ROOT = Path(lcs_fast.__file__).parent
PRIVATE = re.compile(r"_[a-z]\w*")
OF_LIBRARIES = {"_exit", "_numba_type_", "_client"}  # of a jitclass, and of Dask's executor


def private_names(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) not in ("self", "cls", "super()"):
            yield from filter(PRIVATE.fullmatch, [node.attr])
        elif isinstance(node, ast.Call) and ast.unparse(node.func) in ("getattr", "hasattr", "setattr"):
            yield from filter(PRIVATE.fullmatch, [str(getattr(node.args[1], "value", ""))])


def test_the_search_for_private_names_finds_them():
    tree = ast.parse("model._a; hasattr(model, '_b'); self._c; self.model._d; model.e_; model.__dict__")
    assert sorted(private_names(tree)) == ["_a", "_b", "_d"]


@pytest.mark.parametrize("layer", ["cli", "plots", "sweeps", "papers", "report"])
def test_only_public_attributes_of_other_objects_are_used(layer):
    trees = [ast.parse(file.read_text(encoding="utf-8")) for file in (ROOT / layer).rglob("*.py")]
    assert trees and {name for tree in trees for name in private_names(tree)} <= OF_LIBRARIES


@pytest.mark.parametrize("learner", LEARNERS.values(), ids=LEARNERS)
def test_the_table_of_learners_fits_their_classes(learner):
    assert kind_for({"learner": learner.name}).learner is learner
    assert model_class(kind_of(learner.engine())) is learner.engine
    assert not learner.estimator or model_class(kind_of(learner.estimator_class()())) is learner.estimator_class()
    assert {type(preset()) for preset in learner.presets.values()} == {learner.parameters}


@pytest.mark.parametrize(
    "spec", [*recipes.SWEEPS, {"dim": 1, "n_min": 2, "iterations": 3000, "runs": 1}, recipes.XCS_SWEEP]
)
def test_a_row_holds_declared_settings_and_findings(spec):
    row, kind = sweeps.run_sweep(spec).rows[0], kind_for(spec)
    spreads = [name + ending for name in (*kind.spread, "population") for ending in SPREADS]
    assert kind_for(row) is kind and set(row) <= {*kind.settings, *kind.findings, *spreads, *RESERVED}
    assert {*kind.details, *kind.plotted} <= set(kind.findings) and {kind.length, *kind.axes} <= set(kind.settings)


def test_help_explains_every_parameter_of_the_public_classes():
    public = [getattr(package, name) for package in (estimators, io, sweeps) for name in package.__all__]
    classes = [kind for kind in public if dataclasses.is_dataclass(kind) or hasattr(kind, "fit")]
    parameters = [(kind, name) for kind in classes for name in inspect.signature(kind).parameters]
    assert (
        parameters and [(kind, name) for kind, name in parameters if f"\n{name} : " not in inspect.getdoc(kind)] == []
    )

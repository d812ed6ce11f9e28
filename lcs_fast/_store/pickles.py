"""Keeps the names in old pickles resolving, after their classes have moved or gone."""

import importlib.machinery
import pkgutil
import types
from typing import Any, Self

# For each module that has gone: where its classes now are, or None for an inner class that a migration reads.
_FORMER_MODULES: dict[str, dict[str, str | None]] = {
    "lcs_fast.estimators.scaling": {"InputScaler": None},
    "lcs_fast.estimators.regression.inputs": {"Inputs": None, "Reading": None},
    "lcs_fast.estimators.regression.model_list": {"LocalModel": None, "ModelList": None, "Term": None},
    "lcs_fast.estimators.regression.readable": {"ModelPath": "rules.SizePath", "Readable": None},
    "lcs_fast.gassist.data.packing": {"Levels": None},
    "lcs_fast.gassist.ga.encoding": {"Encoding": None},
    "lcs_fast.gassist.ga.gene_lists": {"GeneLists": None},
    "lcs_fast.gassist.rules": {
        "Attribute": "rules.Attribute",
        "Condition": "rules.Condition",
        "DecisionList": "rules.DecisionList",
        "Rule": "rules.Rule",
    },
    "lcs_fast.xcsf.snapshot": {"LearningCurve": "xcsf.ErrorCurve", "Population": "xcsf.Population"},
    "lcs_fast.sweeps.datasets": {"Dataset": "sweeps.Dataset"},
}


class FormerObject:
    """Stands in for an inner class that has gone, so that a migration can read its attributes with `vars`."""

    parts: tuple[Any, ...]  # of a NamedTuple

    def __new__(cls, *parts: Any) -> Self:
        former = super().__new__(cls)
        if parts:
            former.parts = parts
        return former


class FormerModules:
    """Imports the modules that have gone. It is the last finder that Python asks, so it hides no real module."""

    def find_spec(self, name: str, path: Any, target: Any = None) -> importlib.machinery.ModuleSpec | None:
        loader: Any = self  # Deriving from `importlib.abc.Loader` would delay every start.
        return importlib.machinery.ModuleSpec(name, loader) if name in _FORMER_MODULES else None

    def create_module(self, spec: importlib.machinery.ModuleSpec) -> None:
        """Leave it to Python to make an empty module."""

    def exec_module(self, module: types.ModuleType) -> None:
        for name, place in _FORMER_MODULES[module.__name__].items():
            setattr(module, name, pkgutil.resolve_name(f"lcs_fast.{place}") if place else FormerObject)

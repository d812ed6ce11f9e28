"""GAssist in a sweep: runs on one table, cross-validated if asked."""

import functools
import time
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._learners import LEARNERS
from lcs_fast.gassist import GAssist, GAssistParams
from lcs_fast.gassist.data.ilas import stratify
from lcs_fast.gassist.model import ALGORITHM_VERSION, REFINEMENT_VERSION
from lcs_fast.sweeps.cells.kind import CellKind, Settings
from lcs_fast.sweeps.datasets import GENERATED, swept_tables
from lcs_fast.sweeps.materials import BUILT_IN, Materials, try_operators
from lcs_fast.sweeps.runs import Evidence, Result, Stop, identity_of

DEFAULTS: dict[str, Any] = {"data": None, "preset": "paper", "folds": 1, "runs": 10}
_MEASURED = ("train_accuracy", "rules", "generations", "population_rules", "test_accuracy")


@dataclass(frozen=True)
class GAssistTask:
    params: GAssistParams
    materials: Materials
    evidence: Evidence
    folds: int
    fold_seed: int  # the sweep's, so that all cells of a table are compared on the same folds

    @functools.cached_property
    def identity(self) -> str:
        settings = {"params": self.params.changed(), "data": self.materials.subject.content, "folds": self.folds}
        refined = _is_refined(self.params)
        return identity_of(
            gassist=ALGORITHM_VERSION, **settings, **{"refinement": REFINEMENT_VERSION} if refined else {}
        )

    @property
    def recipe(self) -> Result:
        return {"data": self.materials.subject.label} | self.materials.recipe

    def verify(self) -> None:
        self.materials.verify()

    def _held_out(self, index: int) -> Array:
        repetition, fold = divmod(index, self.folds)
        random = np.random.default_rng([self.fold_seed, repetition])
        return (stratify(self.materials.subject.labels, self.folds, random) == fold) & (self.folds > 1)

    def learn(self, seed: int, index: int, stop: Stop = bool) -> GAssist:
        table, training = self.materials.subject, ~self._held_out(index)
        model = GAssist(self.params, seed=seed, operators=self.materials.own_operators)
        y = table.classes[table.labels[training]]
        return model.fit(table.X[training], y, table.nominal, callback=lambda _: stop(), every=None)

    def assess(self, model: GAssist, index: int) -> Result:
        table, test, history = self.materials.subject, self._held_out(index), model.history
        y = table.classes[table.labels]
        right = model.predict(table.X) == y
        result = {"train_accuracy": float(right[~test].mean()), "rules": model.n_rules, "generations": model.generation}
        if model.generation:
            result["population_rules"] = float(history.mean_rules.mean())
        if test.any():
            result["test_accuracy"] = float(right[test].mean())
        rows = test if test.any() else ~test
        return result | {"curve": _curve_of(model)} | self.materials.measure(model, lambda: (table.X[rows], y[rows]))

    def estimate_seconds(self) -> float:
        started = time.perf_counter()
        model = self.learn(0, 0, lambda: time.perf_counter() > started + 0.6)
        seconds = time.perf_counter() - started
        return seconds if seconds < 0.6 else seconds * self.params.n_generations / max(model.generation, 1)

    def warm_up(self) -> None:
        _tiny_run()


def _is_refined(params: GAssistParams) -> bool:
    return params.refinement_edits > 0 or params.grids == "supervised"


def _curve_of(model: GAssist) -> Result:
    history = model.history
    return {"generation": np.arange(1, model.generation + 1), "accuracy": history.accuracy, "rules": history.rules}


def _tiny_run(operators: Any = None) -> None:
    GAssist(GAssistParams.paper(n_generations=1), seed=0, operators=operators).fit([[0], [1]], [0, 1])


def _task(params: GAssistParams, materials: Materials, folds: int, seed: int) -> GAssistTask:
    table = materials.subject
    return GAssistTask(params, materials, materials.evidence(table.label, **table.declared), folds, seed)


class GAssistSetup:
    def __init__(self, settings: Settings, seed: int) -> None:
        chosen = DEFAULTS | dict(settings)
        data, params = chosen["data"], KIND.make_params(settings)
        folds = whole_number("folds", chosen["folds"], 1, len(data.labels))
        training_rows = len(data.labels) if folds == 1 else len(data.labels) * (folds - 1) // folds
        whole_number(f"n_strata for {data.label}", params.n_strata, 1, training_rows)
        materials = Materials.of(data, settings)
        try_operators(materials.operators, _tiny_run)
        if materials.own_operators and materials.own_operators.fitness and params.refinement_edits:
            raise ValueError("refinement has a cost of its own and would undo your fitness: set refinement_edits=0")
        self.task = _task(params, materials, folds, seed)
        self.runs = folds * whole_number("runs", chosen["runs"], 1, 10**6)
        self.overlap = 1 / (folds - 1) if folds > 1 else 0.0  # test rows over training rows (Nadeau and Bengio 2003)
        self.measured = [name for name in KIND.measured if name != "test_accuracy" or folds > 1]
        self.label = KIND.shown(settings)

    def complete(self, means: Result, numbers: list[Result]) -> Result:
        median = float(np.median([run["generations"] for run in numbers]))
        found = {name: means[name] for name in _MEASURED if name in means}
        return found | {"median_generations": median, "solved": means["solved"]}

    def estimate(self) -> None:
        return None


def _numbers(result: Result) -> Result:
    return {name: result[name] for name in _MEASURED if name in result} | {
        "solved": float(result["train_accuracy"] == 1)
    }


def _stored_settings(identity: Result, recipe: Result) -> Result:
    settings = {"data": recipe.get("data", identity["data"]), "folds": identity["folds"]}
    return settings | vars(GAssistParams(**identity["params"])) | {"operators": recipe.get("operators", BUILT_IN)}


def _rebuild(identity: Result, recipe: Result, given: Settings) -> GAssistTask:
    name = recipe.get("data", "")
    if "data" not in given and not GENERATED.fullmatch(name):
        raise ValueError(f"this run learned {f'the table {name}' if name else 'a table'}: give it as data")
    if identity["folds"] > 1 and "sweep_seed" not in recipe:
        raise ValueError("an earlier lcs_fast stored this run without its fold: repeat its sweep, which notes that")
    if _is_refined(GAssistParams(**identity["params"])) and identity.get("refinement") != REFINEMENT_VERSION:
        raise ValueError("another version of GAssist's refinement made this run")
    (table,) = swept_tables(given.get("data", name))
    if table.content != identity["data"]:
        raise ValueError(f"{table.label} is not the table that this run learned")
    materials = Materials.of(table, given)
    return _task(GAssistParams(**identity["params"]), materials, identity["folds"], recipe.get("sweep_seed", 0))


KIND = CellKind(
    learner=LEARNERS["gassist"],
    version=lambda: ALGORITHM_VERSION,
    make_setup=GAssistSetup,
    rebuild=_rebuild,
    stored_settings=_stored_settings,
    numbers=_numbers,
    curve_of=_curve_of,
    defaults=DEFAULTS,
    subject="data",
    own_axes={"data": swept_tables},
    length="n_generations",
    harder_when_larger=("n_strata",),
    measured=(*_MEASURED, "solved"),
    findings=(*_MEASURED, "median_generations", "solved"),
    spread=("train_accuracy", "test_accuracy", "rules", "generations", "solved"),
    limits={"train_accuracy": (0, 1), "test_accuracy": (0, 1)},
    successes=("solved",),
    plotted=("test_accuracy", "train_accuracy"),
    size="rules",
    axes=("n_strata", "population_size"),
)

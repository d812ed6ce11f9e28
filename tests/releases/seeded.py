"""The engines' seeded results, each with the version of the algorithm that gave it.

After raising a version, record its results with: python -m tests.releases.seeded
That never replaces a result whose version has not been raised.
"""

import json
from functools import partial
from pathlib import Path

import numpy as np

from lcs_fast import UCS, XCS, XCSF, GAssist, GAssistParams, UCSParams, XCSFParams, XCSParams, problems
from lcs_fast.gassist.model import ALGORITHM_VERSION as GASSIST_VERSION
from lcs_fast.gassist.model import REFINEMENT_VERSION
from lcs_fast.sweeps import Dataset, run_sweep
from lcs_fast.sweeps.cells.findings import SPREADS
from lcs_fast.ucs import ALGORITHM_VERSION as UCS_VERSION
from lcs_fast.xcs import ALGORITHM_VERSION as XCS_VERSION
from lcs_fast.xcsf import ALGORITHM_VERSION as XCSF_VERSION
from tests.releases.interface import write_lines
from tests.stored import recipes

RECORD = Path(__file__).with_name("seeded.json")
# By the first word of a result's name.
VERSIONS = {
    "xcsf": [XCSF_VERSION],
    "xcs": [XCS_VERSION],
    "ucs": [UCS_VERSION],
    "gassist": [GASSIST_VERSION],
    "refinement": [GASSIST_VERSION, REFINEMENT_VERSION],
}


def _polynomial(X):
    """Only sums and products, which round alike on every machine."""
    return X[:, 0] * X[:, 1] + 0.3 * X[:, -1]


def _xcsf_summary(model):
    pop = model.population
    return {
        "curve": model.curve.error.tolist(),
        "sizes": model.curve.macroclassifiers.tolist(),
        "sums": [float(getattr(pop, name).sum()) for name in ("centres", "stretches", "weights", "fitness", "error")],
        "counts": [int(getattr(pop, name).sum()) for name in ("numerosity", "experience", "time_stamp")],
        "predictions": model.predict(np.tile(recipes.X[:3], 2)[:, : model.n_inputs]).tolist(),
    }


def _xcsf(preset, n_inputs=2, **changes):
    model = XCSF(preset(population_size=300, condensation_start=5000, **changes), n_inputs, seed=7)
    model.learn_function(_polynomial, 6000)
    return _xcsf_summary(model)


def _gassist(preset, nominal, **changes):
    X, y = problems.multiplexer(6) if nominal else (np.where(recipes.X == 0.5, np.nan, recipes.X), recipes.LABELS)
    model = GAssist(preset(n_generations=60, **changes), seed=7).fit(X, y, [nominal] * X.shape[1])
    history = model.history
    return {"rules": str(model), "accuracy": history.accuracy.tolist(), "lengths": history.mean_rules.tolist()}


def _refined(nominal, **changes):
    X, y = problems.led(300) if nominal else (np.where(recipes.X == 0.5, np.nan, recipes.X), recipes.LABELS)
    model = GAssist(GAssistParams.tuned(n_generations=20, **changes), seed=7).fit(X, y, [nominal] * X.shape[1])
    return {"rules": str(model)}


def _xcs(problem, preset=XCSParams.paper, **changes):
    model = XCS.for_problem(problem, preset(population_size=400, **changes), seed=7)
    model.warns = False
    results = model.learn_problem(problem, 2000)
    sums = [float(getattr(model.population, name).sum()) for name in ("numerosity", "experience", "fitness", "error")]
    return {"reward": float(results.rewards.sum()), "size": model.macroclassifiers, "sums": sums}


def _ucs(preset):
    X = np.where(recipes.X == 0.5, np.nan, recipes.X)
    model = UCS(preset(population_size=200, n_iterations=3000), seed=7).fit(X, recipes.LABELS, scores=X[0] > 0.5)
    return {"rules": model.rules_text(3), "curve": model.curve.error.tolist(), "size": model.macroclassifiers}


def _sweep(**settings):
    """The means, since how a sweep sums up their spread is no part of a run."""
    row = run_sweep({"runs": 2} | settings).rows[0]
    return {name: value for name, value in row.items() if isinstance(value, int | float) and not name.endswith(SPREADS)}


def _values(*presets):
    """Stored runs are keyed by the parameters that differ from the defaults, so these are part of an algorithm."""
    return {f"{preset.__name__} {name}": repr(value) for preset in presets for name, value in vars(preset()).items()}


def plane(X):
    return 0.1 * X[:, 0]


SEEDED = {
    "xcsf presets": partial(_values, XCSFParams, XCSFParams.paper, XCSFParams.lean),
    "xcs presets": partial(_values, XCSParams.paper),
    "gassist presets": partial(_values, GAssistParams, GAssistParams.paper, GAssistParams.keel),
    "xcsf paper": lambda: _xcsf(XCSFParams.paper),
    "xcsf lean": lambda: _xcsf(XCSFParams.lean, pruning_iterations=1000),
    "xcsf default": lambda: _xcsf(XCSFParams),
    "xcsf default, 4 inputs": lambda: _xcsf(XCSFParams, 4),
    "xcsf roulette and compaction": lambda: _xcsf(XCSFParams, tournament_fraction=0, compaction=True),
    "xcsf forgetting": lambda: _xcsf(XCSFParams, rls_forgetting=0.99),
    **{
        f"xcsf {condition} {predictor}": lambda c=condition, p=predictor: _xcsf(XCSFParams, 3, condition=c, predictor=p)
        for condition in ("rectangle", "ellipsoid", "rotating_rectangle", "rotating_ellipsoid")
        for predictor in ("constant", "linear_nlms", "linear_rls", "quadratic_rls")
    },
    "gassist paper, nominal": lambda: _gassist(GAssistParams.paper, True),
    "gassist paper, numeric": lambda: _gassist(GAssistParams.paper, False, n_strata=3),
    "gassist default, nominal": lambda: _gassist(GAssistParams, True),
    "gassist default, numeric": lambda: _gassist(GAssistParams, False),
    "refinement nominal": partial(_refined, True),
    "refinement numeric": partial(_refined, False),
    "refinement limited": partial(_refined, True, max_rules=4, max_conditions=8),
    "xcs bits": partial(_xcs, problems.Multiplexer(6)),
    "xcs boxes": partial(_xcs, problems.Multiplexer(6, real=True), condition="rectangle"),
    "xcs maze": lambda: _xcs(problems.Maze.named("woods1"), XCSParams.maze),
    "xcs default bits": partial(_xcs, problems.Multiplexer(6), XCSParams),
    "xcs default maze": lambda: _xcs(problems.Maze.named("woods1"), XCSParams),
    "xcs default boxes": partial(_xcs, problems.Multiplexer(6, real=True), XCSParams, generalise_late=True, replay=1),
    "ucs default": partial(_ucs, UCSParams),
    "ucs paper": partial(_ucs, UCSParams.paper),
    "ucs exstracs": partial(_ucs, UCSParams.exstracs),
    "ucs sweep": lambda: _sweep(learner="ucs", data="mx6", n_iterations=1000, population_size=200, folds=2),
    "xcs sweep": lambda: _sweep(**recipes.XCS_SWEEP),
    "xcsf sweep": lambda: _sweep(**recipes.SWEEPS[0]),
    "gassist sweep with strata": lambda: _sweep(**recipes.SWEEPS[1]),
    "xcsf bisection": lambda: _sweep(dim=1, n_min=5, iterations=10_000),
    "xcsf sweep of a function": lambda: _sweep(
        function="tests.releases.seeded:plane", population_size=80, iterations=3000
    ),
    "gassist sweep": lambda: _sweep(data=Dataset("t", recipes.X, recipes.LABELS), n_generations=10, folds=2),
}


def version_of(name):
    return VERSIONS[name.split()[0]]


if __name__ == "__main__":
    record = json.loads(RECORD.read_text()) if RECORD.exists() else {}
    for name, run in SEEDED.items():
        if name not in record or record[name]["version"] < version_of(name):
            record[name] = {"version": version_of(name), "result": run()}
    write_lines(RECORD, record)

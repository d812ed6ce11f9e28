"""Records what a release promises: its interface, its seeded results and its pickles. Never replace a folder.

At each release, add one with: python -m tests.releases.record tests/releases/COMMIT
"""

import dataclasses
import importlib
import inspect
import json
import pickle
import sys
from pathlib import Path

import numpy as np
import typer

from lcs_fast import XCSF, GAssist, GAssistParams, XCSFParams, problems
from lcs_fast.cli import app
from lcs_fast.sweeps import Dataset, run_sweep
from tests.stored import recipes

PACKAGES = [
    "",
    ".cli",
    ".estimators",
    ".gassist",
    ".io",
    ".kernels",
    ".plots",
    ".problems",
    ".sweeps",
    ".theory",
    ".xcsf",
]


def _parameters(function):
    def default(value):
        return "required" if value is inspect.Parameter.empty else repr(value)

    return [[p.name, p.kind.name, default(p.default)] for p in inspect.signature(function).parameters.values()]


def _describe_class(name, kind):
    own = [base for base in kind.__mro__ if base.__module__.startswith("lcs_fast")]
    if issubclass(kind, BaseException):
        found = {f"{name} is a {base.__name__}": None for base in kind.__mro__}
    else:
        found = {name: _parameters(kind.__init__)[1:]}
    for member in {member for base in own for member in vars(base) if not member.startswith("_")}:
        value = getattr(kind, member)
        found[f"{name}.{member}"] = _parameters(value) if callable(value) else None
    return found


def interface():
    """Each public name, with its parameters if it has any."""
    found = {}
    for package in PACKAGES:
        module = importlib.import_module(f"lcs_fast{package}")
        for name in module.__all__:
            value, name = getattr(module, name), f"lcs_fast{package}.{name}"
            if inspect.isclass(value):
                found |= _describe_class(name, value)
            else:
                found[name] = _parameters(value) if callable(value) else repr(value)
    return found


def flags():
    """Each command's arguments in order, and its flags with their defaults."""
    root, found = typer.main.get_command(app), {}
    for name, command in {"": root, **root.commands}.items():
        arguments = [p for p in command.params if p.param_type_name == "argument"]
        found |= {f"{name} argument {place}": p.required for place, p in enumerate(arguments)}
        for option in (p for p in command.params if p not in arguments):
            for flag in (*option.opts, *option.secondary_opts):
                found[f"{name} {flag}"] = [option.required, option.is_flag, option.multiple, repr(option.default)]
    return found


def presets():
    made = [XCSFParams(), XCSFParams.paper(), XCSFParams.lean()]
    made += [GAssistParams(), GAssistParams.keel(), GAssistParams.paper()]
    return [dataclasses.asdict(params) for params in made]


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


def _sweep(**settings):
    row = run_sweep({"runs": 2} | settings).rows[0]
    return {name: value for name, value in row.items() if isinstance(value, int | float)}


def plane(X):
    return 0.1 * X[:, 0]


SEEDED = {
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
    "bisection": lambda: _sweep(dim=1, n_min=5, iterations=10_000),
    "sweep of a function": lambda: _sweep(function="tests.releases.record:plane", population_size=80, iterations=3000),
    "sweep of a table": lambda: _sweep(data=Dataset("t", recipes.X, recipes.LABELS), n_generations=10, folds=2),
}


def resumed(model):
    """What an XCSF or a regressor gives after learning on."""
    if isinstance(model, XCSF):
        return model.learn(recipes.X, recipes.VALUES)[-5:].tolist()
    return model.partial_fit(recipes.FRAME, recipes.VALUES).predict(recipes.FRAME[:5]).tolist()


def _write(path, content):
    lines = (f"{json.dumps(name)}: {json.dumps(value)}" for name, value in sorted(content.items()))
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    folder.mkdir()
    _write(folder / "interface.json", interface())
    _write(folder / "flags.json", flags())
    _write(folder / "results.json", {name: run() for name, run in SEEDED.items()} | {"presets": presets()})
    models = {name: make() for name, make in recipes.MODELS.items()}
    xcsf, gassist = models["xcsf"], models["gassist"]
    parts = [xcsf.params, xcsf.population, xcsf.curve, gassist.params, gassist.decision_list, gassist.history]
    for name, content in (models | {"parts": parts}).items():
        (folder / f"{name}.pickle").write_bytes(pickle.dumps(content))
    answers = {name: model.predict(recipes.inputs(name)[:20]).tolist() for name, model in models.items()}
    _write(folder / "pickled.json", answers | {f"{n} resumed": resumed(models[n]) for n in ("xcsf", "regressor")})

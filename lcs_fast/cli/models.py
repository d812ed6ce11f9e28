"""fit, predict and cv."""

import dataclasses
import sys
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from lcs_fast import load, save
from lcs_fast._base.checks import known_names, needs_extra, resolve_seed, whole_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.text import write_csv
from lcs_fast._learners import Learner
from lcs_fast.cli.inputs import read_inputs
from lcs_fast.cli.options import Jobs, Json, Model, Settings, parse_settings
from lcs_fast.cli.output import print_json, print_table, progress_bar, tell
from lcs_fast.cli.sources import FileOptions, ProblemOptions, spread_source

Seed = Annotated[int | None, typer.Option(help="[default: a new one, which is printed]")]


def _estimator(learner: Learner, seed: int | None, settings: list[str] | None, **arguments: Any) -> Any:
    """Settings that are not the estimator's own go to its engine."""
    model = learner.estimator_class()(random_state=resolve_seed(seed), **arguments)
    own, chosen = set(model.get_params(deep=False)) - {"params", "random_state"}, parse_settings(settings)
    known_names("setting", chosen, sorted(own | {field.name for field in dataclasses.fields(learner.parameters)}))
    if seed is None:
        tell(f"seed {model.random_state}")
    engine = {name: value for name, value in chosen.items() if name not in own}
    return model.set_params(params=engine or None, **{name: value for name, value in chosen.items() if name in own})


@spread_source
def fit(
    source: ProblemOptions,
    out: Annotated[Path, typer.Option(metavar="MODEL", help="The model file to write.")],
    seed: Seed = None,
    settings: Settings = None,
    jobs: Jobs = None,
) -> None:
    """Learn rules or local models from a table."""
    if out.is_dir() or not out.parent.is_dir() or (out.exists() and out.samefile(source.file)):
        raise ValueError(f"--out must name a file in an existing folder, other than the table: {out}")
    problem = source.problem()
    model = _estimator(problem.learner, seed, settings, n_jobs=resolve_jobs(jobs), verbose=int(sys.stderr.isatty()))
    model.table_source = {"target": problem.y.name, "columns": problem.columns, "missing": source.missing or []}
    try:
        model.fit(problem.X, problem.y)
    except KeyboardInterrupt:
        if model.__sklearn_is_fitted__() and not out.exists():
            save(model.set_params(verbose=0), out)
            tell(f"interrupted; wrote the model so far to {out}")
        raise
    save(model.set_params(verbose=0), out)
    score = model.score(problem.X, problem.y) if len(problem.y) > 1 else 1.0
    learner = problem.learner
    if not learner.has_population:
        print(model.rules_text() + "\n")
    quality = f"{score:.1%} correct" if learner.classifies else f"R² {score:.3f}"
    print(f"{learner.count_parts(model):,} {learner.parts}, {quality} on the {len(problem.y):,} training rows")
    tell(f"wrote {out}; lcs-fast cv estimates how it does on new rows")


@spread_source
def predict(
    model: Model,
    source: FileOptions,
    probabilities: Annotated[bool, typer.Option("--probabilities", help="Add a column for each class.")] = False,
) -> None:
    """Write a model's predictions for a table as CSV. Columns are matched by name."""
    fitted = load(model)
    if probabilities and not hasattr(fitted, "predict_proba"):
        raise ValueError("--probabilities needs a classifier that fit wrote")
    origin = getattr(fitted, "table_source", None) or {}
    X = read_inputs(fitted, source, origin)
    predicted = fitted.predict(X).reshape(len(X), -1)
    header = (
        [origin.get("target", "prediction")]
        if predicted.shape[1] == 1
        else [f"y{i}" for i in range(predicted.shape[1])]
    )
    rows = predicted.tolist()
    if probabilities:
        header += [f"P({label})" for label in fitted.classes_]
        rows = [row + shares for row, shares in zip(rows, fitted.predict_proba(X).tolist(), strict=True)]
    write_csv(sys.stdout, header, rows)


@spread_source
def cv(
    source: ProblemOptions,
    folds: Annotated[int, typer.Option(help="Stratified for classes.")] = 5,
    seed: Seed = None,
    settings: Settings = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Estimate, by cross-validation, how well a model of a table does on new rows."""
    problem = source.problem()
    with needs_extra("full"):
        from sklearn.model_selection import KFold, StratifiedKFold
    classifying, X, y = problem.learner.classifies, problem.X, problem.y
    whole_number("--folds", folds, 2, int(y.value_counts().max()) if classifying else len(y) // 2)
    model = _estimator(problem.learner, seed, settings, n_jobs=resolve_jobs(jobs))
    splitter = (StratifiedKFold if classifying else KFold)(folds, shuffle=True, random_state=model.random_state % 2**32)
    score, size = "accuracy" if classifying else "r2", problem.learner.parts.replace(" ", "_")
    rows: list[dict[str, Any]] = []
    with progress_bar("folds") as update:
        for fold, (train, test) in enumerate(splitter.split(X, y)):
            update(fold, folds)
            model.fit(X.iloc[train], y.iloc[train])
            count = problem.learner.count_parts(model)
            rows.append({"fold": fold + 1, score: float(model.score(X.iloc[test], y.iloc[test])), size: count})
    means = {name: float(np.mean([row[name] for row in rows])) for name in (score, size)}
    if json:
        return print_json({"learner": problem.learner.name, "seed": model.random_state, **means, "folds": rows})
    return print_table([*rows, {"fold": "mean", **means}])

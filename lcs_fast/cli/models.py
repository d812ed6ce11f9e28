"""fit, predict, show and cv."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

from lcs_fast import XCSF, GAssist, GAssistParams, XCSFParams, load, save
from lcs_fast._base.checks import known_names, needs_extra, resolve_seed, whole_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.text import write_csv
from lcs_fast.cli.inputs import read_inputs
from lcs_fast.cli.options import Jobs, Json, Settings, parse_settings
from lcs_fast.cli.output import print_json, print_table, progress_bar, tell
from lcs_fast.cli.sources import FileOptions, ProblemOptions, spread_source

Model = Annotated[Path, typer.Argument(help="A file that fit wrote.")]
Seed = Annotated[int | None, typer.Option(help="[default: a new one, which is printed]")]

_SHOWN_MODELS = 5


def _estimator(learner: str, seed: int | None, settings: list[str] | None, **arguments: Any) -> Any:
    """Settings that are not the estimator's own go to its engine."""
    from lcs_fast import estimators

    classifying = learner == "gassist"
    model = (estimators.GAssistClassifier if classifying else estimators.XCSFRegressor)(
        random_state=resolve_seed(seed), **arguments
    )
    own, chosen = set(model.get_params(deep=False)) - {"params", "random_state"}, parse_settings(settings)
    known_names(
        "setting", chosen, sorted(own | set((GAssistParams if classifying else XCSFParams).__dataclass_fields__))
    )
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
    model._source = {"target": problem.y.name, "columns": problem.columns, "missing": source.missing or []}
    try:
        model.fit(problem.X, problem.y)
    except KeyboardInterrupt:
        if model.__sklearn_is_fitted__() and not out.exists():
            save(model.set_params(verbose=0), out)
            tell(f"interrupted; wrote the model so far to {out}")
        raise
    save(model.set_params(verbose=0), out)
    score = model.score(problem.X, problem.y) if len(problem.y) > 1 else 1.0
    if problem.learner == "gassist":
        print(model.rules_text() + "\n")
        print(f"{model.n_rules_} rules, {score:.1%} correct on the {len(problem.y):,} training rows")
    else:
        print(
            f"{model.engine_.macroclassifiers:,} local models, R² {score:.3f} on the {len(problem.y):,} training rows"
        )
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
    origin = getattr(fitted, "_source", None) or {}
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


def show(
    model: Model,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also draw the model into this PNG, SVG or PDF.")
    ] = None,
    json: Annotated[
        bool, typer.Option("--json", help="Print the decision list, or all local models, as JSON.")
    ] = False,
) -> None:
    """Print a model's rules or its fittest local models."""
    fitted = load(model)
    engine = getattr(fitted, "engine_", fitted)
    if isinstance(engine, XCSF):
        _show_local_models(fitted, engine, json)
    else:
        lists = [fitted.decision_list] if isinstance(fitted, GAssist) else fitted.decision_lists_
        print("\n".join(rules.to_json() for rules in lists) if json else "\n\n".join(map(str, lists)))
    if plot:
        from lcs_fast import plots

        if not isinstance(engine, XCSF):
            ax = plots.plot_rule_coverage(fitted)
        elif engine.n_inputs != 2:
            ax = plots.plot_learning_curve(fitted)
        else:
            drawings: list[Callable[..., Any]] = [plots.plot_learning_curve, plots.plot_conditions, plots.plot_surface]
            ax, *_ = [draw(fitted, ax) for draw, ax in zip(drawings, plots.style.panels(1, 3), strict=True)]
        plots.style.save(ax, plot)
        tell(f"wrote {plot}")


def _show_local_models(fitted: Any, engine: XCSF, as_json: bool) -> None:
    if as_json and fitted is engine:
        raise ValueError("--json needs a model that fit wrote; read an engine's population in Python")
    if as_json:
        return print(fitted.local_models().to_json(orient="records", double_precision=15))
    params = engine.params
    print(f"{engine.macroclassifiers:,} local models ({params.condition}, {params.predictor})")
    if fitted is not engine:
        best = fitted.local_models().head(_SHOWN_MODELS)
        print(f"The {len(best)} fittest:")
        print_table(
            [{"": name} | {f"model {i + 1}": float(v) for i, v in enumerate(column)} for name, column in best.items()]
        )
    return None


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
    classifying, X, y = problem.learner == "gassist", problem.X, problem.y
    whole_number("--folds", folds, 2, int(y.value_counts().max()) if classifying else len(y) // 2)
    model = _estimator(problem.learner, seed, settings, n_jobs=resolve_jobs(jobs))
    splitter = (StratifiedKFold if classifying else KFold)(folds, shuffle=True, random_state=model.random_state % 2**32)
    score, size = ("accuracy", "rules") if classifying else ("r2", "local_models")
    rows: list[dict[str, Any]] = []
    with progress_bar("folds") as update:
        for fold, (train, test) in enumerate(splitter.split(X, y)):
            update(fold, folds)
            model.fit(X.iloc[train], y.iloc[train])
            count = model.n_rules_ if classifying else model.engine_.macroclassifiers
            rows.append({"fold": fold + 1, score: float(model.score(X.iloc[test], y.iloc[test])), size: count})
    means = {name: float(np.mean([row[name] for row in rows])) for name in (score, size)}
    if json:
        return print_json({"learner": problem.learner, "seed": model.random_state, **means, "folds": rows})
    return print_table([*rows, {"fold": "mean", **means}])

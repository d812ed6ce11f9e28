"""cv and score."""

import warnings
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
import typer

from lcs_fast import load
from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._learners import learner_of
from lcs_fast._tables import Problem
from lcs_fast.cli import estimating as flag
from lcs_fast.cli.estimating import make_estimator
from lcs_fast.cli.inputs import read_inputs
from lcs_fast.cli.options import Jobs, Json, Model, Settings
from lcs_fast.cli.output import print_json, print_table, progress_bar, tell
from lcs_fast.cli.sources import FileOptions, ProblemOptions, spread_source

_MOST_SHOWN_CLASSES = 30
_LEAST_PROBABILITY = 1e-15  # as for a class that training never saw


@spread_source
def cv(
    context: typer.Context,
    source: ProblemOptions,
    folds: Annotated[int, typer.Option(help="Stratified for classes. No group of rows is split.")] = 5,
    max_rules: flag.MaxRules = None,
    max_conditions: flag.MaxConditions = None,
    class_weight: flag.ClassWeight = None,
    n_lists: flag.Lists = None,
    max_models: flag.MaxModels = None,
    extrapolate: flag.Extrapolate = None,
    drop_outliers: flag.DropOutliers = None,
    seed: flag.Seed = None,
    settings: Settings = None,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Estimate, by cross-validation, how well a model of a table does on new rows, beside always guessing the same."""
    problem = source.problem()
    classifying, X, y = problem.learner.classifies, problem.X, problem.y
    model = make_estimator(problem, context, n_jobs=resolve_jobs(jobs))
    test_rows = _test_rows(problem, folds, model.random_state)
    size, classes = problem.learner.parts.replace(" ", "_"), sorted(set(y.tolist())) if classifying else []
    rows, baselines, confusion = [], [], np.zeros((len(classes),) * 2, np.int64)
    with progress_bar("folds") as update:
        for fold, test in enumerate(test_rows):
            update(fold, folds)
            train = ~test
            problem.fit(model, train)
            scores, baseline, errors = _assess(
                model, X.iloc[test], y.iloc[test].tolist(), classes, y.iloc[train].tolist()
            )
            first, *others = scores.items()
            rows.append(dict([("fold", fold + 1), first, (size, problem.learner.count_parts(model)), *others]))
            baselines.append(baseline)
            confusion += errors
    means, baseline = _means(rows), _means(baselines)
    if json:
        extras = {"baseline": baseline} | _confusion_json(classes, confusion)
        return print_json(
            {"learner": problem.learner.name, "seed": model.random_state, **means, "folds": rows, **extras}
        )
    print_table([*rows, {"fold": "mean", **means}, {"fold": "baseline", **baseline}])
    return _print_confusion(classes, confusion)


@spread_source
def score(
    model: Model,
    source: FileOptions,
    target: Annotated[str | None, typer.Option(metavar="COLUMN", help="[default: the one that it learned]")] = None,
    json: Json = False,
) -> None:
    """Score a model that fit wrote on a table that has the true values, beside always guessing the same."""
    fitted = load(model)
    if not hasattr(fitted, "columns_"):
        raise ValueError(f"{model} holds an engine; score needs a classifier or a regressor, as fit writes them")
    if not (name := target or (fitted.table_source or {}).get("target")):
        raise ValueError("this model does not know its target's column: name it with --target")
    classifies = learner_of(fitted).classifies  # type: ignore[union-attr]
    X, (truth, *_) = read_inputs(fitted, source, [name], as_text=classifies and isinstance(fitted.classes_[0], str))
    if truth.isna().any():
        raise ValueError(
            f"{truth.isna().sum():,} row(s) have no value for {name!r}, first on line {truth.isna().idxmax()}"
        )
    if classifies:
        known = fitted.classes_.tolist()
        labels = {value: flag.label_for(str(value), known) for value in dict.fromkeys(truth.tolist())}
        y, classes = [labels[value] for value in truth.tolist()], list(dict.fromkeys([*known, *labels.values()]))
        if unknown := classes[len(known) :]:
            if not set(y) & set(known):
                raise ValueError(
                    f"no label in {name!r}, such as {unknown[0]!r}, is one of the model's, such as {known[0]!r}"
                )
            tell(
                f"warning: {len(unknown):,} label(s), such as {unknown[0]!r}, are new to the model and count as errors"
            )
    elif truth.dtype.kind in "fiu":
        y, classes = truth.tolist(), []
    else:
        raise ValueError(f"the target {name!r} must hold numbers")
    scores, baseline, confusion = _assess(fitted, X, y, classes, y)
    if json:
        return print_json({"rows": len(y), **scores, "baseline": baseline, **_confusion_json(classes, confusion)})
    print_table([{"": "model", **scores}, {"": "baseline", **baseline}])
    return _print_confusion(classes, confusion)


def _test_rows(problem: Problem, folds: int, seed: int) -> list[Array]:
    """Return a mask of each fold's rows. Whole groups are dealt out, stratified by the class of their first rows."""
    from sklearn.model_selection import KFold, StratifiedKFold

    from lcs_fast.estimators.encoding import TableEncoder
    from lcs_fast.estimators.groups import row_groups

    encoder = TableEncoder.fit(problem.X)
    groups = row_groups(encoder.transform(problem.X), encoder.nominal, problem.groups)
    numbers, first_rows = np.unique(groups, return_index=True)
    if len(numbers) < len(groups):
        kind = "rows with equal inputs" if problem.groups is None else f"rows with one {problem.groups.name!r}"
        tell(f"holding out {kind} together: {len(groups):,} rows in {len(numbers):,} groups")
    most_folds = (
        len(numbers) if problem.learner.classifies else min(len(numbers), len(groups) // 2)
    )  # R² needs two rows.
    whole_number("--folds", folds, 2, most_folds)
    targets = problem.y.iloc[first_rows]
    stratified = problem.learner.classifies and targets.value_counts().max() >= folds
    splitter = (StratifiedKFold if stratified else KFold)(folds, shuffle=True, random_state=seed % 2**32)
    with warnings.catch_warnings():
        if len(numbers) < len(groups):  # The splitter would count groups, and call them a class's members.
            warnings.filterwarnings("ignore", "The least populated class")
        return [np.isin(groups, test) for _, test in splitter.split(numbers, targets)]


def _assess(model: Any, X: Any, y: list[Any], classes: list[Any], seen: list[Any]) -> tuple[Any, Any, Any]:
    """The model's scores, those of guessing from the targets `seen` alone, and the confusion matrix."""
    from sklearn.metrics import r2_score

    if not classes:
        guesses = (model.predict(X), np.full(len(y), np.mean(seen)))
        return *({"r2": float(r2_score(y, guess)) if len(y) > 1 else None} for guess in guesses), np.zeros((0, 0), int)  # type: ignore[return-value]
    places = {label: place for place, label in enumerate(classes)}
    truth, chances = np.array([places[label] for label in y]), np.zeros((len(y), len(classes)))
    chances[:, [places[label] for label in model.classes_.tolist()]] = model.predict_proba(X)
    usual = np.bincount([places[label] for label in seen], minlength=len(classes)) / len(seen)
    confusion = np.zeros((len(classes),) * 2, np.int64)
    np.add.at(confusion, (truth, chances.argmax(axis=1)), 1)
    return _class_scores(truth, chances), _class_scores(truth, np.broadcast_to(usual, chances.shape)), confusion


def _class_scores(truth: Any, chances: Any) -> dict[str, float | None]:
    """The AUC is the mean over the classes that occur, each against the rest."""
    from sklearn.metrics import roc_auc_score

    present = np.unique(truth)
    return {
        "accuracy": float(np.mean(chances.argmax(axis=1) == truth)),
        "auc": float(np.mean([roc_auc_score(truth == c, chances[:, c]) for c in present]))
        if len(present) > 1
        else None,
        "log_loss": float(-np.log(chances[np.arange(len(truth)), truth].clip(_LEAST_PROBABILITY)).mean()),
    }


def _means(rows: Sequence[dict[str, Any]]) -> dict[str, float | None]:
    columns = {name: [row[name] for row in rows if row[name] is not None] for name in rows[0] if name != "fold"}
    return {name: float(np.mean(values)) if values else None for name, values in columns.items()}


def _confusion_json(classes: list[Any], confusion: Any) -> dict[str, Any]:
    return {"classes": classes, "confusion": confusion.tolist()} if classes else {}


def _print_confusion(classes: list[Any], confusion: Any) -> None:
    if 0 < len(classes) <= _MOST_SHOWN_CLASSES:
        print()
        headings = [f"as {label}" for label in classes]
        print_table(
            [
                {"true class": str(label), **dict(zip(headings, line, strict=True))}
                for label, line in zip(classes, confusion.tolist(), strict=True)
            ]
        )

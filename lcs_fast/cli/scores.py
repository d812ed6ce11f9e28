"""The commands cv and score."""

import warnings
from typing import Annotated, Any

import numpy as np
from typer import Option

from lcs_fast import load
from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.labels import encode_groups
from lcs_fast._base.weights import repeated_measurements
from lcs_fast.cli.estimating import EstimatorOptions, label_for
from lcs_fast.cli.inputs import read_inputs
from lcs_fast.cli.options import Json, ModelFile, feature_of, with_option_groups
from lcs_fast.cli.output import print_json, print_table, progress_bar, rows_of, tell
from lcs_fast.cli.sources import FileOptions, ProblemOptions
from lcs_fast.io import LearningProblem

Scores = dict[str, Any]

_MOST_SHOWN_CLASSES = 30
_LEAST_PROBABILITY = 1e-15  # as for a class that training never saw


@with_option_groups
def cv(
    options: EstimatorOptions,
    source: ProblemOptions,
    folds: Annotated[int, Option(help="The number of folds.")] = 5,
    json: Json = False,
) -> None:
    """Estimate by cross-validation how well a model of a table does on new rows.

    It takes the settings of fit, and reads the table as fit does. For a quantity it shows R². For classes it shows
    accuracy, AUC, log loss and the confusion matrix. Beside them stands a baseline that knows only the mean, or the
    classes' shares.

    With more than two classes, the AUC is the mean of each class against the rest. The confusion matrix is printed for
    up to 30 classes, and --json has it for any number.

    No group of rows is split between folds, and a message says when there are groups. For classes, the folds are
    stratified by the class of each group's first row.
    """
    problem = source.problem()
    learner = problem.learner
    model = options.estimator(problem)
    scorer = _Scorer(sorted(set(problem.y.tolist())) if learner.classifies else [])
    test_rows = _test_rows(problem, folds, model.random_state)
    rows = []
    baselines = []
    with progress_bar("folds") as update:
        for fold, test in enumerate(test_rows):
            update(fold, folds)
            problem.fit(model, ~test)
            scores, baseline = scorer.assess(model, problem.X.iloc[test], problem.y.iloc[test], problem.y.iloc[~test])
            main_score = dict([next(iter(scores.items()))])
            size = {learner.parts.replace(" ", "_"): learner.count_parts(model)}
            rows.append({"fold": fold + 1} | main_score | size | scores)
            baselines.append(baseline)
    if json:
        head = {"learner": learner.name, "seed": model.random_state}
        print_json(head | _means(rows) | {"folds": rows, "baseline": _means(baselines)} | scorer.confusion_fields())
    else:
        print_table([*rows, {"fold": "mean"} | _means(rows), {"fold": "baseline"} | _means(baselines)])
        scorer.print_confusion()


@with_option_groups
def score(
    model: ModelFile,
    source: FileOptions,
    target: Annotated[
        str | None, Option(metavar="COLUMN", help="The column of true values. [default: the one that it learned]")
    ] = None,
    json: Json = False,
) -> None:
    """Score a saved model on a table that has the true values.

    It shows the same scores as cv, beside a baseline that always guesses the same. It reads the columns as predict
    does.
    """
    fitted = load(model)
    origin = feature_of(fitted, "table_source", "score") or {}
    name = target or origin.get("target")
    if not name:
        raise ValueError("this model does not know its target's column: name it with --target")
    known = fitted.classes_.tolist() if hasattr(fitted, "classes_") else []
    X, (y, *_) = read_inputs(fitted, source, [name], as_text=any(isinstance(label, str) for label in known))
    if y.isna().any():
        raise ValueError(f"{y.isna().sum():,} row(s) have no value for {name!r}, first on line {y.isna().idxmax()}")
    classes: list[Any] = []
    if known:
        y, classes = _as_classes(y, known)
    elif y.dtype.kind not in "fiu":
        raise ValueError(f"the target {name!r} must hold numbers")
    scorer = _Scorer(classes)
    scores, baseline = scorer.assess(fitted, X, y, y)
    if json:
        print_json({"rows": len(y)} | scores | {"baseline": baseline} | scorer.confusion_fields())
    else:
        print_table([{"": "model"} | scores, {"": "baseline"} | baseline])
        scorer.print_confusion()


def _as_classes(column: Any, known: list[Any]) -> tuple[list[Any], list[Any]]:
    """Return a column's labels as the model spells them, and the model's classes followed by any new ones."""
    labels = {cell: label_for(str(cell), known) for cell in dict.fromkeys(column.tolist())}
    classes = list(dict.fromkeys([*known, *labels.values()]))
    new = classes[len(known) :]
    if set(known).isdisjoint(labels.values()):
        raise ValueError(
            f"no label in {column.name!r}, such as {new[0]!r}, is one of the model's, such as {known[0]!r}"
        )
    if new:
        tell(f"warning: {len(new):,} label(s), such as {new[0]!r}, are new to the model and count as errors")
    return [labels[cell] for cell in column.tolist()], classes


def _test_rows(problem: LearningProblem, folds: int, seed: int) -> list[Array]:
    """Return a mask of each fold's rows. Whole groups are dealt out, stratified by the class of their first rows."""
    from sklearn.model_selection import KFold, StratifiedKFold

    from lcs_fast.estimators import TableEncoder

    if problem.groups is None:
        encoder = TableEncoder.fit(problem.X)
        groups = repeated_measurements(encoder.transform(problem.X), encoder.nominal)
    else:
        groups = encode_groups(problem.groups, len(problem.X))
    numbers, first_rows = np.unique(groups, return_index=True)
    has_groups = len(numbers) < len(groups)
    if has_groups:
        kind = "rows with equal inputs" if problem.groups is None else f"rows with one {problem.groups.name!r}"
        tell(f"holding out {kind} together: {len(groups):,} rows in {len(numbers):,} groups")
    classifies = problem.learner.classifies
    least_rows = 1 if classifies else 2  # R² needs two rows.
    whole_number("--folds", folds, 2, min(len(numbers), len(groups) // least_rows))
    targets = problem.y.iloc[first_rows]
    splitter = StratifiedKFold if classifies and targets.value_counts().max() >= folds else KFold
    splits = splitter(folds, shuffle=True, random_state=seed % 2**32).split
    with warnings.catch_warnings():
        if has_groups:  # The splitter would count groups, and call them a class's members.
            warnings.filterwarnings("ignore", "The least populated class")
        return [np.isin(groups, test) for _, test in splits(numbers, targets)]


class _Scorer:
    """Scores a classifier, and sums its confusion matrices. Without classes, it scores a regressor."""

    def __init__(self, classes: list[Any]) -> None:
        self._classes = classes
        self._confusion = np.zeros((len(classes), len(classes)), np.int64)

    def assess(self, model: Any, X: Any, y: Any, seen: Any) -> tuple[Scores, Scores]:
        """Return the model's scores, and those of guessing from the targets `seen` alone."""
        if not self._classes:
            return _r2(y, model.predict(X)), _r2(y, np.full(len(y), np.mean(seen)))
        truth = self._places(y)
        chances = np.zeros((len(y), len(self._classes)))
        chances[:, self._places(model.classes_)] = model.predict_proba(X)
        np.add.at(self._confusion, (truth, chances.argmax(axis=1)), 1)
        shares = np.bincount(self._places(seen), minlength=len(self._classes)) / len(seen)
        return _class_scores(truth, chances), _class_scores(truth, np.broadcast_to(shares, chances.shape))

    def _places(self, labels: Any) -> Array:
        places = {label: place for place, label in enumerate(self._classes)}
        return np.array([places[label] for label in labels])

    def confusion_fields(self) -> dict[str, Any]:
        return {"classes": self._classes, "confusion": self._confusion.tolist()} if self._classes else {}

    def print_confusion(self) -> None:
        if 0 < len(self._classes) <= _MOST_SHOWN_CLASSES:
            counts = {f"as {label}": self._confusion[:, place] for place, label in enumerate(self._classes)}
            print()
            print_table(rows_of({"true class": list(map(str, self._classes))} | counts))


def _r2(y: Any, predicted: Array) -> Scores:
    from sklearn.metrics import r2_score

    return {"r2": r2_score(y, predicted) if len(y) > 1 else None}


def _class_scores(truth: Array, chances: Array) -> Scores:
    """Return the accuracy, the log loss, and the mean AUC of the classes that occur, each against the rest."""
    from sklearn.metrics import roc_auc_score

    present = np.unique(truth)
    auc = None
    if len(present) > 1:
        auc = np.mean([roc_auc_score(truth == place, chances[:, place]) for place in present])
    of_truth = chances[np.arange(len(truth)), truth].clip(_LEAST_PROBABILITY)
    return {"accuracy": np.mean(chances.argmax(axis=1) == truth), "auc": auc, "log_loss": -np.log(of_truth).mean()}


def _means(rows: list[Scores]) -> Scores:
    columns = {name: [row[name] for row in rows if row[name] is not None] for name in rows[0] if name != "fold"}
    return {name: np.mean(values) if values else None for name, values in columns.items()}

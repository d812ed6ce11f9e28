"""From a table's file to a learning problem. What is decided on the way goes to a function `tell`."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import one_of
from lcs_fast.io.cells import are_integers, has_format
from lcs_fast.io.columns import IDENTIFIER, ROW_COUNTER, are_numbered_classes, is_nominal_identifier, unusable_reason
from lcs_fast.io.table import Role, Table, TableFile, listed
from lcs_fast.registry import LEARNERS, Learner, default_learner

if TYPE_CHECKING:
    import pandas as pd

Tell = Callable[[str], object]

_LISTED_LINES = 10
_PLUS_OR_LEADING_ZERO = re.compile(r"\s*(\+|-?0[0-9])")


@dataclass(frozen=True)
class LearningProblem:
    """A table's inputs and target, in the dtypes that an estimator takes at their word, and the learner for them."""

    X: "pd.DataFrame"
    y: "pd.Series"
    learner: Learner
    columns: list[str]  # of the file; "" for one that is left out and shares its name
    units: dict[str, str]  # the currency or percent signs of the columns
    groups: "pd.Series | None"  # Equal values mark the rows that are held out together.

    def fit(self, model: Any, rows: Array | slice = slice(None)) -> Any:
        """Fit an estimator to all rows, or to those that a mask selects, and return it."""
        X = self.X.iloc[rows]
        y = self.y.iloc[rows]
        if self.groups is None or self.groups.iloc[rows].nunique() < 2:  # A fold may leave just one group.
            return model.fit(X, y)
        return model.fit(X, y, groups=self.groups.iloc[rows])


def read_columns(file: TableFile, roles: Mapping[int, Role], tell: Tell, drop_totals: bool = False) -> Table:
    """Read as `TableFile.read` does, and tell the notes."""
    table = file.read(roles, drop_totals)
    for note in table.notes:
        tell(f"{file.path}: {note}")
    return table


def read_problem(
    file: TableFile,
    tell: Tell,
    *,
    target: str | None = None,
    learner: str | None = None,
    ignore: Sequence[str] = (),
    keep: Sequence[str] = (),
    drop_unlabelled: bool = False,
    groups: str | None = None,
    classes_as_typed: bool = True,
    names_learner: bool = True,
) -> LearningProblem:
    """Choose the target, the inputs, the rows and the learner. The keywords are the flags of `lcs-fast fit`.

    Without `classes_as_typed`, classes such as 01 and +1 are read as the number 1. A caller that fits nothing
    turns `names_learner` off, and the message then only says what the target is taken for.
    """
    grouping = file.find(groups) if groups else []
    ignored = {*file.find(*ignore), *grouping}
    kept = set(file.find(*keep))
    others = [position for position in range(len(file.names)) if position not in grouping]
    target_position = max(others, default=0) if file.target is None else file.target
    if target:
        target_position = min(file.find(target), key=lambda position: position in ignored)
    candidates = [position for position in others if position != target_position and position not in ignored]

    wanted = [position for position in candidates if position in kept or position not in file.unusable]
    roles = dict.fromkeys(grouping, Role.LABELS) | dict.fromkeys([*wanted, target_position], Role.VALUES)
    table = read_columns(file, roles, tell, drop_totals=True)
    name = file.names[target_position]
    frame = table.frame = _labelled_rows(table.frame, name, drop_unlabelled, tell)
    y = frame[name]
    if not target and file.target is None and y.dtype.kind not in "fiu":
        reason = file.unusable.get(target_position) or unusable_reason(name, y)
        if reason:
            raise ValueError(f"the last column, {name!r}, is {reason}; name the target with --target")
    group_labels = _checked_groups(frame[file.names[grouping[0]]], y) if grouping else None

    inputs = []
    for position in candidates:
        name = file.names[position]
        reason = None if position in kept else _reason_to_leave_out(file, frame, position)
        # A counter that is the only input is the index of a series.
        if reason and (reason != ROW_COUNTER or len(candidates) > 1):
            tell(f"ignoring the column {name!r}, which is {reason}; --keep uses it")
        else:
            inputs.append(name)
    if not inputs:
        raise ValueError(f"there is no column to learn {y.name!r} from; check --separator, --target and --keep")

    chosen = _choose_learner(y, learner)
    if chosen.classifies and classes_as_typed and y.dtype.kind in "fiu":
        y = _as_typed(file, target_position, y, tell)
    use = "taking them as classes" if chosen.classifies else "taking them as a quantity"
    if names_learner:
        use = f"using {chosen.description}"
    title = chosen.title if names_learner else "a regressor"
    y = _as_target(y, chosen, title, use if learner else f"{use} (see --learner)", tell)
    counts = Counter(file.names)
    columns = [name if i in roles or counts[name] == 1 else "" for i, name in enumerate(file.names)]
    return LearningProblem(_as_inputs(frame[inputs]), y, chosen, columns, table.units, group_labels)


def _labelled_rows(frame: "pd.DataFrame", target: str, drop: bool, tell: Tell) -> "pd.DataFrame":
    lines = frame.index[frame[target].isna()]
    if lines.empty:
        return frame
    if len(lines) == len(frame):
        raise ValueError(f"no row has a value for the target {target!r}; name another with --target")
    noun = "lines" if len(lines) > 1 else "line"
    rows = f"{len(lines):,} row(s) with no value for the target {target!r} ({noun} {listed(lines, _LISTED_LINES)})"
    if not drop:
        raise ValueError(f"the table has {rows}; correct them, or pass --drop-unlabelled or --target")
    tell(f"dropped {rows}")
    return frame.drop(lines)


def _checked_groups(groups: "pd.Series", y: "pd.Series") -> "pd.Series":
    if groups.name == y.name:
        raise ValueError(f"the column {y.name!r} cannot be both the target and --groups")
    if groups.hasnans:
        raise ValueError(f"line {groups.isna().idxmax()} has no value for --groups {groups.name!r}; give it one")
    if groups.nunique() < 2:
        raise ValueError(f"--groups needs at least two groups, but {groups.name!r} has one value in every row")
    return groups


def _reason_to_leave_out(file: TableFile, frame: "pd.DataFrame", position: int) -> str | None:
    if position in file.unusable:
        return file.unusable[position]
    column = frame[file.names[position]]
    reason = unusable_reason(column.name, column, unnamed_first=position == 0 and not file.has_header)
    if not reason and column.dtype.kind == "O" and is_nominal_identifier(column):
        return IDENTIFIER
    return reason


def _as_inputs(frame: "pd.DataFrame") -> "pd.DataFrame":
    """Return the columns as categories or floats. Floats keep their width, since a wide table may fill the memory."""
    kinds = {name: dtype.kind for name, dtype in frame.dtypes.items()}
    changes = {name: "category" if kind == "O" else float for name, kind in kinds.items() if kind != "f"}
    return frame.astype(changes) if changes else frame


def _choose_learner(y: "pd.Series", name: str | None) -> Learner:
    if name:
        return LEARNERS[one_of("--learner", name, [known for known in LEARNERS if LEARNERS[known].estimator])]
    return default_learner(classifies=y.dtype.kind not in "fiu" or are_numbered_classes(y.to_numpy()))


def _as_typed(file: TableFile, position: int, y: "pd.Series", tell: Tell) -> "pd.Series":
    """Return the text of numbered classes if someone typed them as 01, +1, (1) or $1, and otherwise their numbers."""
    table = file.typed_columns({position: Role.LABELS})
    labels = table.frame.loc[y.index, y.name]
    if not any(_PLUS_OR_LEADING_ZERO.match(label) or has_format(label) for label in labels.unique()):
        return y
    for note in table.notes:
        tell(f"{file.path}: {note}")
    return labels


def _as_target(y: "pd.Series", learner: Learner, title: str, use: str, tell: Tell) -> "pd.Series":
    """Return the target in the learner's dtype, and tell what it is."""
    distinct = y.nunique()
    if distinct < 2:
        raise ValueError(
            f"the target {y.name!r} is {y.tolist()[0]!r} in every row, so there is nothing to learn; "
            "name another column with --target"
        )
    kind = "labels"
    if y.dtype.kind in "fiu":
        kind = "whole numbers" if are_integers(y) else "numbers"
    tell(f"the target {y.name!r} has {distinct:,} distinct {kind}: {use}")
    if learner.classifies:
        return y.astype("int64" if kind == "whole numbers" else str)
    try:
        return y.astype(float)
    except ValueError:
        raise ValueError(f"{title} needs numbers, and the target {y.name!r} holds labels") from None

"""What a user's operators see of the engine."""

from typing import Any, NamedTuple

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.ga.encoding import Encoding
from lcs_fast.gassist.ga.state import GAssistState


class ListScore(NamedTuple):
    """What a `fitness` operator knows about one list, on the generation's window of the training rows.

    Attributes
    ----------
    accuracy : float
        The share of rows that it gets right, weighted by `class_weight`.
    correct, rows : int
        The rows that it gets right, and all rows of the window.
    alive_rules, length : int
        The rules that decide a row, and all its rules. Both count a default rule.
    theory_length : float
        The description length of its alive rules.
    mdl_weight : float
        The weight of the theory, which is 0 until `mdl_start` and falls when the best fitness stalls.
    generation : int
        From 0; -1 is the initial population.
    mdl : bool
    size_penalty : int
        The parameters of these names.
    correct_by_class, rows_by_class : array of int
        `correct` and `rows` for each class, in the order of the sorted labels. A window may lack a rare class.
        Counting by class takes time, so it happens only for an operator that reads one of these.
    """

    accuracy: float
    correct: int
    rows: int
    alive_rules: int
    length: int
    theory_length: float
    mdl_weight: float
    generation: int
    mdl: bool
    size_penalty: int
    correct_by_class: Any
    rows_by_class: Any


class EditedPool(NamedTuple):
    genes: Array
    label: Array
    fresh: Array
    last_used: Array


class EditedLists(NamedTuple):
    rules: Array
    length: Array
    default: Array


class EditedEncoding(NamedTuple):
    first_word: Array
    first_bit: Array
    n_values: Array
    numeric: Array
    grid_bins: Array


class EditedState(NamedTuple):
    """Just what changing a list needs, under the engine's names: every array lengthens an operator's compilation."""

    pool: EditedPool
    lists: EditedLists
    encoding: EditedEncoding
    free: Array
    progress: Any


def edited_state(encoding: Encoding, state: GAssistState) -> EditedState:
    def part(kind: Any, whole: Any) -> Any:
        return kind(*(getattr(whole, name) for name in kind._fields))

    parts = part(EditedPool, state.pool), part(EditedLists, state.lists), part(EditedEncoding, encoding)
    return EditedState(*parts, state.free, state.progress)


class Offspring(NamedTuple):
    """One new list, which an `edit` operator reads and changes through the functions of `lcs_fast.operators`.

    Attributes
    ----------
    default_class : int
        The class of the rows that no rule matches, or -1 if the default rule is disabled.
    n_classes, n_attributes : int
        Classes are numbered in the order of the sorted labels, and attributes as the columns of `X`.
    most_rules : int
        How many rules it may have, apart from the default: twice the longest parent's, within `max_rules`.
    generation : int
        From 0.
    row, engine
        Private: where the list is kept.
    """

    default_class: int
    n_classes: int
    n_attributes: int
    most_rules: int
    generation: int
    row: int
    engine: EditedState

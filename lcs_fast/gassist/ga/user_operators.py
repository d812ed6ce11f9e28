"""What a user's operators see of the engine, and how the compiled generation calls them."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numba
import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.jit import JIT_DISABLED, kernel
from lcs_fast._compiler.sockets import INTEGER, NOTHING, RANDOM, REAL, Plug, Socket
from lcs_fast.gassist.ga.genotype import Encoding
from lcs_fast.gassist.ga.ilas import Windows
from lcs_fast.gassist.ga.settings import GAssistSettings
from lcs_fast.gassist.ga.state import Chromosomes, GAssistState, Progress

ROLES = ("fitness", "edit")
_NO_OPERATOR = -1
_FITNESS = ROLES.index("fitness")
_EDIT = ROLES.index("edit")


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


class OffspringStore(NamedTuple):
    """Where the offspring are kept, and how their genes are read."""

    lists: Chromosomes
    encoding: Encoding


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
    row, lists, encoding
        Private: where the list is kept.
    """

    default_class: int
    n_classes: int
    n_attributes: int
    most_rules: int
    generation: int
    row: int
    lists: Chromosomes
    encoding: Encoding


class ClassCounts(NamedTuple):
    """Read-only views of the tallies of correct rows, and of each window's rows, by class."""

    correct: Array
    rows: Array


def _with_class_counts(fitness: Callable[[ListScore], float]) -> Callable[..., float]:
    def call(counts: ClassCounts, score: ListScore, place: int, window: int) -> float:
        fields: Any = score[:-2] + (counts.correct[place], counts.rows[window])  # noqa: RUF005
        return fitness(ListScore(*fields))

    return call


def _for_each_offspring(edit: Callable[[Offspring, Array], None]) -> Callable[..., None]:
    def call(store: OffspringStore, size: int, n_classes: int, random: Array) -> None:
        lists, encoding = store
        progress = lists.progress
        n_attributes = len(encoding.n_values)
        for row in range(progress.first_offspring, progress.first_offspring + size):
            default = lists.default[row]
            offspring = Offspring(
                default, n_classes, n_attributes, progress.most_rules, progress.generation, row, lists, encoding
            )
            edit(offspring, random)

    return call


_PLAIN_SCORE = ListScore(0.0, 0, 0, 0, 0, 0.0, 0.0, 0, False, 0, None, None)
_FITNESS_SOCKET = Socket("fitness", (numba.typeof(_PLAIN_SCORE), INTEGER, INTEGER), REAL, _with_class_counts, (REAL,))
_EDIT_SOCKET = Socket("edit", (INTEGER, INTEGER, RANDOM), NOTHING, _for_each_offspring, (RANDOM, NOTHING))
_call_fitness = _FITNESS_SOCKET.call
_call_edit = _EDIT_SOCKET.call


@kernel
def users_fitness(progress: Progress, score: ListScore, place: int) -> float:
    """Return the user's fitness of the list whose tallies are at `place`."""
    progress.running_operator = _FITNESS
    fitness = _call_fitness(progress.fitness_address, score, place, progress.window)
    if not math.isfinite(fitness):
        raise ValueError("it returned NaN or an infinity")
    progress.running_operator = _NO_OPERATOR
    return fitness


@kernel
def users_edit(settings: GAssistSettings, progress: Progress, random: Array) -> None:
    """Apply the user's edit to each offspring."""
    progress.running_operator = _EDIT
    _call_edit(progress.edit_address, settings.population_size, settings.n_classes, random)
    progress.running_operator = _NO_OPERATOR


@functools.lru_cache(maxsize=256)
def reads_classes(fitness: Callable[[ListScore], float]) -> bool:
    """Return whether the operator needs counts by class, which shows in that it does not compile without them."""
    try:
        Plug(_FITNESS_SOCKET, fitness, _class_counts(*np.zeros((2, 1, 1), np.int64)), _PLAIN_SCORE)
    except TypeError:
        return True
    return JIT_DISABLED


def _class_counts(*arrays: Array) -> ClassCounts:
    return ClassCounts(*(np.broadcast_to(array, array.shape) for array in arrays))


def connect_operators(operators: Operators, encoding: Encoding, windows: Windows, state: GAssistState) -> list[Plug]:
    """Make `state` call the operators. The result must be kept for as long as the state is used."""
    connected = []
    if operators.fitness:
        counts = _class_counts(state.tallies.correct, windows.class_rows)
        example = _PLAIN_SCORE
        if reads_classes(operators.fitness):
            example = example._replace(correct_by_class=counts.correct[0], rows_by_class=counts.rows[0])
        connected.append(Plug(_FITNESS_SOCKET, operators.fitness, counts, example))
        state.progress.fitness_address = connected[-1].address
    if operators.edit:
        store = OffspringStore(state.lists, encoding)
        connected.append(Plug(_EDIT_SOCKET, operators.edit, store, Offspring(0, 0, 0, 0, 0, 0, *store)))
        state.progress.edit_address = connected[-1].address
    return connected


def running_operator(operators: Operators, progress: Progress) -> str:
    """Return, for a message, the operator that was called and has not returned, if there is one."""
    if progress.running_operator == _NO_OPERATOR:
        return ""
    role = ROLES[progress.running_operator]
    return f"{role}={getattr(operators, role).__name__}"

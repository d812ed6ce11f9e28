"""Connects a user's operators to the compiled generation."""

import functools
import math
from typing import Any, NamedTuple

import numba
import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.jit import JIT_DISABLED, kernel
from lcs_fast._compiler.sockets import INTEGER, NOTHING, RANDOM, REAL, Plug, Socket
from lcs_fast.gassist.data.ilas import Windows
from lcs_fast.gassist.ga.encoding import Encoding
from lcs_fast.gassist.ga.state import GAssistState
from lcs_fast.gassist.ga.views import EditedState, ListScore, Offspring, edited_state

ROLES = ("fitness", "edit")
NO_OPERATOR, FITNESS, EDIT = range(-1, 2)  # places in ROLES

_SCORE = ListScore(0.0, 0, 0, 0, 0, 0.0, 0.0, 0, False, 0, None, None)
_N_NUMBERS = ListScore._fields.index("correct_by_class")


class ClassCounts(NamedTuple):
    correct: Array  # (scored lists, classes)
    rows: Array  # (windows, classes)


def _overall(fitness: Any) -> Any:
    def call(counts: ClassCounts, score: ListScore, place: int, window: int) -> float:
        return fitness(score)

    return call


def _by_class(fitness: Any) -> Any:
    def call(counts: ClassCounts, score: ListScore, place: int, window: int) -> float:
        fields: Any = score[:_N_NUMBERS] + (counts.correct[place], counts.rows[window])  # noqa: RUF005
        return fitness(ListScore(*fields))

    return call


def _each_offspring(edit: Any) -> Any:
    def call(state: EditedState, first: int, count: int, n_classes: int, random: Array) -> None:
        n_attributes, room, generation = len(state.encoding.n_values), state.progress.room, state.progress.generation
        for row in range(first, first + count):
            edit(Offspring(state.lists.default[row], n_classes, n_attributes, room, generation, row, state), random)

    return call


_OVERALL, _BY_CLASS = (
    Socket("fitness", (numba.typeof(_SCORE), INTEGER, INTEGER), REAL, loop, (REAL,)) for loop in (_overall, _by_class)
)
_EDIT = Socket("edit", (INTEGER, INTEGER, INTEGER, RANDOM), NOTHING, _each_offspring, (RANDOM, NOTHING))
_call_fitness, _call_edit = _OVERALL.call, _EDIT.call


@kernel
def users_fitness(progress: Any, score: ListScore, place: int) -> float:
    """`place` is the list's row in the tallies."""
    progress.running = FITNESS
    fitness = _call_fitness(progress.fitness_plug, score, place, progress.window)
    if not math.isfinite(fitness):
        raise ValueError("it returned NaN or an infinity")
    progress.running = NO_OPERATOR
    return fitness


@kernel
def users_edit(progress: Any, first: int, count: int, n_classes: int, random: Array) -> None:
    progress.running = EDIT
    _call_edit(progress.edit_plug, first, count, n_classes, random)
    progress.running = NO_OPERATOR


@functools.lru_cache(maxsize=256)
def reads_classes(fitness: Any) -> bool:
    """Whether the operator needs counts by class, which shows in that it does not compile without them."""
    try:
        Plug(_OVERALL, fitness, _class_counts(*np.zeros((2, 1, 1), np.int64)), _SCORE)
    except TypeError:
        return True
    return JIT_DISABLED


def _class_counts(correct: Array, rows: Array) -> ClassCounts:
    counts = ClassCounts(correct.view(), rows.view())
    counts.correct.flags.writeable = counts.rows.flags.writeable = False
    return counts


def plug_in(operators: Operators, encoding: Encoding, windows: Windows, state: GAssistState) -> list[Plug]:
    """Make `state` call the operators. The plugs must be kept for as long as it is used."""
    plugs = []
    if operators.fitness:
        counts = _class_counts(state.tallies.correct, windows.class_rows)
        if reads_classes(operators.fitness):
            score = _SCORE._replace(correct_by_class=counts.correct[0], rows_by_class=counts.rows[0])
            plugs.append(Plug(_BY_CLASS, operators.fitness, counts, score))
        else:
            plugs.append(Plug(_OVERALL, operators.fitness, counts, _SCORE))
        state.progress.fitness_plug = plugs[-1].address
    if operators.edit:
        edited = edited_state(encoding, state)
        plugs.append(Plug(_EDIT, operators.edit, edited, Offspring(0, 0, 0, 0, 0, 0, edited)))
        state.progress.edit_plug = plugs[-1].address
    return plugs


def running_operator(operators: Operators, progress: Any) -> str:
    """For a message: the operator that was called and has not returned, if any."""
    if progress.running == NO_OPERATOR:
        return ""
    role = ROLES[progress.running]
    return f"{role}={getattr(operators, role).__name__}"

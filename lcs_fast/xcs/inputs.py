"""Checks and conversions of what XCS is given."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array, matrix, numeric_array, refuse_cells
from lcs_fast._base.operators import Operators
from lcs_fast.michigan.inputs import FARTHEST_INPUT, Spaces
from lcs_fast.michigan.sockets import check_for_michigan
from lcs_fast.xcs.params import TERNARY, XCSParams
from lcs_fast.xcs.state import Rules

_NO_BIT = 'is not 0 or 1 (real inputs need another condition, such as "rectangle")'


@dataclass(frozen=True, eq=False)
class Senses:
    """A model's inputs and actions."""

    spaces: Spaces
    bits: bool
    n_actions: int

    def check_rows(self, X: ArrayLike, learning: bool, name: str = "X") -> Array:
        inputs = matrix(name, X, self.spaces.n_inputs)
        if self.bits:
            refuse_cells(name, inputs, (inputs != 0) & (inputs != 1), _NO_BIT)
        elif learning:
            self.spaces.check_within_range(inputs, name)
        return inputs

    def check_labels(self, y: ArrayLike, rows: int) -> Array:
        labels = matrix("y", y, 1)
        unknown = (labels < 0) | (labels > np.int64(self.n_actions - 1)) | (labels.astype(float) % 1 != 0)
        refuse_cells("y", labels, unknown, f"is not an action from 0 to {self.n_actions - 1}")
        if len(labels) != rows:
            raise ValueError(f"X has {rows} rows but y has {len(labels)}")
        return labels[:, 0]

    def prepare(self, inputs: Array, rows: slice) -> Array:
        unit = self.spaces.prepare(inputs, None, rows)[0]
        return unit if self.bits else unit.clip(-FARTHEST_INPUT, FARTHEST_INPUT)

    def prepare_one(self, x: ArrayLike) -> Array:
        row = np.atleast_1d(numeric_array("x", x))
        if row.shape != (self.spaces.n_inputs,):
            raise ValueError(f"x must be one input of shape ({self.spaces.n_inputs},), not {row.shape}")
        return self.prepare(self.check_rows(row[None], True, "x"), slice(None))[0]


def check_problem(model: Any, problem: Any) -> None:
    """That a model can learn a `Problem` or an environment."""
    if (problem.n_inputs, problem.n_actions) != (model.n_inputs, model.n_actions):
        raise ValueError(
            f"the problem has {problem.n_inputs} inputs and {problem.n_actions} actions, but the model has "
            f"{model.n_inputs} and {model.n_actions}; XCS.for_problem(problem) makes one that fits"
        )
    check_condition(model.params, problem)
    (low, high), (own_low, own_high) = problem.input_range or (0, 1), model.input_range
    if (low < own_low).any() or (high > own_high).any():
        raise ValueError("the problem's inputs reach beyond the model's input_range; use XCS.for_problem(problem)")


def check_callback(callback: Any) -> None:
    if not (callback is None or callable(callback)):
        raise TypeError(f"callback must be a function of the model, not {type(callback).__name__}")


def check_condition(params: XCSParams, problem: Any) -> None:
    if isinstance(params, XCSParams) and params.condition == TERNARY and problem.input_range is not None:
        raise ValueError('the problem has real inputs, so the model needs a condition such as "rectangle"')


def checked_operators(params: XCSParams, operators: Operators | None) -> Operators:
    return check_for_michigan(operators, "XCS", params.subsumption or params.action_set_subsumption, Rules)

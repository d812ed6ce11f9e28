"""The base of the models whose inputs lie in a range, and whose kind of condition is a parameter."""

from typing import Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.templates import Template
from lcs_fast._store.migrations import State
from lcs_fast.michigan.driver import FEW_ROWS, accepted
from lcs_fast.michigan.inputs import MOST_INPUTS, InputSpace, check_range, kernel_array
from lcs_fast.michigan.model import MichiganModel
from lcs_fast.michigan.params import LocalModelParams
from lcs_fast.michigan.representations import REPRESENTATIONS
from lcs_fast.michigan.snapshot import Population
from lcs_fast.michigan.state import REFUSED

Params = TypeVar("Params", bound=LocalModelParams)


class RangedModel(MichiganModel[Params]):
    """The base of XCSF and XCS, whose inputs are bits, or real numbers in a range that maps to the unit cube."""

    _population_class: ClassVar[type[Population]] = Population

    def __init__(
        self,
        params: Params | None,
        n_inputs: int,
        input_range: tuple[ArrayLike, ArrayLike],
        seed: int | None,
        operators: Operators | None,
        **sizes: int,
    ) -> None:
        self._check_params(params)
        n_inputs = whole_number("n_inputs", n_inputs, 1, MOST_INPUTS)
        complete = params.completed(n_inputs) if params else self._params_class.for_inputs(n_inputs)
        representation = REPRESENTATIONS[complete.condition]
        self._space = InputSpace(*check_range(input_range, n_inputs), representation.binary)
        super().__init__(complete, representation, seed, operators, n_inputs=n_inputs, **sizes)

    @property
    def input_range(self) -> tuple[Array, Array]:
        """(low, high), each with one number per input."""
        return self._space.low, self._space.high

    @input_range.setter
    def input_range(self, ends: tuple[ArrayLike, ArrayLike]) -> None:
        self._space = InputSpace(*check_range(ends, self.n_inputs), self._settings.binary)

    @property
    def condensing(self) -> bool:
        """Whether condensation has begun."""
        return bool(self._core.counters["condensing"])

    def to_state(self) -> State:
        return super().to_state() | {"input_range": np.array(self.input_range)}

    @classmethod
    def _arguments_from(cls, state: State) -> dict[str, Any]:
        return super()._arguments_from(state) | {"input_range": state["input_range"]}

    def _predict(self, template: Template, inputs: Array, *tables: Array, n_jobs: int = 1, effort: int = 1) -> None:
        """Call a template as (core, ends, inputs, *tables), which returns REFUSED if an input is bad.

        The tables are for results and further inputs. Each has a row for each of `inputs`, or none.
        """
        ends = self._space.ends
        is_short = len(inputs) <= FEW_ROWS and n_jobs == 1
        if is_short and self._attempt(template, ends, kernel_array(inputs), *tables) != REFUSED:
            return
        self._check_queries(inputs, *tables)

        def predict(rows: slice) -> None:
            accepted(self._core.predict(template, ends, kernel_array(inputs[rows]), *(part[rows] for part in tables)))

        self._in_pieces(predict, len(inputs), n_jobs, effort)

    def _check_queries(self, inputs: Array, *tables: Array) -> None:
        """Raise an error that names a cell for which nothing can be predicted, if there is one."""
        self._space.check(inputs, learning=False)

    def _shaped_for(self, X: ArrayLike, results: Array) -> Any:
        """Return the results for the rows of `X`, without the axis of the rows if `X` is a sample that lacks it."""
        return results[0] if len(results) == 1 and np.asarray(X).ndim <= self._space.sample_axes else results

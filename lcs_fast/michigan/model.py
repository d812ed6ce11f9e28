"""What the Python faces of XCSF and XCS share."""

import copy
import copyreg
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

from lcs_fast._base.checks import NotFittedError
from lcs_fast._base.guards import Turns
from lcs_fast._base.operators import Operators, check_description, describe, require_operators
from lcs_fast.michigan.allocation import Core, Layout
from lcs_fast.michigan.sockets import OPERATOR_NAMES


class MichiganModel:
    warns = True

    _buffers: Any  # a NamedTuple with a `core`, replaced in one assignment so that an interruption leaves it whole
    _layout: Layout
    _turns: Turns

    def _checked_operators(self, operators: Operators | None) -> Operators:
        raise NotImplementedError

    def __getstate__(self) -> dict[str, Any]:
        raise NotImplementedError

    @property
    def _counters(self) -> Any:
        return self._buffers.core.state.counters

    @property
    def iteration(self) -> int:
        """How many samples XCSF has learned from, or how many exploring steps XCS has taken."""
        return int(self._counters["iteration"])

    @property
    def macroclassifiers(self) -> int:
        """How many distinct classifiers there are."""
        return int(self._counters["macroclassifiers"])

    @property
    def condensing(self) -> bool:
        """Whether condensation has begun."""
        return bool(self._counters["condensing"])

    @property
    def operators(self) -> Operators:
        """A loaded model must be given the ones that it was saved with. For others, make a model from `population`."""
        return self._buffers.core.operators

    @operators.setter
    def operators(self, operators: Operators) -> None:
        require_operators(self._layout.operators, self._checked_operators(operators))
        with self._turns.take(writing=True):
            self._buffers = self._buffers._replace(core=self._buffers.core.with_operators(operators or Operators()))

    @property
    def needed_operators(self) -> dict[str, Any]:
        """What a model file records of the operators: each function's name, and the fields and columns."""
        return copy.deepcopy(self._layout.operators)

    def _fitted_core(self) -> Core:
        self._require_operators()
        if self.macroclassifiers == 0:
            raise NotFittedError(f"this {type(self).__name__} has learned nothing yet: call learn() first")
        return self._buffers.core

    def _require_operators(self) -> None:
        if self._layout.operators:
            require_operators(self._layout.operators, self.operators)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Unlike a model file, a pickle or a copy also takes the operators themselves."""
        code = {"code": self.operators} if describe(self.operators) == self._layout.operators != {} else {}
        return copyreg.__newobj__, (type(self),), self.__getstate__() | code  # type: ignore[attr-defined]

    @staticmethod
    def _saved_operators(saved: Mapping[str, Any]) -> tuple[dict[str, Any], Operators]:
        """Their description, and the operators. Until it is given them a model has their fields, to be inspected."""
        needed = check_description(saved["operators"], OPERATOR_NAMES)
        bare = Operators(fields=needed.get("fields", {}), n_weights=needed.get("n_weights", 1))
        return needed, saved.get("code") or bare

    def _become(self, new: Self) -> None:
        new._turns = vars(self).get("_turns", new._turns)  # another thread may be predicting
        with new._turns.take(writing=True):
            vars(self).update(vars(new))


def in_pieces(fill: Callable[[slice], None], rows: int, genes: int, threads: int, effort: int = 1) -> None:
    """Predict in pieces that threads share, and between which Ctrl-C gets through. `genes` sizes the population."""
    step = max(min(max(int(2e7 // genes), 16), 8192) // effort, 1)
    pieces = [slice(start, start + step) for start in range(0, rows, step)]
    if threads == 1 or len(pieces) == 1:
        list(map(fill, pieces))
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(fill, pieces))

"""What a search asks of a batch of runs, such as "worst_error < target_error"."""

import operator
import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import known_names

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_FORM = re.compile(r"\s*(\w+)\s*([<>]=?)\s*(?:([+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d\d?)?)|([^\W\d]\w*))\s*")


@dataclass(frozen=True)
class Criterion:
    """A number that each run gives is averaged over the runs. If it comes per window, every window must pass."""

    name: str
    comparison: str
    bound: float | str  # a number, or the parameter that holds it

    @classmethod
    def parse(
        cls,
        text: Any,
        measured: Collection[str],
        parameters: Collection[str],
        setting: str = "criterion",
        noun: str = "finding",
    ) -> Self:
        """Read the value of a `setting`. `noun` is what messages call the `measured` names."""
        parts = _FORM.fullmatch(str(text))
        if not parts:
            raise ValueError(
                f'{setting} must be a {noun}, one of < <= > >=, and a number, as in "error < 0.02", not {text!r}'
            )
        name, comparison, number, parameter = parts.groups()
        known_names(f"{noun} in the {setting},", [name], measured)
        if parameter:
            known_names(f"parameter in the {setting},", [parameter], parameters)
        return cls(name, comparison, parameter or float(number))

    def __str__(self) -> str:
        return f"{self.name} {self.comparison} {self.bound}"

    def bound_in(self, params: Any) -> float:
        bound = getattr(params, self.bound) if isinstance(self.bound, str) else self.bound
        if bound is None:
            raise ValueError(f"the criterion compares with {self.bound}, which is not set")
        return bound

    def score(self, observed: Sequence[Any]) -> float:
        means = np.mean(observed, axis=0)
        return float(means.max() if "<" in self.comparison else means.min())

    def is_met(self, score: float, bound: float) -> bool:
        return bool(self.holds(score, bound))

    def holds(self, scores: Any, bound: float) -> Any:
        return _COMPARISONS[self.comparison](scores, bound)

    def excess(self, observed: Any, bound: float) -> Array:
        """Return by how much one run misses in each window, as a share of the bound, which a search may vary."""
        return (np.atleast_1d(observed) - bound) / (abs(bound) or 1) * (1 if "<" in self.comparison else -1)

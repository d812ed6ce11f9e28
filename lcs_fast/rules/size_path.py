"""How well lists of growing size do on rows that they have not seen."""

from dataclasses import dataclass
from typing import Annotated

from lcs_fast._base.arrays import Array
from lcs_fast._store.codec import Below, Shape, Within

Figures = Annotated[Array, Shape("lists"), Within("[0, inf)")]


@dataclass(frozen=True, eq=False, kw_only=True)
class SizePath:
    """Lists of growing size, from one fit. Each array has an entry for each list.

    The lists learned from a part of the rows, and were judged on the others. With several folds, the figures are means.

    Attributes
    ----------
    conditions, rules : array of float
        The size of each list.
    accuracy, log_loss : array of float or None
        How lists of labels did on the held-out rows.
    terms, r2 : array of float or None
        For lists of formulas, the number of their terms, and their R² on the held-out rows.
    chosen : int
        The entry from which the final list was made, on all rows.
    """

    conditions: Figures
    rules: Figures
    accuracy: Figures | None = None
    log_loss: Figures | None = None
    terms: Figures | None = None
    r2: Annotated[Array, Shape("lists")] | None = None
    chosen: Annotated[int, Below("lists")]

    def columns(self) -> dict[str, Array]:
        """Return the arrays that it has, by name."""
        return {name: values for name, values in vars(self).items() if name != "chosen" and values is not None}

"""A cell is one combination of a grid's settings. It repeats runs, or searches for the value of one more setting."""

from lcs_fast._base.checks import one_of
from lcs_fast.sweeps.cells.cell import Cell
from lcs_fast.sweeps.cells.searching import SearchCell
from lcs_fast.sweeps.subjects.base import SEARCH_DEFAULTS, CellKind, Settings


def make_cell(kind: CellKind, settings: Settings, seed: int) -> Cell:
    """Raise `ValueError` if the settings are illegal."""
    of_search = [name for name in SEARCH_DEFAULTS if name in settings]
    usual = "bisect" if of_search or kind.searches_unasked(settings) else "repeat"
    mode = one_of("mode", settings.get("mode", usual), ("bisect", "repeat"))
    if mode == "repeat" and of_search:
        hint = "; for the steps until it is met, give it as goal" if of_search[0] == "criterion" else ""
        raise ValueError(f'{of_search[0]} belongs to a search, and the mode is "repeat"{hint}')
    if mode == "bisect":
        return SearchCell(kind, settings, seed)
    return Cell(kind.task_class(kind, settings, seed))

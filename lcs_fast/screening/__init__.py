"""Finds the attributes that matter in a wide table, also those that matter only in pairs or triples."""

from lcs_fast.screening.neighbours import multisurf
from lcs_fast.screening.search import MOST_TRIPLE_ATTRIBUTES, pair_scores, screen, triple_scores
from lcs_fast.screening.significance import Interaction, Screening

__all__ = [
    "MOST_TRIPLE_ATTRIBUTES",
    "Interaction",
    "Screening",
    "multisurf",
    "pair_scores",
    "screen",
    "triple_scores",
    "warm_up",
]


def warm_up() -> None:
    """Compile the scan and MultiSURF."""
    pair_scores([[0, 1], [1, 0]], [0, 1])
    multisurf([[0, 1], [1, 0]], [0, 1])

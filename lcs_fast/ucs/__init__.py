"""UCS, which evolves a population of rules that vote for classes. Start reading at `loop.py`."""

from lcs_fast.ucs.loop import accuracy
from lcs_fast.ucs.model import ALGORITHM_VERSION, UCS
from lcs_fast.ucs.params import UCSParams
from lcs_fast.ucs.snapshot import UCSPopulation

__all__ = ["ALGORITHM_VERSION", "UCS", "UCSParams", "UCSPopulation", "accuracy"]

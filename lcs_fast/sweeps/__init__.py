"""Searches, resumable grids of runs, and the ways to read them."""

from lcs_fast.sweeps.api import SweepEstimate, SweepResult, bisect, estimate_sweep, run_sweep
from lcs_fast.sweeps.datasets import Dataset
from lcs_fast.sweeps.replaying import replay
from lcs_fast.sweeps.runs import GaveUpError
from lcs_fast.sweeps.tables import read_sweep
from lcs_fast.sweeps.timing import measure_cost_model

__all__ = [
    "Dataset",
    "GaveUpError",
    "SweepEstimate",
    "SweepResult",
    "bisect",
    "estimate_sweep",
    "measure_cost_model",
    "read_sweep",
    "replay",
    "run_sweep",
]

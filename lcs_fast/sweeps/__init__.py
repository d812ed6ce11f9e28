"""Bisections and resumable grids of runs."""

from lcs_fast.sweeps.api import SweepEstimate, SweepResult, bisect, estimate_sweep, run_sweep
from lcs_fast.sweeps.runs import GaveUpError

__all__ = ["GaveUpError", "SweepEstimate", "SweepResult", "bisect", "estimate_sweep", "run_sweep"]

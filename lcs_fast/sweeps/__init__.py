"""Searches, resumable grids of runs, and the ways to read them."""

from lcs_fast.sweeps.api import SweepEstimate, SweepResult, bisect, estimate_sweep, run_sweep
from lcs_fast.sweeps.cluster import connect as connect
from lcs_fast.sweeps.datasets import Dataset
from lcs_fast.sweeps.pools import PoolLostError as PoolLostError
from lcs_fast.sweeps.replaying import replay
from lcs_fast.sweeps.runs import GaveUpError
from lcs_fast.sweeps.scheduler import Progress as Progress
from lcs_fast.sweeps.storage.database import FILE_NAME as FILE_NAME
from lcs_fast.sweeps.storage.folder import OutputFolder as OutputFolder
from lcs_fast.sweeps.storage.outputs import FIGURES as FIGURES
from lcs_fast.sweeps.storage.outputs import PARTIAL as PARTIAL
from lcs_fast.sweeps.storage.outputs import PLOT as PLOT
from lcs_fast.sweeps.storage.outputs import REPORT as REPORT
from lcs_fast.sweeps.storage.outputs import RESULTS as RESULTS
from lcs_fast.sweeps.storage.record import Record as Record
from lcs_fast.sweeps.storage.record import StoredCell as StoredCell
from lcs_fast.sweeps.tables import outcome_of as outcome_of
from lcs_fast.sweeps.tables import read_sweep
from lcs_fast.sweeps.threads import DaemonThreads as DaemonThreads
from lcs_fast.sweeps.threads import awaited as awaited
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

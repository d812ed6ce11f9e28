"""Searches, resumable grids of runs, and the ways to read them."""

from lcs_fast.problems import Dataset
from lcs_fast.problems import generated_dataset as generated_dataset
from lcs_fast.registry import generation_seconds as generation_seconds
from lcs_fast.registry import measure_cost_model
from lcs_fast.sweeps.api import SweepEstimate, SweepResult, bisect, estimate_sweep, run_sweep
from lcs_fast.sweeps.api import run_cell as run_cell
from lcs_fast.sweeps.cells.cell import found_column as found_column
from lcs_fast.sweeps.cells.cell import interval_columns as interval_columns
from lcs_fast.sweeps.cells.findings import SPREADS as SPREADS
from lcs_fast.sweeps.cells.findings import independent_runs as independent_runs
from lcs_fast.sweeps.cells.findings import is_proportion as is_proportion
from lcs_fast.sweeps.cells.findings import possible as possible
from lcs_fast.sweeps.cells.findings import proportion_interval as proportion_interval
from lcs_fast.sweeps.cells.findings import standard_error as standard_error
from lcs_fast.sweeps.cluster import connect as connect
from lcs_fast.sweeps.goals import CENSORED as CENSORED
from lcs_fast.sweeps.goals import STEPS_TO_GOAL as STEPS_TO_GOAL
from lcs_fast.sweeps.learners import swept_learners as swept_learners
from lcs_fast.sweeps.pools import PoolLostError as PoolLostError
from lcs_fast.sweeps.replaying import replay
from lcs_fast.sweeps.replaying import replay_run as replay_run
from lcs_fast.sweeps.runs import GaveUpError
from lcs_fast.sweeps.runs import Result as Result
from lcs_fast.sweeps.runs import RunFailedError as RunFailedError
from lcs_fast.sweeps.scheduler import Progress as Progress
from lcs_fast.sweeps.specs import PYTHON_VALUE as PYTHON_VALUE
from lcs_fast.sweeps.specs import read_spec as read_spec
from lcs_fast.sweeps.storage.database import FILE_NAME as FILE_NAME
from lcs_fast.sweeps.storage.folder import OutputFolder as OutputFolder
from lcs_fast.sweeps.storage.outputs import FIGURES as FIGURES
from lcs_fast.sweeps.storage.outputs import PARTIAL as PARTIAL
from lcs_fast.sweeps.storage.outputs import PLOT as PLOT
from lcs_fast.sweeps.storage.outputs import REPORT as REPORT
from lcs_fast.sweeps.storage.outputs import RESULTS as RESULTS
from lcs_fast.sweeps.storage.outputs import TABLES as TABLES
from lcs_fast.sweeps.storage.reading import StoredCell as StoredCell
from lcs_fast.sweeps.storage.reading import StoredRun as StoredRun
from lcs_fast.sweeps.storage.reading import StoredSweep as StoredSweep
from lcs_fast.sweeps.subjects import kind_for as kind_for
from lcs_fast.sweeps.subjects.base import SEARCH_DEFAULTS as SEARCH_DEFAULTS
from lcs_fast.sweeps.subjects.base import CellKind as CellKind
from lcs_fast.sweeps.table_files import read_dataset as read_dataset
from lcs_fast.sweeps.tables import outcome_of as outcome_of
from lcs_fast.sweeps.tables import read_sweep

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

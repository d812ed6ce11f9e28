"""Seconds from starting a process to its first result."""

import os
import subprocess
import sys
import tempfile
import time

PROGRAMS = {
    "import": "import lcs_fast",
    "xcsf": "import lcs_fast; lcs_fast.XCSF().learn([0.5], [1])",
    "xcs": "import lcs_fast; lcs_fast.XCS().learn([1], [1])",
    "gassist": "import lcs_fast; lcs_fast.GAssist(lcs_fast.GAssistParams(n_generations=1)).fit([[0], [1]], [0, 1])",
}
# One short run of what `lcs-fast bisect` repeats.
_ONE_RUN = "run --dim 2 --gradient 0.3 --population-size 2000 --iterations 2000"
COMMANDS = {
    name: f"from lcs_fast.cli import main; main({command.split()})"
    for name, command in {"bisect": _ONE_RUN, "warmup": "warmup"}.items()
}
LARGE_GRID = """
import os, psutil, sys
from lcs_fast.sweeps import run_sweep

def stop(done, total):
    if done:
        print(psutil.Process().memory_info().rss / 1e6, flush=True)
        os._exit(0)

axes = {"n_min": range(1, 1001), "population_size": range(2, 102)}
run_sweep(axes | {"iterations": 1000, "runs": 1}, sys.argv[1], progress=stop)
"""


def seconds(code, **environment):
    started = time.perf_counter()
    subprocess.run([sys.executable, "-c", code], env=os.environ | environment, check=True, capture_output=True)
    return time.perf_counter() - started


def first_run_of_a_large_grid():
    """Seconds until it has ended, and the megabytes in use then."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        megabytes = subprocess.check_output([sys.executable, "-c", LARGE_GRID, folder])
        return time.perf_counter() - started, float(megabytes)


def track_warm_start(program):
    return min(seconds(PROGRAMS[program]) for _ in range(2))


def track_cold_compilation(program):
    with tempfile.TemporaryDirectory() as cache:
        return seconds((PROGRAMS | COMMANDS)[program], NUMBA_CACHE_DIR=cache)


track_warm_start.params, track_cold_compilation.params = [list(PROGRAMS)], [["xcsf", "gassist", *COMMANDS]]
track_warm_start.param_names = track_cold_compilation.param_names = ["program"]
track_warm_start.unit = track_cold_compilation.unit = "seconds"

"""What keeps a sweep from using every core: its time under the GIL, and the start of worker processes."""

import math
import re
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numba
import numpy as np

from lcs_fast.sweeps import run_sweep

ROOT = Path(__file__).parents[2]
RATE = 1000  # of py-spy's samples, per second
TIMED = re.compile(r"wall_seconds|sweeps/threads")  # the stacks of the scheduler, and those of the sweep's threads
ONCE = re.compile(r"importlib|compile \(numba|warm_up")  # importing, and loading compiled code


@numba.njit
def compiled_plane(x):
    return 0.3 * (x[0] + x[1])


def python_series(X):
    """Sum 20 terms of a Fourier series in a Python loop, which holds the GIL throughout."""
    return [sum(math.sin(k * x) * math.cos(k * y) / k**2 for k in range(1, 21)) for x, y in X.tolist()]


def numpy_series(X):
    k = np.arange(1, 41)
    return (np.sin(k * X[:, :1]) * np.cos(k * X[:, 1:]) / k**2).sum(axis=1)


def numpy_plane(X):
    return 0.3 * (X[:, 0] + X[:, 1])


SHORT = {"iterations": 50_000, "runs": 20}
SWEEPS = {
    "XCSF, built-in function": {"gradient": 0.3, "population_size": 1760, "runs": 8},
    "XCSF, built-in function, 50,000 iterations": {"gradient": 0.3, "population_size": 1760} | SHORT,
    "XCSF, `@njit` function": {"function": compiled_plane, "population_size": 1760, "runs": 8},
    "XCSF, `@njit` function, 50,000 iterations": {"function": compiled_plane, "population_size": 1760} | SHORT,
    "XCSF, adaptive search": {"gradient": 0.3, "search": "adaptive"},
    "XCS, MX20, 100,000 episodes": {"problem": "mx20", "population_size": 2000, "episodes": 100_000, "runs": 8},
    "XCS, MX11": {"problem": "mx11", "population_size": 800, "runs": 20},
    "XCS, Maze4": {"problem": "maze4", "population_size": 1600, "runs": 2},
    "GAssist, MX11": {"data": "mx11", "runs": 20},
}
PYTHON_SWEEPS = {
    "a pure-Python function": {"function": python_series},
    "a pure-Python function, 50,000 iterations": {"function": python_series, "iterations": 50_000},
    "a cheap NumPy function": {"function": numpy_plane},
    "a costly NumPy function, 250,000 iterations": {"function": numpy_series, "iterations": 250_000},
}


def wall_seconds(spec, jobs):
    with tempfile.TemporaryDirectory() as folder:
        started = time.perf_counter()
        run_sweep(spec, folder, jobs=jobs)
        return time.perf_counter() - started


def warm_up(spec):
    """Load the compiled code and SciPy with two short runs, on a thread that is not the sweep's own."""
    spec = {name: value for name, value in spec.items() if name != "search"} | {"population_size": 100, "runs": 2}
    length = "n_generations" if "data" in spec else "episodes" if "problem" in spec else "iterations"
    with ThreadPoolExecutor(1) as executor:
        run_sweep(spec | {length: 2000}, executor=executor)


def track_gil_share(name):
    """Return the percentage of a sweep's time, with one job, in which py-spy finds the GIL held."""
    with tempfile.TemporaryDirectory() as folder:
        stacks = Path(folder, "stacks.txt")
        spy = ["py-spy", "record", "--gil", "--nonblocking", f"--rate={RATE}", "--format=raw", f"--output={stacks}"]
        program = [sys.executable, "-m", "benchmarks.suite.sweeps", name]
        printed = subprocess.run([*spy, "--", *program], cwd=ROOT, capture_output=True, text=True).stdout
        lines = stacks.read_text().splitlines()
    held = sum(int(line.split()[-1]) for line in lines if TIMED.search(line) and not ONCE.search(line))
    return 100 * held / RATE / float(re.search(r"seconds: (\S+)", printed)[1])


def one_and_two_jobs(name):
    """Return the seconds that a sweep of a Python function takes with each."""
    spec = {"population_size": 400, "runs": 8} | PYTHON_SWEEPS[name]
    warm_up(spec)
    return wall_seconds(spec, jobs=1), wall_seconds(spec, jobs=2)


def track_two_jobs_over_one(name):
    one, two = one_and_two_jobs(name)
    return one / two


track_gil_share.params = [list(SWEEPS)]
track_gil_share.unit = "percent"
track_two_jobs_over_one.params = [list(PYTHON_SWEEPS)]
track_two_jobs_over_one.unit = "times"
track_gil_share.param_names = track_two_jobs_over_one.param_names = ["sweep"]
track_gil_share.timeout = track_two_jobs_over_one.timeout = 300

if __name__ == "__main__":
    warm_up(SWEEPS[sys.argv[1]])
    print("seconds:", wall_seconds(SWEEPS[sys.argv[1]], jobs=1))

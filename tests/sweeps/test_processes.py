"""The worker processes that a sweep starts by itself for a Python function."""

import importlib
import math
import os
import signal
import subprocess
import sys
import threading
import time
import warnings

import numba
import psutil
import pytest

from lcs_fast.sweeps import PoolLostError, processes, run_sweep
from lcs_fast.sweeps.grid import Grid
from tests.sweeps.watching import stored_runs, wait_for_runs

SPEC = {"population_size": 30, "iterations": 2000, "runs": 3}
# A script without a guard for `__main__`. Its first cell is short, and its second never ends.
SCRIPT = """
import math, sys
from lcs_fast.sweeps import processes, run_sweep

processes.WORTHWHILE_SECONDS = 0
spec = {"population_size": 30, "iterations": [2000, 10**11], "runs": 2}
spec["function"] = lambda X: [sum(map(math.sin, x)) for x in X]
try:
    run_sweep(spec, sys.argv[1], jobs=2)
except KeyboardInterrupt:
    sys.exit(130)
"""
SCALE = 1.0


def by_rows(X):
    return [SCALE * sum(map(math.sin, x)) for x in X]


def process_id(model):
    return os.getpid()


def workers_of(parent):
    return [child for child in parent.children() if "LokyProcess" in " ".join(child.cmdline())]


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.fixture
def eager(monkeypatch):
    """Even a short sweep starts workers."""
    monkeypatch.setattr(processes, "WORTHWHILE_SECONDS", 1e-9)


def test_workers_give_the_rows_and_the_failures_of_one_job(eager):
    class OddError(Exception):
        def __init__(self, what, height):  # so it cannot be unpickled
            super().__init__(f"{what} at {height}")

    def closure(X, height):
        if height > 1 and len(X) > 4000:
            raise OddError("too steep", height)
        return [height * math.sin(sum(x)) for x in X]

    spec = SPEC | {"function": closure, "height": [1, 2], "measures": {"process": lambda model: os.getpid()}}
    here, there = (run_sweep(spec, jobs=jobs).rows for jobs in (1, 2))
    assert here[0]["process"] == os.getpid() != there[0]["process"]
    assert {name for name in here[0] if here[0][name] != there[0][name]} <= {
        f"process{ending}" for ending in ("", "_sd", "_low", "_high")
    }
    assert here[1] == there[1] and "OddError: too steep at 2" in there[1]["failure"]
    assert not workers_of(psutil.Process())


def test_a_function_that_cannot_travel_runs_on_threads(eager, monkeypatch, caplog):
    lock = threading.Lock()

    def locked(X):
        with lock:
            return by_rows(X)

    monkeypatch.setattr(sys.modules[__name__], "SCALE", 2.0)  # a worker would import it as 1
    for function, reason in ((locked, "cannot pickle"), (by_rows, "SCALE")):
        spec = SPEC | {"function": function}
        caplog.clear()
        rows = run_sweep(spec, jobs=2).rows
        (message,) = (text for text in caplog.messages if "runs on threads" in text)
        assert reason in message and rows[0]["error"] > 0


def test_a_worker_that_dies_ends_the_sweep_with_its_cause(eager):
    parent = os.getpid()
    spec = SPEC | {"function": lambda X: by_rows(X) if os.getpid() == parent else os._exit(3)}
    with pytest.raises(PoolLostError, match=r"a worker process died while running .*lambda"):
        run_sweep(spec, jobs=2)
    assert not workers_of(psutil.Process())


def test_a_short_sweep_stays_in_its_process():
    (row,) = run_sweep(SPEC | {"function": by_rows, "measures": process_id}, jobs=2).rows
    assert row["process_id"] == os.getpid()


@pytest.mark.parametrize("function", ["radial_sine", numba.njit(lambda x: x[0])], ids=["built in", "compiled"])
def test_only_the_users_python_needs_workers(function):
    assert Grid(SPEC | {"function": function}).cell(0).task.python_seconds == 0


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")
@pytest.mark.parametrize("ending", ["Ctrl-C at once", "Ctrl-C", "kill"])
def test_no_worker_outlives_the_sweep(tmp_path, ending):
    (tmp_path / "script.py").write_text(SCRIPT)
    command = [sys.executable, tmp_path / "script.py", tmp_path / "out"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, start_new_session=True) as script:
        try:
            while len(workers := workers_of(psutil.Process(script.pid))) < 2:
                assert script.poll() is None
                time.sleep(0.01)
            finished = 0 if ending == "Ctrl-C at once" else 2
            wait_for_runs(script, tmp_path / "out", finished)
            if ending == "kill":
                script.kill()
            else:
                os.killpg(script.pid, signal.SIGINT)  # as a terminal does
            errors = script.communicate(timeout=60)[1]  # it returns when all processes have closed the pipe
        finally:
            script.kill()
    assert "Traceback" not in errors and script.returncode == (-signal.SIGKILL if ending == "kill" else 130)
    assert not any(map(is_alive, psutil.wait_procs(workers, timeout=0.5)[1]))
    assert stored_runs(tmp_path / "out") >= finished


def test_a_sweep_during_an_import_stays_on_threads(eager, tmp_path, monkeypatch):
    (tmp_path / "study_on_import.py").write_text(
        "import math, os\n"
        "from lcs_fast.sweeps import run_sweep\n"
        "def wave(X): return [sum(map(math.sin, x)) for x in X]\n"
        f"spec = {SPEC} | {{'function': wave, 'measures': {{'process': lambda model: os.getpid()}}}}\n"
        "rows = run_sweep(spec, jobs=2).rows\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    assert importlib.import_module("study_on_import").rows[0]["process"] == os.getpid()


def test_workers_have_the_filters_of_warnings(eager):
    def complaining(X):
        if len(X) > 4000:
            warnings.warn("too many rows", RuntimeWarning, stacklevel=1)
        return [sum(map(math.sin, x)) for x in X]

    with warnings.catch_warnings(action="error", category=RuntimeWarning):
        rows = [run_sweep(SPEC | {"function": complaining}, jobs=jobs).rows[0] for jobs in (1, 2)]
    assert all("too many rows" in row["failure"] for row in rows)

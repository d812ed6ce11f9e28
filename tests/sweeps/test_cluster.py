"""Real Dask clusters on 127.0.0.1, started with the manual's commands."""

import contextlib
import importlib
import json
import os
import pickle
import re
import shutil
import signal
import socket
import subprocess
import sys
import urllib.request
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import cloudpickle
import numpy as np
import psutil
import pytest
from distributed import Client

import lcs_fast
from lcs_fast.sweeps import Dataset, cluster, estimate_sweep, run_sweep, workers
from lcs_fast.sweeps.grid import Grid
from lcs_fast.sweeps.runs import RefusedError, Run
from tests.sweeps.watching import assert_same_tables, wait_for_runs

MANUAL = (Path(__file__).parents[2] / "docs" / "guide" / "sweeps.md").read_text(encoding="utf-8").splitlines()
SPEC = {"dim": [1, 2], "n_min": 8, "iterations": 20_000, "runs": 4}
FLAGS = ["--dim", "1,2", "--n-min", "8", "--iterations", "20000", "--runs", "4"]
ONE_RUN = {"population_size": 30, "iterations": 1000, "runs": 1}
pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return str(server.getsockname()[1])


class Cluster(contextlib.ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.port, self.dashboard = folder, free_port(), free_port()
        self.address = f"tcp://127.0.0.1:{self.port}"
        self.scheduler = self.start("dask scheduler")

    def start(self, program, *flags, **environment):
        command = next(line for line in MANUAL if line.startswith(program))
        words = command.replace("8786", self.port).replace("8787", self.dashboard).split()
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        process = subprocess.Popen(
            [sys.executable, "-m", *words, *flags], cwd=self.folder, env=os.environ | environment, **quiet
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def add_worker(self, *flags, **environment):
        return self.start("dask worker", "--nthreads", "1", "--no-nanny", *flags, **environment)

    def connect(self):
        client = Client(self.address, timeout=60, set_as_default=False)
        self.callback(cluster.in_background, client.close, 1.0)
        return client


@pytest.fixture(scope="module")
def working(tmp_path_factory):
    with Cluster(tmp_path_factory.mktemp("cluster")) as started:
        started.workers = [started.add_worker(PYTHONDONTWRITEBYTECODE="1") for _ in range(2)]
        started.client = started.connect()
        started.client.wait_for_workers(2, timeout=120)
        started.executor = started.client.get_executor(pure=False)
        yield started


@pytest.fixture(scope="module")
def undisturbed():
    return run_sweep(SPEC)


def test_the_manuals_cluster_and_its_dashboard_listen_on_loopback_only(working):
    processes = [psutil.Process(process.pid) for process in (working.scheduler, *working.workers)]
    listening = [c.laddr for process in processes for c in process.net_connections() if c.status == "LISTEN"]
    assert {address.ip for address in listening} == {"127.0.0.1"}
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(f"http://127.0.0.1:{working.dashboard}/status", timeout=60) as page:
        assert b"bokeh" in page.read()


def test_a_table_is_sent_once(working):
    X = np.random.default_rng(0).random((100_000, 2))
    spec = {"data": Dataset("t", X, X[:, 0] > 0.5), "n_generations": 1, "population_size": 4, "runs": 20}

    def sent():
        return working.client.scheduler_comm.byte_count

    before, result = sent(), run_sweep(spec, executor=working.executor)
    assert result.computed_runs == 20 and X.nbytes < sent() - before < 2 * X.nbytes
    received = working.client.run(lambda dask_worker: sum(t["total"] for t in dask_worker.transfer_incoming_log))
    assert max(received.values()) < 2 * X.nbytes


def test_a_worker_refuses_a_function_that_it_lacks_or_knows_otherwise(working, tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def outcome(text, *folders):
        for folder in folders:
            (folder / "terrain.py").write_text("import numpy as np\n" + text)
        sys.modules.pop("terrain", None)
        result = run_sweep(ONE_RUN | {"function": "terrain:f", "runs": 6}, tmp_path, executor=working.executor)
        return result.computed_runs, result.rows[0].get("failure", "")

    text = "K = 1\ndef f(X): return K * np.sin(X[:, 0]) + np.random.normal(0, 0.001, len(X))"
    count, failure = outcome(text, tmp_path)
    assert count == 0 and "lacks the module 'terrain'" in failure
    assert outcome(text, working.folder) == (6, "")
    working.client.run(exec, "import terrain")
    for old, new, told in (("sin", "exp", "its code"), ("K = 1", "K = 2", "terrain.K")):
        count, failure = outcome(text.replace(old, new), tmp_path, working.folder)
        assert count == 0 and f"a worker refused the run: its terrain:f differs from the client's in {told}" in failure
    terrain = sys.modules["terrain"]
    indirect = run_sweep(
        ONE_RUN | {"function": lambda X: terrain.K * np.random.default_rng().random(len(X))}, executor=working.executor
    )
    assert "differs from the client's in terrain.K" in indirect.rows[0]["failure"]


def test_a_function_from_a_notebook_travels_whole(working):
    scope = {"__name__": "__main__", "np": np}
    exec(
        "import dataclasses, numba\n@dataclasses.dataclass\nclass F:\n k: float\n"
        " def __call__(self, X): return np.sin(self.k * X[:, 0])\ng = numba.njit(lambda x: x[0] * x[1])",
        scope,
    )
    spec = ONE_RUN | {"function": [scope["F"](3.0), scope["g"], lambda X: X[:, 1]]}
    result = run_sweep(spec, executor=working.executor)
    assert not result.failures and result.rows == run_sweep(spec).rows


def test_with_every_feature_in_play_a_cluster_changes_no_table(working, laboratory, tmp_path):
    shutil.copy(laboratory / "lab.py", working.folder)
    working.client.run(importlib.invalidate_caches)
    assert not run_sweep(laboratory / "spec.toml", tmp_path, executor=working.executor).failures
    assert_same_tables(tmp_path, laboratory / "out")


def test_a_workers_other_copy_of_an_operator_is_not_the_one_that_runs(working, laboratory, tmp_path, monkeypatch):
    text = (laboratory / "lab.py").read_text()
    (tmp_path / "idea.py").write_text(text)
    (working.folder / "idea.py").write_text(text.replace("    operators.mutate(population, slot, random)\n", "", 1))
    monkeypatch.syspath_prepend(tmp_path)
    working.client.run(importlib.invalidate_caches)
    spec = ONE_RUN | {"n_min": 5, "iterations": 5000, "operators": "idea:twice"}
    result = run_sweep(spec, executor=working.executor)
    assert not result.failures and result.rows == run_sweep(spec).rows


def test_the_results_are_the_same_though_a_worker_is_lost(working, undisturbed, tmp_path, cli):
    def kill_one(done, total):
        if done >= 10:
            working.workers[0].kill()

    assert run_sweep(SPEC, executor=working.executor, progress=kill_one).rows == undisturbed.rows
    assert working.workers.pop(0).wait(10)
    assert cli("sweep", *FLAGS, "--out", tmp_path, "--scheduler", working.address)[0] == 0
    stored = run_sweep(SPEC, tmp_path)
    assert (stored.computed_runs, stored.rows) == (0, undisturbed.rows)


def test_no_workers_other_versions_and_a_frozen_scheduler(tmp_path, monkeypatch):
    with Cluster(tmp_path) as started:
        client = started.connect()

        def sweep(**options):
            return run_sweep(ONE_RUN | {"n_min": 5}, executor=client.get_executor(**options))

        with monkeypatch.context() as patched, pytest.raises(ConnectionError, match="has had no workers"):
            patched.setattr(cluster, "NO_WORKERS_SECONDS", 1)
            sweep()
        for name in ("edited", "older"):
            copy = tmp_path / name / "lcs_fast"
            shutil.copytree(Path(lcs_fast.__file__).parent, copy, ignore=shutil.ignore_patterns("__pycache__"))
        with open(tmp_path / "edited/lcs_fast/xcsf/buffers.py", "a") as file:
            file.write("ALGORITHM_VERSION += 1\n")
        (tmp_path / "older/lcs_fast/sweeps/__init__.py").write_text("")
        (tmp_path / "older/lcs_fast/sweeps/workers.py").unlink()
        for name in ("edited", "older"):
            started.add_worker("--name", name, PYTHONPATH=str(tmp_path / name))
        client.wait_for_workers(2, timeout=120)
        assert "and the client lcs_fast" in sweep(workers=["edited"]).rows[0]["failure"]
        assert "no lcs_fast, or an older one" in sweep(workers=["older"]).rows[0]["failure"]

        started.scheduler.send_signal(signal.SIGSTOP)
        monkeypatch.setattr(cluster, "SILENCE_SECONDS", 1)
        with pytest.raises(ConnectionError, match="lost the Dask scheduler"):
            sweep()


def test_a_killed_scheduler_ends_in_one_message_and_the_store_is_intact(tmp_path):
    spec = {"n_min": 5, "population_size": 50, "runs": 3, "iterations": [1000, 10**11]}
    (tmp_path / "spec.toml").write_text("\n".join(f"{name} = {json.dumps(value)}" for name, value in spec.items()))
    with Cluster(tmp_path) as started:
        started.add_worker("--nthreads", "6")  # Dask may start the endless runs first
        started.connect().wait_for_workers(1, timeout=120)
        command = [sys.executable, "-m", "lcs_fast", "sweep", "spec.toml", "--out", ".", "--scheduler", started.address]
        process = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        started.callback(process.kill)
        wait_for_runs(process, tmp_path, 3)
        started.scheduler.kill()
        message = re.sub(r"(?m)^runs: .*\n", "", process.communicate(timeout=120)[0])  # without the progress
    assert len(message.splitlines()) == 1, message
    assert process.returncode == 1 and message.startswith(f"error: lost the Dask scheduler at {started.address}")
    assert estimate_sweep(spec | {"iterations": 1000}, tmp_path).stored_runs == 3


def test_a_process_pool_checks_the_function_too(monkeypatch):
    spec = ONE_RUN | {"function": lambda X: X[:, 0] * float(os.environ.get("SLOPE", "1"))}
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        assert run_sweep(spec, executor=pool).rows == run_sweep(spec).rows
        monkeypatch.setenv("SLOPE", "2")
        assert "a worker refused the run" in run_sweep(spec, executor=pool).rows[0]["failure"]


def test_a_worker_derives_the_runs_identity_itself(monkeypatch):
    run = Run(Grid(ONE_RUN | {"n_min": 5}).cell(0).task, 0)
    order, parcel = workers.pack_order(run), cloudpickle.dumps(run.task.components)
    assert pickle.loads(order, buffers=[parcel])["errors"]
    monkeypatch.setattr("lcs_fast.registry.xcsf.XCSFLearner.version", -1)
    with pytest.raises(RefusedError, match="another version of the algorithm"):
        pickle.loads(order, buffers=[parcel])

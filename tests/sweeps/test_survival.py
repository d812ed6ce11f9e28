"""Real processes, killed, interrupted and starved."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from lcs_fast.sweeps import estimate_sweep, run_sweep

SPEC = {"dim": [1, 2], "n_min": [8, 12], "iterations": 20_000, "runs": 4}
COMMAND = [
    sys.executable,
    "-m",
    "lcs_fast",
    "sweep",
    "--dim",
    "1,2",
    "--n-min",
    "8,12",
    "--iterations",
    "20000",
    "--runs",
    "4",
]
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def undisturbed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("undisturbed")
    return run_sweep(SPEC, folder), (folder / "results.csv").read_bytes()


def start_and_wait_for_runs(folder, command, count=1):
    log = folder / "runs.sqlite-wal"
    before = log.stat().st_size if log.exists() else 0
    process = subprocess.Popen(
        [*command, "--out", folder], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    )
    while process.poll() is None and not (log.exists() and log.stat().st_size >= before + 8000 * count):
        time.sleep(0.002)
    return process


@posix_only
def test_killed_at_random_moments_it_ends_as_if_left_alone(tmp_path, undisturbed):
    for attempt, delay in enumerate(np.random.default_rng(0).uniform(0, 0.1, 4)):
        process = start_and_wait_for_runs(tmp_path, [*COMMAND, "--jobs", str(1 + attempt % 3)])
        time.sleep(delay)
        process.kill()
        process.communicate()
    assert run_sweep(SPEC, tmp_path, jobs=3).computed_runs < undisturbed[0].computed_runs
    assert (tmp_path / "results.csv").read_bytes() == undisturbed[1]


@posix_only
def test_ctrl_c_abandons_endless_runs_and_keeps_finished_ones(tmp_path, undisturbed):
    spec = {"n_min": 5, "population_size": 50, "runs": 1, "iterations": [1000, 10**11]}
    (tmp_path / "spec.toml").write_text("\n".join(f"{name} = {value}" for name, value in spec.items()))
    process = start_and_wait_for_runs(tmp_path, [*COMMAND[:4], tmp_path / "spec.toml"])
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode == 130
    assert estimate_sweep(spec | {"iterations": 1000}, tmp_path).stored_runs == 1


@posix_only
def test_a_full_disk_is_named_and_the_store_stays_intact(tmp_path, undisturbed):
    limited = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (90_000, 90_000)); import lcs_fast.__main__"
    ended = subprocess.run(
        [sys.executable, "-c", limited, *COMMAND[3:], "--out", tmp_path], capture_output=True, text=True
    )
    assert ended.returncode == 2 and "is the disk full" in ended.stderr and "Traceback" not in ended.stderr
    assert run_sweep(SPEC, tmp_path).computed_runs < undisturbed[0].computed_runs
    assert (tmp_path / "results.csv").read_bytes() == undisturbed[1]


def test_dask_gives_the_same_results_though_it_loses_a_worker(tmp_path, undisturbed, cli):
    import psutil
    from distributed import Client, LocalCluster

    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(**options) as cluster, Client(cluster) as client:
        victims = [cluster.workers[0].pid]

        def kill_one(done, total):
            if done >= 10 and victims:
                psutil.Process(victims.pop()).kill()

        assert run_sweep(SPEC, executor=client.get_executor(pure=False), progress=kill_one).rows == undisturbed[0].rows
        assert not victims
        assert cli(*COMMAND[3:], "--out", tmp_path, "--scheduler", cluster.scheduler_address)[0] == 0
    assert (tmp_path / "results.csv").read_bytes() == undisturbed[1]

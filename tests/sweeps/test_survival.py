"""Real processes, killed, interrupted and starved."""

import signal
import subprocess
import sys
import time

import numpy as np
import pytest

from lcs_fast.sweeps import estimate_sweep, run_sweep
from tests.sweeps.watching import assert_same_tables, stored_runs, wait_for_runs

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


def start_and_wait_for_runs(folder, command):
    before = stored_runs(folder)
    process = subprocess.Popen(
        [*command, "--out", folder], stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True
    )
    wait_for_runs(process, folder, before + 1)
    return process


@posix_only
def test_killed_at_random_moments_it_ends_as_if_left_alone(tmp_path, undisturbed):
    for attempt, delay in enumerate(np.random.default_rng(0).uniform(0, 0.1, 3)):
        process = start_and_wait_for_runs(tmp_path, [*COMMAND, "--jobs", str(1 + attempt % 3)])
        time.sleep(delay)
        process.kill()
        process.communicate()
    assert run_sweep(SPEC, tmp_path, jobs=3).computed_runs < undisturbed[0].computed_runs
    assert (tmp_path / "results.csv").read_bytes() == undisturbed[1]


@posix_only
def test_with_every_feature_in_play_kills_change_no_table(laboratory, tmp_path, monkeypatch):
    monkeypatch.chdir(laboratory)
    for jobs in "31":
        process = start_and_wait_for_runs(tmp_path, [*COMMAND[:4], "spec.toml", "--jobs", jobs])
        process.kill()
        process.communicate()
    assert 0 < run_sweep("spec.toml", tmp_path).computed_runs < stored_runs("out")
    assert_same_tables(tmp_path, laboratory / "out")


@posix_only
def test_ctrl_c_abandons_endless_runs_and_keeps_finished_ones(tmp_path, undisturbed):
    spec = {"n_min": 5, "population_size": 50, "runs": 1, "iterations": [1000, 10**11]}
    (tmp_path / "spec.toml").write_text("\n".join(f"{name} = {value}" for name, value in spec.items()))
    process = start_and_wait_for_runs(tmp_path, [*COMMAND[:4], tmp_path / "spec.toml"])
    time.sleep(0.3)
    process.send_signal(signal.SIGINT)
    try:
        assert "results.partial.csv" in process.communicate(timeout=60)[1] and process.returncode == 130
    finally:
        process.kill()
    assert len((tmp_path / "results.partial.csv").read_text().splitlines()) == 2
    assert estimate_sweep(spec | {"iterations": 1000}, tmp_path).stored_runs == 1


@posix_only
def test_a_full_disk_is_named_and_the_store_stays_intact(tmp_path, undisturbed):
    limited = "import resource as r; r.setrlimit(r.RLIMIT_FSIZE, (200_000, 200_000))"
    limited += "; from lcs_fast.__main__ import main; main()"
    ended = subprocess.run(
        [sys.executable, "-c", limited, *COMMAND[3:], "--out", tmp_path], capture_output=True, text=True
    )
    assert ended.returncode == 2 and "is the disk full" in ended.stderr and "Traceback" not in ended.stderr
    assert run_sweep(SPEC, tmp_path).computed_runs < undisturbed[0].computed_runs
    assert (tmp_path / "results.csv").read_bytes() == undisturbed[1]


HANGING = {
    "in a run": "import time\ndef f(X):\n    time.sleep(999 * (len(X) > 4000 and not mark()))\n    return X[:, 0]",
    "at once": "import time\ndef f(X):\n    mark()\n    time.sleep(999)",
    "in compiled code": """
import numba, numba.extending
def spin(x):
    mark()
    return x
@numba.extending.overload(spin)
def compiled_spin(x):
    def endless(x):
        while x >= 0:
            x = (x * 1.1) % 7
        return x
    return endless
f = numba.njit(lambda x: spin(x[0]))
""",
}


@posix_only
@pytest.mark.parametrize("where", HANGING)
def test_one_ctrl_c_ends_a_function_that_hangs(tmp_path, where):
    (tmp_path / "stuck.py").write_text("def mark():\n    open('hanging', 'w').close()\n" + HANGING[where])
    command = [*COMMAND[:4], "--function", "stuck:f", "--population-size", "50", "--out", "out"]
    with subprocess.Popen(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True) as process:
        while process.poll() is None and not (tmp_path / "hanging").exists():
            time.sleep(0.02)
        time.sleep(2 if "compiled" in where else 0.1)
        process.send_signal(signal.SIGINT)
        try:
            assert "Traceback" not in process.communicate(timeout=60)[1] and process.returncode == 130
        finally:
            process.kill()

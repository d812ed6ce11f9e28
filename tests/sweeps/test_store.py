"""Damaged, protected and unlockable stores."""

import os
import sqlite3
from contextlib import closing

import numpy as np
import pytest

from lcs_fast.sweeps import run_sweep

SPEC = {"n_min": 5, "population_size": 30, "iterations": 1000, "runs": 3}


def test_a_flipped_bit_changes_no_finding(tmp_path):
    rows, path = run_sweep(SPEC, tmp_path).rows, tmp_path / "runs.sqlite"
    whole = np.fromfile(path, np.uint8)
    random, outcomes = np.random.default_rng(0), set()
    for place in [*range(16, 110), *random.choice(np.flatnonzero(whole), 300)]:
        flipped = whole.copy()
        flipped[place] ^= 1 << random.integers(8)
        flipped.tofile(path)
        try:
            result = run_sweep(SPEC, tmp_path)
        except (OSError, ValueError) as error:
            assert "runs.sqlite" in str(error) and "disk full" not in str(error), place
            outcomes.add("named")
        else:
            assert result.rows == rows, place
            outcomes.add(result.computed_runs)
    assert {"named", 0, 1} <= outcomes


def test_a_damaged_run_is_told_and_mended(tmp_path, caplog):
    rows = run_sweep(SPEC, tmp_path).rows
    with closing(sqlite3.connect(tmp_path / "runs.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE runs SET result = replace(result, '0.0', '0.1') WHERE rowid = 2")
    results = [run_sweep(SPEC, tmp_path) for _ in range(2)]
    assert [(r.computed_runs, r.rows) for r in results] == [(1, rows), (0, rows)] and "damaged run" in caplog.text


@pytest.mark.skipif(not hasattr(os, "seteuid"), reason="needs POSIX permissions")
@pytest.mark.parametrize("protected", ["runs.sqlite", "."])
def test_a_read_only_store_is_named_as_such(tmp_path, protected):
    run_sweep(SPEC, tmp_path)
    tmp_path.chmod(0o777)
    (tmp_path / "runs.sqlite").chmod(0o666)
    (tmp_path / protected).chmod(0o555)
    folders = {folder: folder.stat().st_mode for folder in tmp_path.parents if not folder.stat().st_mode & 0o001}
    as_root = os.geteuid() == 0  # who may write anything
    try:
        if as_root:
            for folder in folders:
                folder.chmod(0o711)
            os.setresuid(65534, 65534, 0)
        with pytest.raises(OSError, match="is read-only"):
            run_sweep(SPEC | {"runs": 4}, tmp_path)
    finally:
        if as_root:
            os.setresuid(0, 0, 0)
            for folder, mode in folders.items():
                folder.chmod(mode)
        (tmp_path / protected).chmod(0o755)
    assert run_sweep(SPEC | {"runs": 4}, tmp_path).computed_runs == 1


@pytest.mark.parametrize("name", ["SQLITE_BUSY", "SQLITE_IOERR_LOCK"])  # for ENOLCK and ENOSYS
def test_a_file_system_without_locks_is_named_as_such(tmp_path, monkeypatch, name):
    class Unlockable(sqlite3.Connection):
        def executescript(self, script):
            error = sqlite3.OperationalError("database is locked")
            error.sqlite_errorname = name
            raise error

    monkeypatch.setattr(sqlite3, "connect", lambda path, **_: Unlockable(path))
    with pytest.raises(OSError, match="offers no locks"):
        run_sweep(SPEC, tmp_path)

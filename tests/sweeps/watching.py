"""Following a sweep that runs in another process."""

import contextlib
import time

from pandas.testing import assert_frame_equal

from lcs_fast.sweeps import read_sweep
from lcs_fast.sweeps.storage.reading import StoredSweep


def stored_runs(folder):
    with contextlib.suppress(OSError), StoredSweep(folder) as sweep:
        return sum(1 for _ in sweep.runs())
    return 0


def wait_for_runs(process, folder, count):
    deadline = time.monotonic() + 300
    while process.poll() is None and stored_runs(folder) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)


def assert_same_tables(one, other):
    assert (one / "results.csv").read_bytes() == (other / "results.csv").read_bytes()
    for table in ("runs", "curves", "trail"):
        frames = (read_sweep(folder, table).drop(columns="seconds", errors="ignore") for folder in (one, other))
        assert_frame_equal(*frames, check_exact=True)

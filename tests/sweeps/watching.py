"""Following a sweep that runs in another process."""

import contextlib
import time

from lcs_fast.sweeps.storage.record import Record


def stored_runs(folder):
    with contextlib.suppress(OSError), Record(folder) as record:
        return sum(1 for _ in record.runs())
    return 0


def wait_for_runs(process, folder, count):
    deadline = time.monotonic() + 300
    while process.poll() is None and stored_runs(folder) < count:
        assert time.monotonic() < deadline
        time.sleep(0.01)

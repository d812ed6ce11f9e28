"""How well a sweep can use many cores. It needs py-spy, and two idle cores."""

from benchmarks.everyday import row
from benchmarks.suite.sweeps import PYTHON_SWEEPS, SWEEPS, one_and_two_jobs, track_gil_share


def rows():
    for name in SWEEPS:
        share = track_gil_share(name)
        yield row(f"time under the GIL: {name}", f"{share:.1f}%", f"enough for {100 / share:.0f} threads")
    for name in PYTHON_SWEEPS:
        one, two = one_and_two_jobs(name)
        yield row(f"a sweep of {name}, on two jobs", f"{two:.1f} s", f"{one / two:.2f} times as fast as on one")

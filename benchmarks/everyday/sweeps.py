"""How well a sweep can use many cores. It needs py-spy, and two idle cores."""

from benchmarks.suite.sweeps import PYTHON_SWEEPS, SWEEPS, one_and_two_jobs, track_gil_share


def under_the_gil():
    for name in SWEEPS:
        yield {"sweep": name, "time under the GIL": f"{track_gil_share(name):.1f}%"}


def python_sweeps():
    for name in PYTHON_SWEEPS:
        one, two = one_and_two_jobs(name)
        yield {"target": name, "seconds on two jobs": f"{two:.1f}", "times as fast as one job": f"{one / two:.2f}"}

"""XCSF with rotated conditions, beside the release."""

from benchmarks.beside import RELEASE, over_release
from benchmarks.excerpts import excerpt
from benchmarks.report import cpu_seconds

ITERATIONS = 50_000


def _seconds(seed, n_inputs):
    from benchmarks.suite.workloads import samples
    from lcs_fast import XCSF, XCSFParams, problems

    X, y = samples(n_inputs, problems.oblique_sine, ITERATIONS)
    XCSF(XCSFParams(), n_inputs).learn(X[:10], y[:10])  # loads the compiled code
    return cpu_seconds(lambda: XCSF(XCSFParams(), n_inputs, seed=seed).learn(X, y))[0]


@excerpt("inputs", "µs per iteration")
def rows():
    for n_inputs in (3, 5, 7, 10):
        seconds, ratio = over_release(_seconds, n_inputs, turns=7 if n_inputs == 3 else 3)
        yield {
            "inputs": n_inputs,
            "µs per iteration": f"{seconds / ITERATIONS * 1e6:.1f}",
            f"over {RELEASE}'s": f"{ratio:.2f}",
        }

"""The wait for the compiler, with an empty cache."""

import contextlib

import numpy as np

from benchmarks.beside import RELEASE, ROOT, released_source
from benchmarks.excerpts import excerpt
from benchmarks.suite import startup

WORK = {
    "bisect": "a short `lcs-fast run` of XCSF",
    "xcsf": "XCSF's first result",
    "xcs": "XCS's first result",
    "gassist": "GAssist's first result",
    "warmup": "`lcs-fast warmup`, on two cores",
}
TURNS = {"bisect": 3, "xcsf": 3, "gassist": 3}  # the others are timed once


def _seconds(source, program):
    with contextlib.chdir(source):
        return startup.track_cold_compilation(program)


@excerpt("with an empty cache", "seconds")
def rows():
    for program, work in WORK.items():
        turns = range(TURNS.get(program, 1))
        theirs, ours = np.transpose(
            [[_seconds(source, program) for source in (released_source(), ROOT)] for _ in turns]
        )
        yield {
            "with an empty cache": work,
            "seconds": f"{np.median(ours):.1f}",
            f"over {RELEASE}'s": f"{np.median(ours / theirs):.2f}",
        }

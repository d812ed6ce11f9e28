"""The wait for the compiler, with an empty cache."""

import contextlib

from benchmarks.beside import RELEASE, ROOT, released_source
from benchmarks.everyday import row
from benchmarks.suite import startup

WORK = {
    "bisect": "the README's first command, without its runs",
    "xcsf": "the default XCSF's first result",
    "xcs": "XCS's first result",
    "gassist": "GAssist's first result",
    "warmup": "`lcs-fast warmup`, on two cores",
}


def _seconds(source, program):
    with contextlib.chdir(source):
        return startup.track_cold_compilation(program)


def rows():
    for program, work in WORK.items():
        theirs = _seconds(released_source(), program)
        ours = _seconds(ROOT, program)
        yield row(work, f"{ours:.1f} s", f"{ours / theirs:.2f} of {RELEASE}'s time")

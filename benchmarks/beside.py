"""Running a benchmark's function on a release, in turns with this checkout."""

import atexit
import functools
import multiprocessing
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import numpy as np

ROOT = Path(__file__).parents[1]
RELEASE = os.environ.get("LCS_FAST_BESIDE", "183d810")


@functools.cache
def released_source():
    """Return a folder with the release's package. It is kept, so that the release compiles only once."""
    commit = subprocess.check_output(["git", "rev-parse", RELEASE], cwd=ROOT, text=True).strip()
    folder = (ROOT / ".asv" / "releases").resolve() / commit
    if not folder.exists():
        with tempfile.TemporaryDirectory() as scratch:
            archive = f"{scratch}/source.tar"
            subprocess.run(["git", "archive", "-o", archive, commit, "lcs_fast"], cwd=ROOT, check=True)
            with tarfile.open(archive) as files:
                files.extractall(folder)
    return folder


def _package_file():
    import lcs_fast

    return Path(lcs_fast.__file__)


@functools.cache
def _worker():
    sys.path.insert(0, str(released_source()))  # a new process inherits the path
    try:
        pool = multiprocessing.get_context("spawn").Pool(1)
    finally:
        del sys.path[0]
    atexit.register(pool.terminate)
    assert pool.apply(_package_file).is_relative_to(released_source())
    return pool


def in_release(function, *arguments):
    """Return `function(*arguments)` from a process that imports the release as `lcs_fast`.

    The function's module must import only names that the release has, or import the others within its functions.
    """
    return _worker().apply(function, arguments)


def over_release(seconds, *arguments, turns=3):
    """Return the median of `seconds(seed, *arguments)`, and of its ratio to the release's.

    The two take turns, so that the machine's drift hits both alike.
    """
    results = []
    for seed in range(turns):
        theirs = in_release(seconds, seed, *arguments)
        ours = seconds(seed, *arguments)
        results.append((ours, ours / theirs))
    return np.median(results, axis=0)

"""The command warmup."""

import contextlib
import errno
import os
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path

from lcs_fast import io, screening
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._compiler.jit import announcements as entries
from lcs_fast.registry import LEARNERS

_WARM_UP = "import sys; from lcs_fast.registry import LEARNERS; LEARNERS[sys.argv[1]].warm_up()"


def warmup() -> None:
    """Compile the engines into Numba's cache, and say where that is.

    Later runs then need not wait for the compiler. For a cluster or a container image, run it once on each kind of
    processor. If the workers have a NUMBA_CACHE_DIR, run it with the same one.
    """
    if not any(function.stats.cache_path for function in entries):
        raise OSError(
            "nothing can be cached: set NUMBA_CACHE_DIR to a writable folder, and leave NUMBA_DISABLE_JIT unset"
        )
    # Numba compiles on one core, so other processes work ahead. This one then loads or compiles each learner.
    ahead = list(LEARNERS)[1:] if resolve_jobs(-1, "jobs") > 1 else []
    with contextlib.ExitStack() as stack:
        helpers = {name: stack.enter_context(_compiling(name)) for name in ahead}
        io.warm_up()
        screening.warm_up()
        for name, learner in LEARNERS.items():
            if name in helpers:
                helpers[name].wait()
            learner.warm_up()
    cached = [function for function in entries if function.stats.cache_path and function.signatures]
    for function in cached:
        folder = Path(function.stats.cache_path)
        if not any(folder.glob(f"*{function.py_func.__qualname__.rpartition('.')[2]}-*.nbc")):
            advice = "the compiled code was not written; free some space, or set NUMBA_CACHE_DIR"
            raise OSError(errno.EIO, advice, str(folder))
    print(f"The engines are compiled, and cached under {os.path.commonpath([f.stats.cache_path for f in cached])}")


@contextlib.contextmanager
def _compiling(name: str) -> Iterator[subprocess.Popen[bytes]]:
    """Start a process that compiles a learner, and end it afterwards."""
    environment = os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-P", "-c", _WARM_UP, name]
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            yield process
        finally:
            process.kill()

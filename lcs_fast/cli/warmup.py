"""warmup."""

import errno
import os
import sys
from pathlib import Path
from typing import Any

from numba.extending import is_jitted

from lcs_fast.registry import LEARNERS


def warmup() -> None:
    """Compile the engines into Numba's cache, as for an image or a cluster."""
    if not any(function.stats.cache_path for function in _compiled_functions()):
        raise OSError(
            "nothing can be cached: set NUMBA_CACHE_DIR to a writable folder, and leave NUMBA_DISABLE_JIT unset"
        )
    for learner in LEARNERS.values():
        learner.warm_up()
    cached = [function for function in _compiled_functions() if function.stats.cache_path and function.signatures]
    for function in cached:
        folder = Path(function.stats.cache_path)
        if not any(folder.glob(f"*{function.py_func.__qualname__.rpartition('.')[2]}-*.nbc")):
            advice = "the compiled code was not written; free some space, or set NUMBA_CACHE_DIR"
            raise OSError(errno.EIO, advice, str(folder))
    print(f"The engines are compiled, and cached under {os.path.commonpath([f.stats.cache_path for f in cached])}")


def _compiled_functions() -> set[Any]:
    modules = [module for name, module in list(sys.modules.items()) if name.startswith("lcs_fast.")]
    return {value for module in modules for value in vars(module).values() if is_jitted(value)}

"""warmup."""

import contextlib
import copy
import errno
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numba.extending import is_jitted

from lcs_fast import XCS, XCSF, GAssist, GAssistParams, XCSFParams, XCSParams, load, problems, save
from lcs_fast._learners import LEARNERS

_SHARED_ROWS = 20_000  # enough for GAssist to score them on several threads


def warmup() -> None:
    """Compile the engines into Numba's cache, as for an image or a cluster."""
    if not any(function.stats.cache_path for function in _compiled_functions()):
        raise OSError(
            "nothing can be cached: set NUMBA_CACHE_DIR to a writable folder, and leave NUMBA_DISABLE_JIT unset"
        )
    X = np.random.default_rng(0).random((_SHARED_ROWS, 2))
    _run_xcsf(X[:100])
    _run_xcs(X[:100].round())
    _run_gassist(X)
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


def _run_xcsf(X: np.ndarray) -> None:
    model = XCSF(XCSFParams(population_size=50, condensation_start=len(X) // 2, compaction=True), 2, seed=0)
    model.learn(X, X.sum(axis=1))
    XCSF(XCSFParams.aligned(population_size=50), 2, seed=0).learn_function(problems.oblique_sine, 3000)
    with tempfile.TemporaryDirectory() as folder:
        save(model, Path(folder, "model"))
        load(Path(folder, "model")).predict(X)
    with contextlib.suppress(ImportError):  # the regressor needs an extra
        LEARNERS["xcsf"].estimator_class()(population_size=50, n_iterations=100, random_state=0).fit(X, X[:, 0])


def _run_xcs(X: np.ndarray) -> None:
    for condition in ("ternary", "rectangle"):
        model = XCS(XCSParams(population_size=50, condition=condition), 2, seed=0)
        model.learn(X, X[:, 0])
        copy.copy(model).predict(X)


def _run_gassist(X: np.ndarray) -> None:
    params = GAssistParams.tuned(population_size=10, n_generations=2, refinement_edits=2)
    for n_jobs in (1, 2):
        GAssist(params, seed=0).fit(X, X[:, 0] > X[:, 1], n_jobs=n_jobs).predict(X)

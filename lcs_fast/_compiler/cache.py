"""Numba's cache, made safe: names that cover all that the code depends on, and files that heal."""

import contextlib
import hashlib
import pickle
from typing import Any

import llvmlite.binding
import numba

from lcs_fast._base.version import source_digest
from lcs_fast._compiler import hooks


def _make_checked_files() -> Any:
    from numba.core.caching import IndexDataCacheFile

    @hooks.check_overrides
    class CheckedFiles(IndexDataCacheFile):
        """Whatever cannot be read back whole counts as absent, and is compiled again."""

        def _load_index(self) -> dict[Any, str]:
            with contextlib.suppress(Exception):  # a damaged pickle can raise anything
                names = {self._data_name(number) for number in range(1, 100)}
                return {key: name for key, name in super()._load_index().items() if name in names}
            return {}

        def _load_data(self, name: str) -> Any:
            with contextlib.suppress(Exception):
                checksum, content = super()._load_data(name)
                if hashlib.sha256(content).digest() == checksum:  # damaged machine code would load, and then crash
                    return pickle.loads(content)
            return None

        def _save_data(self, name: str, data: Any) -> None:
            content = self._dump(data)
            super()._save_data(name, (hashlib.sha256(content).digest(), content))

        def save(self, key: Any, data: Any) -> None:
            with contextlib.suppress(OSError):  # a full disk costs only the next compilation
                super().save(key, data)

    return CheckedFiles


_CHECKED_FILES = hooks.attempt("cache files", _make_checked_files)


def reachable_sources(module: str) -> tuple[str, ...]:
    """The folders, with all below them, in which the import layers let `module` reach compiled code."""
    package = module.split(".")[1]
    return "_base/", "_compiler/", "kernels/", "michigan/", f"{package}/"


def name_for_cache(function: Any) -> None:
    """Numba's own check misses edits to callees in other files, and two processors must not share its index."""
    config = numba.config
    llvm = llvmlite.binding
    features = ""
    with contextlib.suppress(RuntimeError):  # LLVM cannot list them on every system
        features = llvm.get_host_cpu_features().flatten()
    processor = llvm.get_process_triple(), llvm.get_host_cpu_name(), features
    # The active hooks would not do, since the order of imports decides which have been tried by now.
    misfits = sorted(name for name, active in hooks.active.items() if not active)
    options = config.CPU_NAME, config.CPU_FEATURES, config.ENABLE_AVX, config.BOUNDSCHECK, misfits
    compiler = hashlib.sha256(repr((numba.__version__, processor, options)).encode()).hexdigest()[:6]
    function.__qualname__ += f"_{source_digest(*reachable_sources(function.__module__))}_{compiler}"


def heal_cache(dispatcher: Any) -> None:
    files = getattr(getattr(dispatcher, "_cache", None), "_cache_file", None)
    if _CHECKED_FILES and type(files) is _CHECKED_FILES.__base__:
        files.__class__ = _CHECKED_FILES

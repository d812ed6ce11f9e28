"""Numba's cache files, made to heal: whatever cannot be read back whole counts as absent, and is compiled again."""

import contextlib
import hashlib
import pickle
from typing import Any

import llvmlite.binding
import numba
from numba.core import caching, codegen


class _CheckedFiles(caching.IndexDataCacheFile):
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


def enable_cache(dispatcher: Any) -> None:
    with contextlib.suppress(RuntimeError, ValueError, OSError):  # no source file, or no writable folder
        dispatcher.enable_caching()
        dispatcher._cache._cache_file.__class__ = _CheckedFiles


def compiler_digest() -> str:
    """All but the source that decides the machine code. Files named by it are never shared between processors."""
    config = numba.config
    processor = config.CPU_NAME or llvmlite.binding.get_host_cpu_name()
    features = codegen.get_host_cpu_features() if config.CPU_FEATURES is None else config.CPU_FEATURES
    parts = numba.__version__, llvmlite.binding.get_process_triple(), processor, features, config.BOUNDSCHECK
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:6]

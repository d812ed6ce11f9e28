"""Where code comes from: the user's own modules, installed libraries, or Python itself."""

import ast
import functools
import sys
import sysconfig
from collections.abc import Collection
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

from lcs_fast.sweeps.runs import digest

_WRAPPERS = {"numpy", "numba"}  # they wrap a user's function, so a walk may meet them before its package
_LIBRARIES = {"scipy", "pandas", "sklearn"}  # nobody's own, though a swept function may be theirs


class Origins:
    """Sorts the modules that a walk meets into the user's own and libraries.

    The user's are those that are not installed, and the package of the swept function, which a walk meets first.
    Without `may_own_package`, as for an estimator or an environment, every installed package is a library.
    A worker is `given` the user's, since it may have installed what the client has in a folder.
    """

    def __init__(self, given: Collection[str] | None, may_own_package: bool) -> None:
        self._given = given
        self._may_own_package = may_own_package
        self._home = ""  # the package of the swept function
        self.own: set[str] = set()
        self.libraries: set[str] = set()

    def is_own(self, module: object) -> bool:
        """Whether the module of this name is the user's. Code of no module is."""
        if not isinstance(module, str):
            return True
        if self._classify(module) if self._given is None else module in self._given:
            self.own.add(module)
        return module in self.own

    def _classify(self, module: str) -> bool:
        package = module.partition(".")[0]
        file = _file_of(module)
        if package == "lcs_fast" or _is_standard(package, file):  # the learners have versions of their own
            return False
        if not self._home and package not in _WRAPPERS:
            self._home = package
        if module == "__main__" or {"site-packages", "dist-packages"}.isdisjoint(file.parts):
            return True
        self.libraries.add(package)
        return self._may_own_package and package == self._home and package not in _LIBRARIES


def _file_of(module: str) -> Path:
    """The path is empty for a module without a file."""
    return Path(getattr(sys.modules.get(module), "__file__", None) or "")


def _is_standard(package: str, file: Path) -> bool:
    """A user's module may have the name of a standard one."""
    folders = {Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix)}
    return package in sys.stdlib_module_names and (not file.name or not folders.isdisjoint(file.parents))


def module_digest(module: str) -> str:
    """Digest a module's source without its comments and layout, or else its file."""
    try:
        source = sys.modules[module].__loader__.get_source(module)  # type: ignore[union-attr]
        return digest(ast.dump(ast.parse(source)).encode())
    except Exception:
        file = _file_of(module)
        return digest(file.read_bytes()) if file.is_file() else ""


@functools.cache
def library_digest(package: str) -> str:
    """Digest an installed package's Python files, and the sizes of its compiled ones."""
    folders = getattr(sys.modules.get(package), "__path__", ())
    files = sorted(file for folder in folders for file in Path(folder).rglob("*")) or [_file_of(package)]
    parts = [
        (file.name, digest(file.read_bytes()) if file.suffix == ".py" else file.stat().st_size)
        for file in files
        if file.name.endswith((".py", *EXTENSION_SUFFIXES)) and file.is_file()
    ]
    return digest(repr(parts).encode())

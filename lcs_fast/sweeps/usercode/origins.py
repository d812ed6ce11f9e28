"""Where code comes from: the user's own modules, installed libraries, or Python itself."""

import ast
import functools
import sys
import sysconfig
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path
from types import ModuleType

from lcs_fast.sweeps.runs import digest

_INSTALLED = {"site-packages", "dist-packages"}
_LIBRARIES = {"numpy", "scipy", "pandas", "sklearn", "numba"}  # nobody's own, though a swept function may be theirs


def _file_of(name: str) -> Path | None:
    file = getattr(sys.modules.get(name), "__file__", None)
    return Path(file) if isinstance(file, str) else None


def is_installed(name: str) -> bool:
    file = _file_of(name)
    return name != "__main__" and file is not None and not _INSTALLED.isdisjoint(file.parts)


def belongs_with(name: str, home: str) -> bool:
    """Whether a module is the user's own even where it is installed, given the one that defines the function."""
    package = home.partition(".")[0]
    return name == home or (package not in _LIBRARIES and name.partition(".")[0] == package)


def is_fixed(name: str) -> bool:
    """Part of Python, or of lcs_fast, whose algorithms have versions of their own."""
    package, file = name.partition(".")[0], _file_of(name)
    if package not in sys.stdlib_module_names:
        return package == "lcs_fast"
    return file is None or any(
        file.is_relative_to(folder) for folder in (sysconfig.get_path("stdlib"), sys.base_prefix)
    )


def module_digest(module: ModuleType) -> str:
    """Of the module's source, without its comments and layout; or else of its file."""
    file = _file_of(module.__name__)
    try:
        source = module.__loader__.get_source(module.__name__)  # type: ignore[union-attr]
        return digest(ast.dump(ast.parse(source)).encode())
    except (AttributeError, ImportError, SyntaxError, TypeError, ValueError):
        return digest(file.read_bytes()) if file and file.is_file() else ""


@functools.cache
def library_digest(package: str) -> str:
    """Of an installed package's Python files, and the sizes of its compiled ones."""
    folders = [Path(folder) for folder in getattr(sys.modules.get(package), "__path__", ())]
    files = sorted(file for folder in folders for file in folder.rglob("*")) or filter(None, [_file_of(package)])
    parts = [
        (file.name, digest(file.read_bytes()) if file.suffix == ".py" else file.stat().st_size)
        for file in files
        if file.name.endswith((".py", *EXTENSION_SUFFIXES)) and file.is_file()
    ]
    return digest(repr(parts).encode())

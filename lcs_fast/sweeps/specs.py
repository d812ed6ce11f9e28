"""A sweep's settings as the user gave them: read from a TOML file, and kept for the report."""

import os
import sys
import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from lcs_fast._base.writing import user_path
from lcs_fast.sweeps.axes import listed
from lcs_fast.sweeps.subjects.base import ARGUMENT

Spec = Mapping[str, Any] | str | os.PathLike[str]

PYTHON_VALUE = "<given in Python>"  # stands for a value that TOML cannot spell


@dataclass(frozen=True)
class _FileBesideSpec:
    """As a path it leads to the file, and as text it is the name in the spec."""

    folder: Path
    name: str

    def __fspath__(self) -> str:
        return str(self.folder / self.name)

    def __str__(self) -> str:
        return self.name


def read_spec(spec: Spec) -> dict[str, Any]:
    """Return the settings. The table `arguments` is flattened, so that flags can override its entries."""
    settings = dict(spec) if isinstance(spec, Mapping) else _read_toml(user_path(spec))
    arguments = settings.pop("arguments", {})
    if not isinstance(arguments, Mapping):
        raise ValueError("arguments must be a table of the function's arguments and their values")
    return settings | {f"{ARGUMENT}{name}": value for name, value in arguments.items()}


def _read_toml(path: Path) -> dict[str, Any]:
    """Return the settings in a file. The tables, mazes and modules that it names are also looked for beside it."""
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"{path} is not valid TOML: {error}") from None
    for name in (name for name, value in settings.items() if PYTHON_VALUE in str(value)):
        raise ValueError(f"in {path}, {name} was an object of Python: write its module:name in place of {PYTHON_VALUE}")
    if (folder := str(path.parent.resolve())) not in sys.path:
        sys.path.append(folder)
    return settings | {name: _beside(settings[name], path.parent) for name in ("data", "problem") if name in settings}


def _beside(value: Any, folder: Path) -> Any:
    if isinstance(value, dict):
        return {key: _beside(item, folder) for key, item in value.items()}
    if isinstance(value, list):
        return [_beside(item, folder) for item in value]
    return _FileBesideSpec(folder, value) if isinstance(value, str) and os.path.isfile(folder / value) else value


def as_written(name: str, value: Any) -> Any:
    """Return a setting's value as a TOML file would have it."""
    if isinstance(value, Mapping):
        return {str(key): as_written(name, item) for key, item in value.items()}
    if isinstance(value, list | tuple | range | np.ndarray):
        return [as_written(name, item) for item in listed(name, value)] if len(value) else []
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, os.PathLike):
        return str(value)
    if value is None and not name.startswith(ARGUMENT):
        return "none"
    return value if isinstance(value, str | int | float) else PYTHON_VALUE

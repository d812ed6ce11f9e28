"""Keeps the names in old pickles resolving, after their classes have moved or gone."""

import functools
import importlib
import sys
import types
from typing import Any

# For each module that has gone, the module that now has its public classes, or None if it had only inner ones.
_FORMER_MODULES: dict[str, str | None] = {}


class FormerObject:
    """Stands in for an inner class that has gone, so that a migration can read its attributes with `vars`."""


def plain(value: Any) -> Any:
    """Return the value with each `FormerObject` in it as a dictionary of its attributes."""
    if isinstance(value, FormerObject):
        value = vars(value)
    if isinstance(value, dict):
        return {name: plain(part) for name, part in value.items()}
    if type(value) in (list, tuple):
        return [plain(part) for part in value]
    return value


def _find_class(home: str | None, name: str) -> Any:
    if name.startswith("__"):  # Tools that walk through all modules ask for such names.
        raise AttributeError(name)
    return getattr(importlib.import_module(f"lcs_fast.{home}"), name) if home else FormerObject


def register_former_modules() -> None:
    """Put an empty module in the place of each that has gone. It finds a class only when a pickle asks for it."""
    for name, home in _FORMER_MODULES.items():
        module = types.ModuleType(f"lcs_fast.{name}")
        vars(module)["__getattr__"] = functools.partial(_find_class, home)
        sys.modules[module.__name__] = module

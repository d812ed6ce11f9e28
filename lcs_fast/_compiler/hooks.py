"""Our uses of Numba's private parts. Each is optional: if it does not fit this Numba, the stock behaviour stays."""

import inspect
import logging
import os
from collections.abc import Callable
from typing import Any, TypeVar

Made = TypeVar("Made")

active: dict[str, bool] = {}


def attempt(name: str, make: Callable[[], Made]) -> Made | None:
    """What `make` builds from Numba's insides, or None if it raises."""
    active[name] = False
    if os.environ.get("LCS_FAST_STOCK_NUMBA") == "1":
        return None
    try:
        made = make()
    except Exception as error:
        logging.getLogger("lcs_fast").warning(
            "This Numba does not fit lcs_fast's %s (%r), so its own is used. The results are the same.", name, error
        )
        return None
    active[name] = True
    return made


def check_overrides(subclass: Any) -> Any:
    """Numba would silently ignore a method that it has renamed, and fail late on one with other parameters."""
    for name, method in vars(subclass).items():
        if inspect.isfunction(method) and not name.startswith("__"):
            ours, theirs = (inspect.signature(m).parameters for m in (method, getattr(subclass.__base__, name)))
            if len(ours) != len(theirs):
                raise TypeError(f"{name} now takes {', '.join(theirs)}")
    return subclass

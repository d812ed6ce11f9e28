"""A decision list's JSON, which is what the codec stores, but with null for the open end of a range."""

import math
from typing import Any

from lcs_fast._store.migrations import State

_INFINITE = (-math.inf, math.inf)
_NULL = (None, None)


def to_strict_json(content: State) -> State:
    """Return an encoded list with nulls for its open ends."""
    return _replace_open_ends(content, _INFINITE, _NULL)


def from_strict_json(content: State) -> State:
    """Return a list's JSON, of version 1 or 2, as the codec reads it. What version 1 lacks has defaults."""
    return _replace_open_ends(content, _NULL, _INFINITE)


def _replace_open_ends(content: State, old: tuple[Any, Any], new: tuple[Any, Any]) -> State:
    for rule in content["rules"]:
        for condition in rule["conditions"]:
            for ends in condition["ranges"]:
                for side in (0, 1):
                    if ends[side] == old[side]:
                        ends[side] = new[side]
    return content

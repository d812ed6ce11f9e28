"""Digests of all that a user's function can reach: its code, its state, its modules' sources and its libraries."""

import functools
import sys
from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast._base.operators import Operators, functions_of
from lcs_fast.sweeps.usercode import origins
from lcs_fast.sweeps.usercode.frozen import frozen_doubts
from lcs_fast.sweeps.usercode.walk import Walk, digest_parts, is_data
from lcs_fast.xcs import Problem

_PLAIN = (type(None), int, float, complex, str, bytes, np.generic)


@dataclass(frozen=True)
class Fingerprint:
    code: str  # as loaded, which a file need not show any more
    state: str  # that code, and every value that it refers to
    steady_state: str  # the same without the globals that the code assigns
    source: str
    libraries: str
    variables: dict[str, str]  # by name, those that the code never assigns
    constants: dict[str, str]  # by name, the plain values among those and among the attributes of the user's objects
    own_modules: frozenset[str]
    references: tuple[tuple[str, str], ...]  # module and name of what another process would import for itself
    doubts: tuple[str, ...]  # why an equal fingerprint would not prove an equal function
    doubts_if_noisy: tuple[str, ...]  # further ones, which the function's values would settle


def take_fingerprint(function: Any, own_modules: frozenset[str] | None = None) -> Fingerprint:
    """A worker passes the client's `own_modules`, since it may have installed what the client has in a folder."""
    home = _home(function)
    walk = Walk(home, own_modules)
    try:
        state = steady_state = walk.state_of(function)
        if walk.assignments.rebound or walk.assignments.filled:
            steady_state = Walk(home, own_modules, leaving_out=walk.assignments).state_of(function)
        variables, constants = _unassigned(walk)
        frozen = frozen_doubts(walk.compiled, home) if own_modules is None else []
    except RecursionError:
        state, steady_state, variables, constants, frozen = "", "", {}, {}, []
        walk.doubts.add("its state is nested too deeply to compare")
    modules = filter(None, map(sys.modules.get, sorted(walk.own - {"__main__"})))  # a script also holds the grid
    reading = (f"it uses {name}, so read that data beforehand, into a variable" for name in sorted(walk.readers))
    return Fingerprint(
        code=digest_parts(sorted(walk.codes)),
        state=digest_parts(state),
        steady_state=digest_parts(steady_state),
        source=digest_parts([origins.module_digest(module) for module in modules]),
        libraries=digest_parts([origins.library_digest(package) for package in sorted(walk.libraries)]),
        variables=variables,
        constants=constants,
        own_modules=frozenset(walk.own),
        references=tuple(sorted(reference for reference in walk.references if reference[0] != "__main__")),
        doubts=tuple(sorted(walk.doubts)),
        doubts_if_noisy=(*frozen, *reading),
    )


def _home(function: Any) -> str:
    """The module that defines the function."""
    if isinstance(function, functools.partial):
        return _home(function.func)
    if isinstance(function, Operators):
        return _home(next(iter(functions_of(function).values()), None))
    if isinstance(function, Problem):
        return _home(function.step)
    return getattr(function, "__module__", None) or ""


def _unassigned(walk: Walk) -> tuple[dict[str, str], dict[str, str]]:
    """The digests of the values that the code never assigns, and of the plain ones among them."""
    values = {".".join(name): value for name, value in walk.globals.items() if not walk.assignments.changes(name)}
    counts = Counter[str]()
    for owner, name, value in (*walk.closures, *walk.attributes):
        if name not in walk.assignments.attributes:
            counts[label := f"{owner}.{name}"] += 1
            values[label if counts[label] == 1 else f"{label} #{counts[label]}"] = value
    constants = {name: walk.digest(value) for name, value in values.items() if _is_plain(value)}
    # A function differs whenever a value that it reads does, so it would be a poor name for the difference.
    others = {name: walk.digest(value) for name, value in values.items() if is_data(value)}
    return others, constants


def _is_plain(value: Any) -> bool:
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return isinstance(value, _PLAIN) or (isinstance(value, np.ndarray) and not value.dtype.hasobject)

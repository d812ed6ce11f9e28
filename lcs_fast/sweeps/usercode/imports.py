"""The parts of a function that travel by name, so that a worker uses its own copy of them."""

import importlib
import operator
import sys
from dataclasses import dataclass
from typing import Self

import cloudpickle

from lcs_fast.sweeps.usercode.fingerprint import Fingerprint, take_fingerprint
from lcs_fast.sweeps.usercode.walk import Globals

References = tuple[tuple[str, str], ...]

_MOST_NAMED = 3


@dataclass(frozen=True)
class Imports:
    references: References
    own_modules: frozenset[str]
    expected: Fingerprint

    @classmethod
    def of(cls, function: Fingerprint) -> Self:
        by_value = tuple(f"{package}." for package in cloudpickle.list_registry_pickle_by_value())
        # As for cloudpickle, a module that was not imported under its name travels whole.
        references = tuple(
            (module, name)
            for module, name in function.references
            if module in sys.modules and not f"{module}.".startswith(by_value)
        )
        return cls(references, function.own_modules, _fingerprint(references, function.own_modules))

    def objection(self, values_compared: bool) -> str:
        """How this process's copy differs and what to do about it, or nothing.

        State may differ harmlessly, as counters and caches do. If the function's values are compared as well, only
        its plain constants must agree. Otherwise everything must, but the globals that its code assigns.
        """
        found, expected = _fingerprint(self.references, self.own_modules), self.expected
        if found.code != expected.code:
            return "other code than the client's. Give the workers the same files, and restart them"
        if found.state == expected.state:
            return ""
        if names := _differing(found.constants, expected.constants):
            return (
                f"other constants than the client's: {names}. After an edit, give the workers the same files and "
                "restart them. Pass a value that you set at run time as an argument, with functools.partial"
            )
        if values_compared or found.steady_state == expected.steady_state:
            return ""
        names = _differing(found.variables, expected.variables) or "a value that it holds"
        return (
            f"other state than the client's: {names}. It gives no repeatable values to show that this is harmless. "
            "After an edit, give the workers the same files and restart them. If calls change that state, pass it as "
            "an argument, with functools.partial, so that the client's copy is sent"
        )


def _differing(found: dict[str, str], expected: dict[str, str]) -> str:
    """What only one side has was made by a call, since the code is the same."""
    names = [name for name, value in expected.items() if found.get(name, value) != value]
    return ", ".join(names[:_MOST_NAMED]) + ", ..." * (len(names) > _MOST_NAMED)


def _fingerprint(references: References, own_modules: frozenset[str]) -> Fingerprint:
    values = Globals()
    for module, name in references:
        try:
            values[module, name] = operator.attrgetter(name)(importlib.import_module(module))
        except AttributeError:
            values[module, name] = "absent"
    return take_fingerprint(values, own_modules)

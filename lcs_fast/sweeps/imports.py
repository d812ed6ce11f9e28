"""The parts of a function that travel by name, so that a worker uses its own copy of them."""

import importlib
import operator
import sys
from dataclasses import dataclass
from typing import Self

import cloudpickle

from lcs_fast.sweeps.fingerprint import Fingerprint, take_fingerprint

References = tuple[tuple[str, str], ...]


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

    def difference(self) -> str:
        """How this process's copy differs, or nothing."""
        found = _fingerprint(self.references, self.own_modules)
        if found.code != self.expected.code:
            return "other code"
        return "other constants or state" if found.state != self.expected.state else ""


def _fingerprint(references: References, own_modules: frozenset[str]) -> Fingerprint:
    values = []
    for module, name in references:
        try:
            values.append(operator.attrgetter(name)(importlib.import_module(module)))
        except AttributeError:
            values.append("absent")
    return take_fingerprint(values, own_modules)

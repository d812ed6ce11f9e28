"""What a task takes from the user beside numbers: its subject, and a sampler, operators and measures."""

import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.operators import Operators, describe
from lcs_fast.sweeps.runs import Evidence, Result, digest, distinct_labels
from lcs_fast.sweeps.usercode import Code, found_function, imported, label_of, name_of

BUILT_IN = "built-in"  # in a row, the lack of operators or of a sampler
_NONE = (None, "none", BUILT_IN)  # TOML has no None


@dataclass(frozen=True)
class Components:
    """Many tasks share them, so they travel to a worker on their own."""

    subject: Any  # what is learned: the `Code` of a function or a problem, or a table
    sampler: Code | None = None
    operators: Code | None = None
    measures: tuple[Code, ...] = ()

    @classmethod
    def of(cls, subject: Any, settings: Mapping[str, Any]) -> Self:
        """Take them from a cell's settings."""
        given = {name: code for name in ("sampler", "operators") if (code := settings.get(name)) and code.value}
        return cls(subject, measures=settings.get("measures", ()), **given)

    @property
    def own_operators(self) -> Operators | None:
        """The user's operators, as a model takes them."""
        return self.operators.value if self.operators else None

    @property
    def recipe(self) -> Result:
        """What a replay must ask for, though the identity of a run leaves it out."""
        return {"operators": self.operators.label} if self.operators else {}

    def verify(self, probed: bool = False) -> None:
        """On a worker: raise `RefusedError` unless this is the client's code."""
        for code, is_probed in self._users_code(probed):
            code.verify(is_probed)

    def evidence(self, about: str, values: str = "", **others: str) -> Evidence:
        """Say what a stored run must share. `values` digests what the function and the sampler give, if repeatable."""
        codes = self._users_code(probed=bool(values))
        if not codes:
            return Evidence(parts=others)
        parts = {"recognition": "source and state", "values": values, **others}
        if beside := [code.label for code, _ in codes if code is not self.subject]:
            about += f" ({', '.join(beside)})"
            # Recomputing drops all runs with the same evidence, so it names the subject. Results name the measures.
            subject = self.subject.name if isinstance(self.subject, Code) else self.subject.content
            roles = subject, bool(self.sampler), bool(self.operators), [code.label for code in self.measures]
            parts["roles"] = digest(repr(roles).encode())
        doubts = []
        for code, probed in codes:
            for name, part in code.fingerprint.digests.items():
                parts[name] = parts.get(name, "") + part
            if reasons := code.fingerprint.doubts + ([] if probed else code.fingerprint.doubts_unless_probed):
                parts["doubt"] = code.nonce
                told = "; ".join(reasons)
                doubts.append(f"Runs of {code.label} are never reused, since an edit could go unnoticed: {told}.")
        return Evidence(about, parts, tuple(doubts))

    def measure(self, model: Any, test_data: Callable[[], tuple[Any, Any]]) -> Result:
        """Apply the measures to a finished model."""
        found = {}
        for code in self.measures:
            try:
                value = code.value(model, *test_data()) if _wants_data(code.value) else code.value(model)
            except Exception as error:
                raise RuntimeError(f"the measure {code.label} raised {type(error).__name__}: {error}") from error
            if not (isinstance(value, numbers.Real | np.bool_) and math.isfinite(value)):
                raise ValueError(f"the measure {code.label} must return one finite number, not {value!r:.60}")
            found[code.label] = float(value)
        return {"measures": found} if found else {}

    def _users_code(self, probed: bool) -> list[tuple[Any, bool]]:
        """Pair each with whether its values are known. Operators and measures are never probed."""
        codes = (self.subject, self.sampler, self.operators, *self.measures)
        return [(code, probed and place < 2) for place, code in enumerate(codes) if getattr(code, "fingerprint", None)]


def _takes(function: Any, count: int) -> bool:
    try:
        inspect.signature(function).bind(*range(count))
    except TypeError:
        return False
    except ValueError:  # some built-in functions have no signature
        return count == 1
    return True


def _wants_data(measure: Any) -> bool:
    """Optional parameters are for the data only if they are named for it."""
    if not _takes(measure, 1):
        return True
    return _takes(measure, 3) and list(inspect.signature(measure).parameters)[1:2] in (["X"], ["x"])


def listed(name: str, value: Any) -> list[Any]:
    """Give the values of an axis."""
    values = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    if not values:
        raise ValueError(f"{name} is an empty list")
    return [item.item() if isinstance(item, np.generic) else item for item in values]


def labelled(name: str, given: Any, label: Callable[[Any], str]) -> list[tuple[str, Any]]:
    """Give the values of an axis with their labels. A dictionary's keys are the labels of its values."""
    if isinstance(given, Mapping):
        return list(zip(map(str, given), listed(name, list(given.values())), strict=True))
    items = listed(name, given)
    return list(zip(distinct_labels([label(item) for item in items]), items, strict=True))


def _optional_axis(name: str, given: Any, label: Callable[[Any], str], swept: Callable[[str, Any], Code]) -> list[Code]:
    """Give the values of an axis on which none stands for what is built in."""

    def is_none(item: Any) -> bool:
        return isinstance(item, str | None) and item in _NONE

    pairs = labelled(name, given, lambda item: BUILT_IN if is_none(item) else label(item))
    return [Code(None, "", text) if is_none(item) else swept(text, item) for text, item in pairs]


def swept_samplers(given: Any) -> list[Code]:
    """Check the values of the setting `sampler`."""

    def swept(label: str, item: Any) -> Code:
        sampler = found_function("sampler", item)
        if not _takes(sampler, 4):
            raise ValueError(f"the sampler {label} must take (random, rows, low, high)")
        return Code.of_user(sampler, name_of(item), label)

    return _optional_axis("sampler", given, label_of, swept)


def swept_operators(given: Any) -> list[Code]:
    """Check the values of the setting `operators`."""

    def label(item: Any) -> str:
        if not isinstance(item, Operators):
            return str(item)
        return " ".join(f"{role}={name}" for role, name in describe(item).items() if type(name) is str) or BUILT_IN

    def swept(label: str, item: Any) -> Code:
        operators = imported("operators", item) if isinstance(item, str) else item
        if not isinstance(operators, Operators):
            raise ValueError(f"operators must be Operators(...) or none, and {label} is a {type(operators).__name__}")
        return Code.of_user(operators, "", label) if describe(operators) else Code(None, "", label)

    return _optional_axis("operators", given, label, swept)


def swept_measures(given: Any) -> list[tuple[Code, ...]]:
    """Check the setting `measures`. It has one value, since every run takes all measures."""
    if isinstance(given, Mapping | list | tuple) and not given:
        return [()]
    measures = []
    for label, item in labelled("measures", given, lambda item: name_of(item).partition(":")[2]):
        measure = found_function("measure", item)
        if not label.isidentifier():
            raise ValueError(f'{label!r} cannot name a column: give the measures names, as in {{"spread": function}}')
        if not (_takes(measure, 1) or _takes(measure, 3)):
            raise ValueError(f"the measure {label} must take (model) or (model, X, y)")
        measures.append(Code.of_user(measure, name_of(item), label))
    return [tuple(measures)]

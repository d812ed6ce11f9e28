"""All that a task takes from the user beside numbers: what it learns, and a sampler, operators and measures."""

import dataclasses
import functools
import inspect
import math
import numbers
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from lcs_fast._base.operators import Operators, describe
from lcs_fast.sweeps.runs import Evidence, Result, digest, distinct_labels
from lcs_fast.sweeps.usercode.code import Code, found_function, imported, label_of, name_of

BUILT_IN = "built-in"  # in a row, the lack of operators or of a sampler
_NONE = (None, "none", BUILT_IN)  # TOML has no None
_PARTS = ("code", "state", "source", "libraries")
_NAME = re.compile(r"[^\W\d]\w*")


@dataclass(frozen=True)
class Materials:
    """Many tasks share one, so it travels to a worker on its own."""

    subject: Any  # a function's `Code`, or a table
    sampler: Code | None = None
    operators: Code | None = None
    measures: tuple[Code, ...] = ()

    @classmethod
    def of(cls, subject: Any, settings: Mapping[str, Any]) -> Self:
        sampler, operators = (settings.get(name) for name in ("sampler", "operators"))
        in_use = (code if code and code.value else None for code in (sampler, operators))
        return cls(subject, *in_use, settings.get("measures", ()))  # type: ignore[call-arg, arg-type]

    @property
    def own_operators(self) -> Operators | None:
        return self.operators and self.operators.value  # type: ignore[return-value]

    @property
    def recipe(self) -> Result:
        """What a replay must ask for, though the identity of a run leaves it out."""
        return {"operators": self.operators.label} if self.operators else {}

    def packed(self) -> Self:
        """What to send to a worker."""
        alone = {name: getattr(self, name) for name in ("subject", "sampler", "operators")}
        packed = {name: code.packed() for name, code in alone.items() if isinstance(code, Code)}
        return dataclasses.replace(self, **packed, measures=tuple(code.packed() for code in self.measures))

    def verify(self, values_compared: bool = False) -> None:
        """On a worker: raise `RefusedError` unless this is the client's code."""
        for code, compared in self._codes(values_compared):
            code.verify(compared)

    def evidence(self, about: str, values: str = "", **others: str) -> Evidence:
        """`values` digests what the function and the sampler give, if that is repeatable."""
        if not (codes := self._codes(bool(values))):
            return Evidence(parts=others)
        parts = {part: _joined([getattr(code.fingerprint, part) for code, _ in codes]) for part in _PARTS}
        doubted = [(code, doubts) for code, compared in codes if (doubts := code.doubts(compared))]
        parts |= {"values": values, "doubt": "".join(code.nonce for code, _ in doubted)} | others
        extras = {"sampler": [self.sampler], "operators": [self.operators], "measures": self.measures}
        labels = {role: [code.label for code in listed if code] for role, listed in extras.items()}
        roles = [f"{role} {' '.join(listed)}" for role, listed in labels.items() if listed]
        if roles:  # a label changes no result, but a measure's name is part of one
            # The subject is named, since recomputing drops all runs with the same evidence.
            subject = self.subject.name if isinstance(self.subject, Code) else self.subject.content
            cast = subject, bool(self.sampler), bool(self.operators), labels["measures"]
            parts["roles"] = digest(repr(cast).encode())
        return Evidence(
            ", ".join([about, *roles]),
            parts,
            tuple(
                f"Runs of {code.label} are never reused, since an edit could go unnoticed: {'; '.join(doubts)}."
                for code, doubts in doubted
            ),
        )

    def measure(self, model: Any, test_data: Callable[[], tuple[Any, Any]]) -> Result:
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

    def _codes(self, values_compared: bool) -> list[tuple[Code, bool]]:
        """The user's, each with whether its values are known."""
        probed = [(code, values_compared) for code in (self.subject, self.sampler)]
        codes = [*probed, *((code, False) for code in (self.operators, *self.measures))]
        return [(code, compared) for code, compared in codes if isinstance(code, Code) and code.fingerprint]


def _joined(digests: list[str]) -> str:
    return digests[0] if len(digests) == 1 else digest(" ".join(digests).encode())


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
    """The values of an axis."""
    values = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    if not values:
        raise ValueError(f"{name} is an empty list")
    return [item.item() if isinstance(item, np.generic) else item for item in values]


def labelled(name: str, given: Any, label: Callable[[Any], str]) -> list[tuple[str, Any]]:
    """A dictionary's keys are the labels of its values."""
    if isinstance(given, Mapping):
        return list(zip(map(str, given), listed(name, list(given.values())), strict=True))
    items = listed(name, given)
    return list(zip(distinct_labels([label(item) for item in items]), items, strict=True))


def _is_none(item: Any) -> bool:
    return isinstance(item, str | None) and item in _NONE


def swept_samplers(given: Any) -> list[Code]:
    def swept(label: str, item: Any) -> Code:
        if _is_none(item):
            return Code(None, "", label)
        if not _takes(sampler := found_function("sampler", item), 4):
            raise ValueError(f"the sampler {label} must take (random, rows, low, high)")
        return Code.of_user(sampler, name_of(item), label)

    return [swept(*pair) for pair in labelled("sampler", given, lambda i: BUILT_IN if _is_none(i) else label_of(i))]


def swept_operators(given: Any) -> list[Code]:
    def label(item: Any) -> str:
        if isinstance(item, Operators):
            return " ".join(f"{role}={name}" for role, name in describe(item).items() if type(name) is str) or BUILT_IN
        return BUILT_IN if _is_none(item) else str(item)

    def swept(label: str, item: Any) -> Code:
        if _is_none(item):
            return Code(None, "", label)
        operators = imported("operators", item) if isinstance(item, str) else item
        if not isinstance(operators, Operators):
            raise ValueError(f"operators must be Operators(...) or none, and {label} is a {type(operators).__name__}")
        if not describe(operators):
            return Code(None, "", label)
        return Code.of_user(operators, "", label)

    return [swept(*pair) for pair in labelled("operators", given, label)]


@functools.lru_cache(maxsize=256)
def try_operators(operators: Code | None, tiny_run: Callable[[Any], object]) -> None:
    """Compiles them, so that a mistake is told once and before any run."""
    if operators:
        try:
            tiny_run(operators.value)
        except TypeError as error:
            raise ValueError(f"cannot use {operators.label}: {error}") from error


def swept_measures(given: Any) -> list[tuple[Code, ...]]:
    """One value: every run takes all measures."""
    measures = []
    empty = isinstance(given, Mapping | list | tuple) and not given
    for label, item in [] if empty else labelled("measures", given, lambda item: name_of(item).partition(":")[2]):
        measure = found_function("measure", item)
        if not _NAME.fullmatch(label):
            raise ValueError(f'{label!r} cannot name a column: give the measures names, as in {{"spread": function}}')
        if not (_takes(measure, 1) or _takes(measure, 3)):
            raise ValueError(f"the measure {label} must take (model) or (model, X, y)")
        measures.append(Code.of_user(measure, name_of(item), label))
    return [tuple(measures)]

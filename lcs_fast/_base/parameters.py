"""The base of the learners' parameter classes."""

import dataclasses
from collections.abc import Collection
from typing import Any

from lcs_fast._base.checks import LARGEST_COUNT, known_names, one_of, real_number, whole_number


def whole(default: int | None, low: int, high: int = LARGEST_COUNT, optional: bool = False) -> Any:
    """Return a whole-number field of a `Parameters` class. None is legal if it is the default or `optional` is set."""
    return dataclasses.field(default=default, metadata={"check": (whole_number, low, high), "optional": optional})


def real(default: float | None, interval: str) -> Any:
    return dataclasses.field(default=default, metadata={"check": (real_number, interval)})


def choice(default: str | None, choices: Collection[str]) -> Any:
    return dataclasses.field(default=default, metadata={"check": (one_of, choices)})


def switch(default: bool | None) -> Any:
    return dataclasses.field(default=default, metadata={"check": (one_of, (True, False))})


@dataclasses.dataclass(frozen=True)
class Parameters:
    """The base of a learner's parameters. A subclass needs `@dataclass(frozen=True, kw_only=True)`.

    A plain field is a parameter. To have its value checked, declare it with one of these functions of
    `lcs_fast.registry`:

    - `whole(default, low, high)` is a whole number within those limits, of which `high` may be left out.
    - `real(default, interval)` is a number in an interval that is given as text, such as `"(0, 1]"`.
    - `choice(default, choices)` is one of some names.
    - `switch(default)` is True or False.

    None is a legal value where it is the default.
    """

    def __new__(cls, **values: Any) -> Any:
        known_names("parameter", values, [field.name for field in dataclasses.fields(cls)], TypeError)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for field in dataclasses.fields(self):
            value = getattr(self, field.name)
            if "check" in field.metadata and (value is not None or not _is_optional(field)):
                check, *limits = field.metadata["check"]
                object.__setattr__(self, field.name, check(field.name, value, *limits))

    def changed(self) -> dict[str, Any]:
        """Return the parameters that differ from the class's defaults."""
        return {name: value for name, value in dataclasses.asdict(self).items() if value != getattr(type(self), name)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({', '.join(f'{k}={v!r}' for k, v in self.changed().items())})"


def _is_optional(field: dataclasses.Field[Any]) -> bool:
    return field.default is None or bool(field.metadata.get("optional"))


def optional_parameters(kind: type[Parameters]) -> list[str]:
    """Return the parameters for which None is a value."""
    return [field.name for field in dataclasses.fields(kind) if _is_optional(field)]


def as_settings(kind: Any, params: Parameters, **derived: Any) -> Any:
    """Return the NamedTuple `kind` that compiled code takes, from `derived` and the parameters of its names."""
    return kind(**{name: derived[name] if name in derived else getattr(params, name) for name in kind._fields})

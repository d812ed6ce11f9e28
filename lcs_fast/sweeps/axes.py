"""Turns what the user gave for a setting into the values of an axis."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lcs_fast._base.operators import Operators, describe
from lcs_fast.sweeps.runs import distinct_labels
from lcs_fast.sweeps.usercode import Code, UserCode, found_function, imported, label_of, name_of, takes

BUILT_IN = "built-in"  # in a row, the lack of operators or of a sampler
_NONE = (None, "none", BUILT_IN)  # TOML has no None


def listed(name: str, value: Any) -> list[Any]:
    """Give the values of an axis."""
    values = list(value) if isinstance(value, list | tuple | range | np.ndarray) else [value]
    if not values:
        raise ValueError(f"{name} is an empty list")
    return [item.item() if isinstance(item, np.generic) else item for item in values]


def spelled_none(value: Any) -> Any:
    """Return None for "none", which is how TOML has to spell it, and any other value as it is."""
    return None if isinstance(value, str) and value == "none" else value


def labelled(name: str, given: Any, label: Callable[[Any], str]) -> list[tuple[str, Any]]:
    """Give the values of an axis with their labels. A dictionary's keys are the labels of its values."""
    if isinstance(given, Mapping):
        return list(zip(map(str, given), listed(name, list(given.values())), strict=True))
    items = listed(name, given)
    return list(zip(distinct_labels([label(item) for item in items]), items, strict=True))


def split_own_settings(name: str, given: Any) -> tuple[Any, list[dict[str, Any]]]:
    """Return an axis with bare values, and the settings that hold for each value alone.

    A value that has such settings is a dictionary of them, with the value itself under the axis's name.
    """
    items = listed(name, list(given.values()) if isinstance(given, Mapping) else given)
    own_settings = [dict(item) if type(item) is dict else {name: item} for item in items]
    for own in own_settings:
        if name not in own:
            raise ValueError(f"the settings {own!r:.80} must also say for which {name} they hold, as {name} = ...")
    bare = [own.pop(name) for own in own_settings]
    if isinstance(given, Mapping):
        return dict(zip(given, bare, strict=True)), own_settings
    return bare if isinstance(given, list | tuple | np.ndarray) else bare[0], own_settings


def _optional_axis(name: str, given: Any, label: Callable[[Any], str], swept: Callable[[str, Any], Code]) -> list[Code]:
    """Give the values of an axis on which none stands for what is built in."""

    def is_none(item: Any) -> bool:
        return isinstance(item, str | None) and item in _NONE

    pairs = labelled(name, given, lambda item: BUILT_IN if is_none(item) else label(item))
    return [Code(label=text) if is_none(item) else swept(text, item) for text, item in pairs]


def swept_samplers(given: Any) -> list[Code]:
    """Check the values of the setting `sampler`."""

    def swept(label: str, item: Any) -> Code:
        sampler = found_function("sampler", item)
        if not takes(sampler, 4):
            raise ValueError(f"the sampler {label} must take (random, rows, low, high)")
        return UserCode(sampler, name_of(item), label)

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
        return UserCode(operators, "", label) if describe(operators) else Code(label=label)

    return _optional_axis("operators", given, label, swept)

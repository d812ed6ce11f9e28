"""The function that a sweep names, its own arguments, and the range of its inputs."""

import inspect
import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from lcs_fast._base.checks import known_names, real_number
from lcs_fast.problems import RobotArm
from lcs_fast.problems.arm import robot_arm
from lcs_fast.problems.functions import FUNCTIONS
from lcs_fast.sweeps.materials import listed
from lcs_fast.sweeps.runs import distinct_labels
from lcs_fast.sweeps.usercode.code import Code, found_function, label_of, name_of

Range = tuple[tuple[float, ...], tuple[float, ...]]  # low and high, each one number or one per input

BUILT_IN_FUNCTIONS: dict[str, Any] = FUNCTIONS | {"robot_arm": robot_arm}
_RANGE_FORMS = 'input_range must be (low, high) or "LOW:HIGH"; give each input its own with "0:1 -5:5"'


def swept_functions(given: Any) -> list[Code]:
    items = listed("function", given)
    return list(map(_swept, items, distinct_labels([label_of(item, _name) for item in items])))


def _swept(item: Any, label: str) -> Code:
    if isinstance(item, RobotArm):
        raise ValueError(
            f'for this arm give function="robot_arm", dim={item.joints} and input_range={item.input_range}'
        )
    name = _name(item)
    if name in BUILT_IN_FUNCTIONS:
        return Code(BUILT_IN_FUNCTIONS[name], name, name)
    if not callable(item) and ":" not in str(item):
        known_names("function", [item], [*BUILT_IN_FUNCTIONS, "module:name"])
    return Code.of_user(found_function("function", item), name, label)


def _name(function: Any) -> str:
    short = getattr(function, "__name__", "")
    return short if short and BUILT_IN_FUNCTIONS.get(short) is function else name_of(function)


def parameters_of(function: Code) -> dict[str, inspect.Parameter]:
    """Those that follow the inputs."""
    try:
        parameters = inspect.signature(getattr(function.value, "py_func", function.value)).parameters
    except (TypeError, ValueError):
        return {}
    return dict(list(parameters.items())[1 + (function.value is robot_arm) :])


def checked_arguments(function: Code, given: Mapping[str, Any]) -> dict[str, Any]:
    parameters = parameters_of(function) if given else {}
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
    for name, value in given.items():
        if name not in parameters and not takes_any:
            raise ValueError(f"{name} does not apply to the function {function.label}")
        if not isinstance(value, int | float | str | None) or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError(
                f"{name} must be a finite number, text, true or false, not {value!r:.60}; "
                "bind other values with functools.partial"
            )
    return dict(given)


def swept_ranges(given: Any) -> list[Range]:
    """A pair of ends is one value, as `XCSF` takes it. Any other list is an axis."""
    items = listed("input_range", given)
    if len(items) != 2 or any(isinstance(item, str) for item in items):
        return list(map(_range, items))
    if all(isinstance(item, list | tuple | np.ndarray) and len(item) == 2 for item in items):
        (a, b), (c, d) = items
        raise ValueError(
            f'input_range is ambiguous: write "{a}:{c} {b}:{d}" for a range per input, '
            f'or ["{a}:{b}", "{c}:{d}"] to compare two ranges'
        )
    return [_range(items)]


def _range(item: Any) -> Range:
    try:
        ends = zip(*(map(float, part.split(":")) for part in item.split()), strict=True) if type(item) is str else item
        low, high = np.broadcast_arrays(*(np.atleast_1d(np.array(end, float)) for end in ends))
    except (TypeError, ValueError):
        raise ValueError(f"{_RANGE_FORMS}, not {item!r}") from None
    ends = (tuple(real_number("input_range", v, "(-1e300, 1e300)") for v in end.tolist()) for end in (low, high))
    return next(ends), next(ends)


def range_label(ends: Range) -> str:
    return " ".join(f"{low:.12g}:{high:.12g}" for low, high in zip(*ends, strict=True))

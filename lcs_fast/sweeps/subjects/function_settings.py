"""The function that a sweep names, its own arguments, and the range of its inputs."""

import inspect
import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.checks import known_names, real_number
from lcs_fast.problems import FUNCTIONS, RobotArm, robot_arm
from lcs_fast.sweeps.axes import listed
from lcs_fast.sweeps.runs import distinct_labels
from lcs_fast.sweeps.usercode import Code, UserCode, found_function, label_of, name_of

BUILT_IN_FUNCTIONS: dict[str, Any] = FUNCTIONS | {"robot_arm": robot_arm}


class InputRange(NamedTuple):
    """Each end is one number, or one per input."""

    low: tuple[float, ...]
    high: tuple[float, ...]

    @property
    def label(self) -> str:
        return " ".join(f"{low:.12g}:{high:.12g}" for low, high in zip(*self, strict=True))


def swept_functions(given: Any) -> list[Code]:
    items = listed("function", given)
    return list(map(_swept_function, items, distinct_labels([label_of(item, _name) for item in items])))


def _swept_function(item: Any, label: str) -> Code:
    if isinstance(item, RobotArm):
        raise ValueError(
            f'for this arm give function="robot_arm", dim={item.joints} and input_range={item.input_range}'
        )
    name = _name(item)
    if name in BUILT_IN_FUNCTIONS:
        return Code(BUILT_IN_FUNCTIONS[name], name, name)
    if not callable(item) and ":" not in str(item):
        known_names("function", [item], [*BUILT_IN_FUNCTIONS, "module:name"])
    return UserCode(found_function("function", item), name, label)


def _name(item: Any) -> str:
    return next((name for name, function in BUILT_IN_FUNCTIONS.items() if function is item), name_of(item))


def parameters_of(function: Code) -> list[inspect.Parameter]:
    """Return the function's parameters that follow its inputs."""
    try:
        parameters = inspect.signature(getattr(function.value, "py_func", function.value)).parameters
    except (TypeError, ValueError):
        return []
    n_inputs = 2 if function.value is robot_arm else 1
    return list(parameters.values())[n_inputs:]


def check_arguments(function: Code, arguments: Mapping[str, Any]) -> None:
    for name, value in arguments.items():
        if not any(own.name == name or own.kind is own.VAR_KEYWORD for own in parameters_of(function)):
            raise ValueError(f"{name} does not apply to the function {function.label}")
        if not isinstance(value, int | float | str | None) or (isinstance(value, float) and not math.isfinite(value)):
            raise ValueError(
                f"{name} must be a finite number, text, true or false, not {value!r:.60}; "
                "bind other values with functools.partial"
            )


def swept_ranges(given: Any) -> list[InputRange]:
    """Return the values of the axis. A pair of ends is one value, as a model takes it."""
    items = listed("input_range", given)
    if len(items) != 2 or any(isinstance(item, str) for item in items):
        return list(map(_input_range, items))
    if all(isinstance(item, list | tuple | np.ndarray) and len(item) == 2 for item in items):
        (a, b), (c, d) = items
        raise ValueError(
            f'input_range is ambiguous: write "{a}:{c} {b}:{d}" for a range per input, '
            f'or ["{a}:{b}", "{c}:{d}"] to compare two ranges'
        )
    return [_input_range(items)]


def _input_range(item: Any) -> InputRange:
    try:
        ends = np.transpose([part.split(":") for part in item.split()]) if isinstance(item, str) else item
        low, high = np.broadcast_arrays(*(np.array(end, float, ndmin=1) for end in ends))
    except (TypeError, ValueError):
        raise ValueError(
            f'input_range must be (low, high) or "LOW:HIGH"; give each input its own with "0:1 -5:5", not {item!r}'
        ) from None
    for number in [*low, *high]:
        real_number("input_range", number, "(-1e300, 1e300)")
    return InputRange(tuple(low.tolist()), tuple(high.tolist()))

"""The ranges of the formulas' arguments, as annotations by which they are checked."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any

from lcs_fast._base.arrays import Array, numbers_in

# Each is a number or an array of numbers.
Share = Annotated[Any, "[0, 1]"]
PositiveShare = Annotated[Any, "(0, 1]"]
Count = Annotated[Any, "[1, inf)"]
Positive = Annotated[Any, "(0, inf)"]
NonNegative = Annotated[Any, "[0, inf)"]


def formula(function: Callable[..., Array]) -> Callable[..., Array]:
    """Give a function its arguments as arrays of floats, and refuse any that leaves its annotation's interval."""
    signature = inspect.signature(function)

    @functools.wraps(function)
    def checked(*args: Any, **keywords: Any) -> Array:
        given = signature.bind(*args, **keywords).arguments
        annotations = function.__annotations__
        return function(**{name: numbers_in(name, given[name], *annotations[name].__metadata__) for name in given})

    return checked

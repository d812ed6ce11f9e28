"""The user's functions of a finished model."""

import inspect
import math
import numbers
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lcs_fast.sweeps.axes import labelled
from lcs_fast.sweeps.usercode import Code, UserCode, found_function, name_of, takes


def swept_measures(given: Any) -> list[tuple[Code, ...]]:
    """Check the setting `measures`. It has one value, since every run takes all measures."""
    if isinstance(given, Mapping | list | tuple) and not given:
        return [()]
    measures = []
    for label, item in labelled("measures", given, lambda item: name_of(item).partition(":")[2]):
        measure = found_function("measure", item)
        if not label.isidentifier():
            raise ValueError(f'{label!r} cannot name a column: give the measures names, as in {{"spread": function}}')
        if not (takes(measure, 1) or takes(measure, 3)):
            raise ValueError(f"the measure {label} must take (model) or (model, X, y)")
        measures.append(UserCode(measure, name_of(item), label))
    return [tuple(measures)]


def apply_measure(measure: Code, model: Any, test_data: Callable[[], tuple[Any, Any]]) -> float:
    """Return what a measure says of a finished model."""
    try:
        value = measure.value(model, *test_data()) if _wants_data(measure.value) else measure.value(model)
    except Exception as error:
        raise RuntimeError(f"the measure {measure.label} raised {type(error).__name__}: {error}") from error
    if not (isinstance(value, numbers.Real | np.bool_) and math.isfinite(value)):
        raise ValueError(f"the measure {measure.label} must return one finite number, not {value!r:.60}")
    return float(value)


def _wants_data(measure: Any) -> bool:
    """Optional parameters are for the data only if they are named for it."""
    if not takes(measure, 1):
        return True
    return takes(measure, 3) and list(inspect.signature(measure).parameters)[1:2] in (["X"], ["x"])

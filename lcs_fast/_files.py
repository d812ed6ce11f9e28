"""Saving and loading engines and estimators."""

import copy
import os
from typing import Any

from lcs_fast._base.checks import needs_extra, one_of
from lcs_fast._base.operators import Operators
from lcs_fast.gassist import GAssist
from lcs_fast.io.archive import read_archive, write_archive
from lcs_fast.xcsf import XCSF

_ENGINES = {"XCSF": XCSF, "GAssist": GAssist}
_KINDS = (*_ENGINES, "XCSFRegressor", "GAssistClassifier")


def save(model: Any, path: str | os.PathLike[str]) -> None:
    """Write an engine or a fitted estimator to `path`. An existing file is replaced only by one that loads."""
    kind = next((base.__name__ for base in type(model).__mro__ if base.__name__ in _KINDS), None)
    if kind is None:
        raise TypeError(f"save takes one of {', '.join(_KINDS)}, not {type(model).__name__}")
    content = {"kind": kind, "state": model.__getstate__() if kind in _ENGINES else copy.copy(model)._export()}
    write_archive(
        path, content, lambda stream: _read(stream, f"the model was not saved to {path}, as it would not load")
    )


def load(path: str | os.PathLike[str], *, operators: Operators | None = None) -> Any:
    """Read a model that `save` wrote. Nothing in the file is executed, and its arrays are checked.

    A model that learned with `operators` can be inspected without them, but needs the same ones to learn or predict.
    """
    with open(path, "rb") as stream:
        model = _read(stream, f"{path} is not a readable model file")
    if operators is not None:
        if type(model) not in _ENGINES.values():
            raise ValueError(f"{path} holds a {type(model).__name__}, which takes no operators")
        model.operators = operators
    return model


def _read(stream: Any, complaint: str) -> Any:
    try:
        content = read_archive(stream)
        return _build(one_of("its kind", content["kind"], _KINDS), content["state"])
    except ImportError:
        raise
    except Exception as error:  # damage can surface as nearly any exception, in any layer
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{complaint}: {cause}") from error


def _build(kind: str, state: dict[str, Any]) -> Any:
    if kind in _ENGINES:
        engine: Any = object.__new__(_ENGINES[kind])
        engine.__setstate__(state)
        return engine
    with needs_extra("full"):
        from lcs_fast import estimators
    return getattr(estimators, kind)._restore(state)

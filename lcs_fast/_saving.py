"""Saving and loading engines and estimators."""

import contextlib
import os
import signal
import threading
from collections.abc import Iterator
from typing import IO, Any

from lcs_fast._base.operators import Operators
from lcs_fast._base.writing import user_path
from lcs_fast._store.archive import read_archive, write_archive
from lcs_fast.model import Model
from lcs_fast.registry import kind_of, model_class


@contextlib.contextmanager
def _keeping_ctrl_c() -> Iterator[None]:
    """Let Ctrl-C arrive as `KeyboardInterrupt`, even if a library swallows it or raises another error in its place.

    zipfile does the latter when it cannot close a half-written entry, and Python the former in any finalizer.
    """
    handler = signal.getsignal(signal.SIGINT)
    if not callable(handler) or threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupts: list[BaseException] = []

    def remember(number: int, frame: Any) -> None:
        try:
            handler(number, frame)
        except BaseException as interrupt:
            interrupts.append(interrupt)
            raise

    try:
        signal.signal(signal.SIGINT, remember)
        yield
    finally:
        signal.signal(signal.SIGINT, handler)
        if interrupts:
            raise interrupts[0] from None


@_keeping_ctrl_c()
def save(model: Model, path: str | os.PathLike[str]) -> None:
    """Write an engine or a fitted estimator to `path`, as an `.npz` archive without pickle.

    An existing file is replaced only by a complete one that loads, and keeps its permissions. A symbolic link is
    followed, and a read-only file is refused. If `save` is killed, the next one to that path removes its temporary
    file. A leading `~` in the path is the home folder.
    """
    content = {"kind": kind_of(model), "state": model.export_state()}
    write_archive(
        path, content, lambda stream: _read(stream, f"the model was not saved to {path}, as it would not load")
    )


@_keeping_ctrl_c()
def load(path: str | os.PathLike[str], *, operators: Operators | None = None) -> Any:
    """Read a model that `save` wrote. Nothing in the file is executed, and its fields and arrays are checked.

    The model predicts bit for bit as it did before, and XCSF and XCS also go on learning so.

    Parameters
    ----------
    path : str or path
        The file. A leading `~` is the home folder.
    operators : Operators, optional
        The operators that the model learned with, since a file records only their names. Without them, the model can be
        inspected but cannot learn. An XCSF, XCS or UCS also needs them to predict, while an estimator does not.

    Raises
    ------
    ValueError
        If the file is damaged, is no model file, or has a newer format.

    Notes
    -----
    The state in a file has a version of its own, which is 4 for `XCSFRegressor` and 3 for `GAssistClassifier`. All
    earlier versions are read too. A state without a version has version 1.
    """
    with user_path(path).open("rb") as stream:
        model = _read(stream, f"{path} is not a readable model file")
    if operators is None:
        return model
    if hasattr(model, "_restore_operators"):  # scikit-learn lets an estimator's arguments be assigned unchecked
        model._restore_operators(operators)
    elif hasattr(type(model), "operators"):
        model.operators = operators
    else:
        raise ValueError(f"{path} holds a {type(model).__name__}, which takes no operators")
    return model


def _read(stream: IO[bytes], complaint: str) -> Any:
    try:
        content = read_archive(stream)
        return model_class(content["kind"]).import_state(content["state"])
    except ImportError:
        raise
    except Exception as error:  # damage can surface as nearly any exception, in any layer
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise ValueError(f"{complaint}: {cause}") from error

"""Runs in other processes. A worker proves that it has the client's lcs_fast and the user's code, or refuses.

It executes a run as `pickle.loads(order, buffers=[components])`. Only bytes and a standard function travel, so neither
a scheduler nor a worker of another version fails before the run can report the cause.
"""

import functools
import pickle
import sys
import threading
from typing import Any

from lcs_fast._base.version import BUILD
from lcs_fast.sweeps.runs import RefusedError, Result, Run, execute

INSTALLATION = f"lcs_fast {BUILD} on Python {sys.version_info.major}.{sys.version_info.minor}"
_verifying = threading.Lock()


def pack_order(run: Run) -> bytes:
    """Pickle a run without its components, so that loading it executes it."""
    order = _Order(pickle.dumps((run, run.task.identity)))
    left_out: list[pickle.PickleBuffer] = []  # the components take this buffer's place
    return pickle.dumps(order, 5, buffer_callback=left_out.append)


class _Order(bytes):
    """A pickled run, whose own pickle loads as the run's result."""

    def __reduce__(self) -> tuple[Any, ...]:
        return execute_order, (INSTALLATION, pickle.PickleBuffer(b""), bytes(self))


def execute_order(client: str, packed_components: bytes, order: bytes) -> Result:
    """On a worker: execute a run, or raise `RefusedError`."""
    if client != INSTALLATION:
        raise RefusedError(f"it has {INSTALLATION}, and the client {client}. Install the same, and restart it")
    try:
        with _verifying:
            run, identity = pickle.loads(order)
            components, verified = _unpack(bytes(packed_components))
            task = run.task
            task.restore(components)
            if task.evidence.text not in verified:
                task.verify()
                verified.add(task.evidence.text)
    except RefusedError:
        raise
    except ModuleNotFoundError as error:
        advice = "Install it there, or start the worker with it on PYTHONPATH"
        raise RefusedError(f"it lacks the module {error.name!r}. {advice}") from None
    except Exception as error:
        advice = "Give it the same files, and restart it"
        raise RefusedError(f"it cannot load the function ({type(error).__name__}: {error}). {advice}") from None
    if task.identity != identity:
        raise RefusedError("it has another version of the algorithm, or other defaults, than the client")
    return execute(run)


@functools.lru_cache(maxsize=32)
def _unpack(packed: bytes) -> tuple[Any, set[str]]:
    """The set takes the evidence that has been verified. The nonces of the user's code keep sweeps apart."""
    return pickle.loads(packed), set()

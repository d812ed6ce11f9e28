"""Runs in other processes. The worker proves that it has the client's algorithm and function, or refuses.

A worker executes a run as `pickle.loads(order, buffers=[parcel])`. Only bytes and a standard function travel, so
neither a scheduler nor a worker of another version fails before the run can report the cause.
"""

import dataclasses
import functools
import pickle
import secrets
import sys
import threading
from collections.abc import Callable
from typing import Any

import cloudpickle

from lcs_fast._base.version import BUILD
from lcs_fast.sweeps.runs import RefusedError, Result, Run, Shipment, execute

_unpacking = threading.Lock()


def installation() -> str:
    return f"lcs_fast {BUILD} on Python {sys.version_info.major}.{sys.version_info.minor}"


def pack_materials(materials: Shipment) -> bytes:
    return cloudpickle.dumps((secrets.token_hex(8), materials.packed()))  # the word makes each sweep check anew


def pack_order(run: Run) -> bytes:
    bare = dataclasses.replace(run, task=dataclasses.replace(run.task, materials=None))
    return pickle.dumps(_Order(pickle.dumps((bare, run.task.identity))), 5, buffer_callback=lambda _: False)


@dataclasses.dataclass
class _Order:
    content: bytes

    def __reduce__(self) -> tuple[Any, ...]:
        return execute_order, (installation(), pickle.PickleBuffer(b""), self.content)  # the parcel's place


def execute_order(client: str, parcel: bytes, order: bytes) -> Result:
    if client != installation():
        raise RefusedError(f"it has {installation()}, and the client {client}. Install the same, and restart it")
    bare, identity = pickle.loads(order)
    with _unpacking:
        materials, refusals = _unpack(bytes(parcel))
        if isinstance(materials, str):
            raise RefusedError(materials)
        task = dataclasses.replace(bare.task, materials=materials)
        if task.evidence.text not in refusals:
            refusals[task.evidence.text] = _refusal(task.verify)
    if refusal := refusals[task.evidence.text]:
        raise RefusedError(refusal)
    if task.identity != identity:
        raise RefusedError("it has another version of the algorithm, or other defaults, than the client")
    return execute(dataclasses.replace(bare, task=task))


@functools.lru_cache(maxsize=32)
def _unpack(parcel: bytes) -> tuple[Shipment | str, dict[str, str]]:
    """The materials or the reason to refuse them, and room for the verdicts on the tasks that use them."""
    loaded: list[Shipment] = []
    return _refusal(lambda: loaded.append(pickle.loads(parcel)[1])) or loaded[0], {}


def _refusal(step: Callable[[], object]) -> str:
    try:
        step()
    except RefusedError as error:
        return str(error)
    except ModuleNotFoundError as error:
        return f"it lacks the module {error.name!r}. Install it there, or start the worker with it on PYTHONPATH"
    except Exception as error:
        return f"it cannot load the function ({type(error).__name__}: {error}). Give it the same files, and restart it"
    return ""

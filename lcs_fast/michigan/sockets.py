"""Where the core calls a user's operators, and what each may change.

Compiled code reads `if rarely(plugs.ROLE):` as "the user has replaced it". It sets `plugs.running` for the call and for
the check of its result, so that Python can name the operator if either raises.
"""

import collections
import contextlib
import functools
import keyword
import math
from collections.abc import Collection
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._base.operators import Operators, check_operators, functions_of
from lcs_fast._compiler.jit import kernel
from lcs_fast._compiler.simd.bits import signed
from lcs_fast._compiler.sockets import (
    FLAG,
    INTEGER,
    NOTHING,
    OUTPUT,
    OUTPUTS,
    PAIR,
    RANDOM,
    REAL,
    SLOTS,
    VECTOR,
    Plug,
    Socket,
    blaming,
)
from lcs_fast.michigan.state import Classifiers, MichiganState


def _each(operator: Any) -> Any:
    def loop(population: Any, members: Array, out: Array, *arguments: Any) -> None:
        for position in range(len(members)):
            out[position] = operator(population, signed(members[position]), *arguments)

    return loop


@kernel
def _unset(outputs: Array) -> None:
    """So that an operator which forgets to write them is caught."""
    for output in range(len(outputs)):
        outputs[output] = math.nan


def _each_prediction(operator: Any) -> Any:
    def loop(population: Any, members: Array, z: Array, outputs: Array) -> None:
        for position in range(len(members)):
            _unset(outputs[position])
            operator(population, signed(members[position]), z, outputs[position])

    return loop


def _each_update(operator: Any) -> Any:
    def loop(population: Any, members: Array, z: Array, y: Array, residuals: Array, errors: Array) -> None:
        for position in range(len(members)):
            _unset(residuals[position])
            errors[position] = operator(population, signed(members[position]), z, y, residuals[position])

    return loop


_GENES = ("centres", "stretches", "angles", "rotations", "tested", "bits", "weights")
_SOCKETS = {
    Socket("cover", (INTEGER, VECTOR, VECTOR, RANDOM)): _GENES,
    Socket("select", (SLOTS, RANDOM), PAIR): (),
    Socket("crossover", (INTEGER, INTEGER, RANDOM)): (*_GENES, "action"),
    Socket("mutate", (INTEGER, RANDOM)): (*_GENES, "action"),
    Socket("accuracy", (SLOTS, OUTPUT), NOTHING, _each, (INTEGER, REAL)): (),
    Socket("vote", (SLOTS, OUTPUT, REAL), NOTHING, _each, (INTEGER, REAL, REAL)): (),
    Socket("mix", (SLOTS, VECTOR, OUTPUT)): (),
    Socket("observe", (OUTPUT,)): (),
    Socket("distance", (SLOTS, OUTPUT, VECTOR), NOTHING, _each, (INTEGER, VECTOR, REAL)): (),
    Socket("holds", (INTEGER, INTEGER), FLAG): (),
    Socket("predict", (SLOTS, VECTOR, OUTPUTS), NOTHING, _each_prediction, (INTEGER, VECTOR, OUTPUT, NOTHING)): (),
    Socket(
        "update",
        (SLOTS, VECTOR, VECTOR, OUTPUTS, OUTPUT),
        NOTHING,
        _each_update,
        (INTEGER, VECTOR, VECTOR, OUTPUT, REAL),
    ): ("weights", "gains"),
}
ROLES = tuple(socket.role for socket in _SOCKETS)
OPERATOR_NAMES = (*ROLES, "fields", "columns", "n_weights")
PREDICTING = ("mix", "distance", "predict")
# Prediction changes nothing, and the others run at times that a result must not depend on.
WRITING_FIELDS = tuple(role for role in ROLES if role not in (*PREDICTING, "vote", "holds"))

CALL = {socket.role: socket.call for socket in _SOCKETS}
RUNNING = {role: 1 << place for place, role in enumerate(ROLES)}  # bits, since an audit may suspect several


class Plugs:
    """A population's operators, compiled and bound to its arrays. Compiled code takes `record`."""

    def __init__(self, operators: Operators, state: MichiganState, roles: Collection[str] = ROLES) -> None:
        functions, fields = functions_of(operators), tuple(operators.fields)
        self._plugs = {
            socket.role: Plug(socket, functions[socket.role], _view(state, fields, socket.role, writes))
            for socket, writes in _SOCKETS.items()
            if socket.role in functions and socket.role in roles
        }
        addresses = {role: self._plugs[role].address if role in self._plugs else 0 for role in ROLES}
        self.record, self.failed = new_record(**addresses, running=0), False

    def blaming(self) -> contextlib.AbstractContextManager[None]:
        return blaming(self._suspects) if self._plugs else contextlib.nullcontext()

    def _suspects(self) -> str:
        running, self.record.running = self.record.running, 0
        plugs, self.failed = self._plugs.items(), running != 0
        return " or ".join(f"{role}={plug.function.__name__}" for role, plug in plugs if running & RUNNING[role])


def check_for_michigan(given: Operators | None, learner: str, subsumption: bool, kind: Any = Classifiers) -> Operators:
    operators = check_operators(given, learner, OPERATOR_NAMES)
    if operators.distance and subsumption and not operators.holds:
        raise ValueError("a shape of your own needs holds as well as distance, unless subsumption is False")
    for name in operators.fields:
        usable = name.isidentifier() and not keyword.iskeyword(name) and not name.startswith("_")
        if not usable or name in (*kind._fields, "iteration", "count", "index"):
            raise ValueError(f"a field needs a Python name that the population does not have yet, not {name!r}")
    return operators


@functools.cache
def _view_class(names: tuple[str, ...]) -> Any:
    return collections.namedtuple("population", ["params", "iteration", *names])


def _view(state: MichiganState, fields: tuple[str, ...], role: str, writes: Collection[str]) -> Any:
    def shown(array: Array, writable: bool) -> Array:
        view = array.view()
        view.flags.writeable = writable
        return view

    pop, place = state.classifiers, state.counters.dtype.fields["iteration"][1]
    params = type(pop.params)._make([shown(np.array(value), False) for value in pop.params])
    iteration = shown(np.frombuffer(state.counters, np.int64, 1, place).reshape(()), False)
    names = [name for name in pop._fields if name not in ("params", "fields")]
    arrays = [shown(getattr(pop, name), name in (*writes, "scratch")) for name in names]
    own = [shown(np.asarray(field), role in WRITING_FIELDS) for field in pop.fields]
    return _view_class((*names, *fields))(params, iteration, *arrays, *own)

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

from lcs_fast._base.arrays import Array
from lcs_fast._base.operators import Operators, functions_of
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
from lcs_fast.michigan.state import LIVE_PARAMS, Classifiers, MichiganState, Plugs

LARGEST_FLOAT = float(np.finfo(float).max)


@kernel
def all_between(values: Array, low: float, high: float) -> bool:
    """Whether what an operator gave lies within these bounds, which NaN does not."""
    sound = True
    for value in values:
        sound &= (value >= low) & (value <= high)
    return sound


def _each(operator: Any) -> Any:
    def loop(population: Classifiers, members: Array, out: Array, *arguments: Any) -> None:
        for position in range(len(members)):
            out[position] = operator(population, signed(members[position]), *arguments)

    return loop


@kernel
def fill(values: Array, value: float) -> None:
    """Compiled code cannot assign slices."""
    for position in range(len(values)):
        values[position] = value


def _each_prediction(operator: Any) -> Any:
    def loop(population: Classifiers, members: Array, z: Array, outputs: Array) -> None:
        for position in range(len(members)):
            fill(outputs[position], math.nan)  # so that an operator which forgets to write them is caught
            operator(population, signed(members[position]), z, outputs[position])

    return loop


def _each_update(operator: Any) -> Any:
    def loop(population: Classifiers, members: Array, z: Array, y: Array, residuals: Array, errors: Array) -> None:
        for position in range(len(members)):
            fill(residuals[position], math.nan)
            errors[position] = operator(population, signed(members[position]), z, y, residuals[position])

    return loop


# Each operator's socket, and the parts of the population that it may write.
_GENES = ("conditions", "weights")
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
(
    call_cover,
    call_select,
    call_crossover,
    call_mutate,
    call_accuracy,
    call_vote,
    call_mix,
    call_observe,
    call_distance,
    call_holds,
    call_predict,
    call_update,
) = (socket.call for socket in _SOCKETS)

# The values of `plugs.running` are bits, since a check may suspect several operators.
_BITS = {socket.role: 1 << place for place, socket in enumerate(_SOCKETS)}
COVER, SELECT, CROSSOVER, MUTATE, ACCURACY, VOTE, MIX, OBSERVE, DISTANCE, HOLDS, PREDICT, UPDATE = _BITS.values()
PREDICTING = MIX | DISTANCE | PREDICT
# Prediction changes nothing, and the others run at times that a result must not depend on.
WRITING_FIELDS = ~(PREDICTING | VOTE | HOLDS)

OPERATOR_NAMES = (*_BITS, "fields", "columns", "n_weights")


class BoundOperators:
    """Those of the operators whose bits are in `roles`, compiled and bound to a population's arrays."""

    def __init__(self, operators: Operators, state: MichiganState, roles: int) -> None:
        _check_field_names(operators.fields, state.classifiers)
        functions = functions_of(operators)
        self._plugged = {
            socket.role: Plug(socket, functions[socket.role], _view(state, operators.fields, socket.role, writes))
            for socket, writes in _SOCKETS.items()
            if socket.role in functions and _BITS[socket.role] & roles
        }
        self.plugs = Plugs.new(**{role: plug.address for role, plug in self._plugged.items()})
        self.failed = False  # whether an operator caused the last exception

    def blaming(self) -> contextlib.AbstractContextManager[None]:
        """Return a context that puts the running operator's name into the message of an exception."""
        return blaming(self._suspects) if self._plugged else contextlib.nullcontext()

    def _suspects(self) -> str:
        running = self.plugs.running
        self.plugs.running = 0
        self.failed = running != 0
        named = (f"{role}={plug.function.__name__}" for role, plug in self._plugged.items() if running & _BITS[role])
        return " or ".join(named)


def _check_field_names(fields: Collection[str], pop: Classifiers) -> None:
    genes = [name for name, part in pop.conditions._asdict().items() if isinstance(part, np.ndarray)]
    taken = {*pop._fields, *genes, "iteration", "count", "index"}
    if not pop.params.n_actions:
        taken -= {"action", "input", "vacated"}
    for name in fields:
        if not name.isidentifier() or keyword.iskeyword(name) or name.startswith("_") or name in taken:
            raise ValueError(f"a field needs a Python name that the population does not have yet, not {name!r}")


@functools.cache
def _view_class(*names: str) -> Any:
    return collections.namedtuple("population", names)


def _view(state: MichiganState, fields: Collection[str], role: str, writes: Collection[str]) -> Any:
    """Return an operator's `population`. The conditions' arrays and the user's fields are attributes of their own."""
    pop = state.classifiers
    parts = {name: _shown(part, name in (*writes, "scratch")) for name, part in pop._asdict().items()}
    parts |= parts["conditions"]._asdict()
    place = state.counters.dtype.fields["iteration"][1]  # type: ignore[attr-defined]
    parts["iteration"] = _shown(np.frombuffer(state.counters, np.int64, 1, place).reshape(()), False)  # type: ignore[call-overload]
    live = {name: parts["live_params"][place, ...] for place, name in enumerate(LIVE_PARAMS)}
    parts["params"] = parts["params"]._replace(**live)
    del parts["fields"]
    for name, field in zip(fields, pop.fields, strict=True):
        parts[name] = _shown(field, bool(_BITS[role] & WRITING_FIELDS))
    return _view_class(*parts)(**parts)


def _shown(part: Any, writable: bool) -> Any:
    """Return views of an array or of a NamedTuple's parts. A number becomes an array without axes."""
    if isinstance(part, tuple):
        return part._make(_shown(inner, writable) for inner in part)  # type: ignore[attr-defined]
    view = np.asarray(part).view()
    view.flags.writeable = writable
    return view

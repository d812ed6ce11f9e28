"""The Python side of a population: making its arrays, binding operators to them, and calling compiled code on them."""

import copy
import dataclasses
import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.handles import Handle
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast._compiler.templates import Template
from lcs_fast.kernels.index import with_own_scratch
from lcs_fast.kernels.roulette import new_wheel
from lcs_fast.kernels.slots import new_slots
from lcs_fast.michigan.audit import audit_operators, needs_audit
from lcs_fast.michigan.params import Settings
from lcs_fast.michigan.population import fill_lookups
from lcs_fast.michigan.predictors import PREDICTORS
from lcs_fast.michigan.predictors.dispatch import update_routines
from lcs_fast.michigan.representations import Representation
from lcs_fast.michigan.sockets import PREDICTING, BoundOperators
from lcs_fast.michigan.state import LIVE_PARAMS, SPARE_SLOTS, Classifiers, Counters, MichiganState, Workspace

_BYTES_PER_SLOT = 200  # of its statistics, its bookkeeping and its share of a workspace
_ALL_ROLES = -1
_FIRST_LIVE_PARAMS = 1e-200, 0.2, 0.0, 1.0  # where they are left to follow the payoffs


def new_classifiers(representation: Representation, params: Settings, operators: Operators) -> Classifiers:
    """Return an empty population, after checking that it fits in memory."""
    rows = params.population_size + SPARE_SLOTS
    n_weights = max(params.n_features, operators.n_weights)
    n_gains = n_weights if list(PREDICTORS.values())[params.predictor_number].has_gains else 0
    model_bytes = 8 * (params.n_outputs * (n_weights + 1) + n_gains**2)
    must_fit_in_memory(
        rows * (_BYTES_PER_SLOT + model_bytes + representation.bytes_per_slot(params.n_inputs)),
        f"population_size={params.population_size:,} with {params.n_inputs} inputs",
        "lower population_size, or choose a simpler condition or predictor",
    )
    conditions = representation.new(rows, params.n_inputs)
    given = [getattr(params, name) for name in LIVE_PARAMS]
    counts = ("action", "numerosity", "experience", "time_stamp", "vacated")
    return Classifiers(
        params=params,
        live_params=np.where(np.isnan(given), _FIRST_LIVE_PARAMS, given),
        conditions=conditions,
        weights=aligned_array((rows, params.n_outputs, n_weights), float),
        gains=aligned_array((rows, n_gains, n_gains), float),
        fields=np.zeros((len(operators.fields), rows)),
        input_origins=conditions.centres if params.centred else np.zeros((0, 0)),
        input=np.zeros(params.n_inputs),
        scratch=np.zeros(max(rows, 2 * n_weights, params.n_inputs)),
        **{name: aligned_array((rows,), float) for name in ("fitness", "error", "set_size")},
        **{name: aligned_array((rows,), np.int64) for name in counts},
    )


@dataclass(eq=False)
class Core:
    """A population that is ready to run. Its lookups are made anew from the fields, also by `dataclasses.replace`."""

    representation: Representation
    classifiers: Classifiers
    counters: Counters
    random: Array
    operators: Operators

    def __post_init__(self) -> None:
        pop = self.classifiers
        size = pop.params.population_size
        for_closest = bool(self.counters.condensing and pop.params.closest_matching)
        index = self.representation.new_index(pop.conditions, for_closest)
        self._bind(MichiganState(pop, self.counters, self.random, new_slots(size), index, new_wheel(size)), _ALL_ROLES)
        if self.counters.macroclassifiers:
            self.run(fill_lookups)

    def _bind(self, state: MichiganState, roles: int) -> None:
        rows, n_outputs, _ = state.classifiers.weights.shape
        params = state.classifiers.params
        self.state = state
        self.calls: dict[Template, Any] = {}  # those that are ready, with their handles
        self._idle: list[Core] = []
        self._handle: Handle | None = None
        self.bound = BoundOperators(self.operators, state, roles)
        self.work = Workspace(
            plugs=self.bound.plugs,
            members=np.empty(rows, np.uint32),
            weights=np.empty(rows),
            outputs=np.empty((rows, n_outputs)),
            errors=np.empty(rows),
            others=np.empty(rows, np.uint32),
            values=np.empty(rows),
            input=np.empty(params.n_inputs),
            probe=np.empty(params.n_predictor_inputs or params.n_inputs),
            answers=np.empty((2, params.n_actions or n_outputs)),
            initial_fields=np.array(list(self.operators.fields.values()), float),
        )

    @property
    def classes(self) -> tuple[type, type]:
        """The classes for which a `Template` is compiled."""
        return type(self.classifiers.params), type(self.classifiers.conditions)

    def prepare(self, loop: Template, view: tuple[Any, ...], *examples: Any) -> None:
        """Compile a learner's loop and the routines that it needs. Its calls then begin with a handle of `view`."""
        plugs = self.work.plugs
        for name, address in update_routines(self.classes, self.classifiers, self.work).items():
            plugs[name] = address
        if needs_audit(self.operators):
            plugs.audit = audit_operators.compiled(self.classes, self.state, self.work, self.work.input)
        self._compile(loop, (Handle(view),), examples)

    def run(self, template: Template, *arguments: Any) -> Any:
        """Call a template with a handle of (state, work), and then the arguments, whose types must never vary."""
        call = self.calls.get(template) or self._compile(template, (), arguments)
        with self.bound.blaming():
            return call(*arguments)

    def _compile(self, template: Template, handles: tuple[Handle, ...], examples: tuple[Any, ...]) -> Any:
        self._handle = self._handle or Handle((self.state, self.work))
        compiled = template.compiled(self.classes, self._handle, *handles, *examples)
        self.calls[template] = functools.partial(compiled, self._handle, *handles)
        return self.calls[template]

    def predict(self, template: Template, *arguments: Any) -> Any:
        """`run` for any number of threads: each borrows a core with the same population and its own scratch space."""
        try:
            core = self._idle.pop()
        except IndexError:
            state = self.state
            pop = state.classifiers._replace(scratch=np.empty_like(state.classifiers.scratch))
            core = copy.copy(self)
            core._bind(state._replace(classifiers=pop, index=with_own_scratch(state.index)), PREDICTING)
        result = core.run(template, *arguments)
        self._idle.append(core)
        if template not in self.calls:
            self._compile(template, (), arguments)
        return result

    def repair(self) -> None:
        """Bring whatever an operator spoilt within its limits, and make the lookups anew."""
        pop = self.classifiers
        limits = {**self.representation.limits, "action": (0, max(pop.params.n_actions - 1, 0))}
        for name, part in (pop._asdict() | pop.conditions._asdict()).items():
            if isinstance(part, np.ndarray):
                part[~np.isfinite(part)] = 0
            if name in limits:
                part.clip(*limits[name], out=part)
        self.counters.wheel_mean = 0.0
        vars(self).update(vars(dataclasses.replace(self)))

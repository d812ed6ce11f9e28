"""The Python side of the core: making its buffers, and binding operators to them."""

import math
from collections.abc import Collection
from typing import Any, NamedTuple, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.kernels import measuring
from lcs_fast.kernels.index import MatchIndex, new_index, share_index
from lcs_fast.kernels.roulette import new_wheel
from lcs_fast.kernels.sieve import new_sieve
from lcs_fast.kernels.slots import new_slots
from lcs_fast.kernels.variation import LARGEST_STRETCH, SMALLEST_STRETCH
from lcs_fast.michigan import population, stability
from lcs_fast.michigan.conditions import dispatch as conditions
from lcs_fast.michigan.predictors import dispatch as predictors
from lcs_fast.michigan.predictors import linear_rls
from lcs_fast.michigan.sockets import PREDICTING, ROLES, Plugs
from lcs_fast.michigan.state import SLOT_ARRAYS, SPARE_SLOTS, Classifiers, MichiganState, Workspace

Shapes = dict[str, tuple[int, ...]]

_TYPES: dict[str, type] = dict.fromkeys(("numerosity", "experience", "time_stamp", "action"), np.int64)
_TYPES |= {"tested": np.uint64, "bits": np.uint64}


class Layout(NamedTuple):
    """All that decides the buffers' shapes."""

    settings: Any  # MichiganSettings, or a learner's extension of them
    shapes: Shapes
    operators: dict[str, Any]  # as described in a model file


def shared_settings(params: Any, condition: str, n_predictor_inputs: int, centred: bool) -> dict[str, Any]:
    """The fields of `MichiganSettings` that follow from a learner's parameters."""
    return {
        "condition": conditions.NAMES.index(condition),
        "shape": conditions.KINDS[condition].shape,
        "predictor": predictors.NAMES.index(params.predictor),
        "n_features": predictors.KINDS[params.predictor].n_features(n_predictor_inputs),
        "centred": centred,
        "rank_scale": math.log1p(-params.tournament_fraction) if params.tournament_fraction < 1 else 0.0,
        **stability.safeguards(params, centred),
    }


def shapes_of_a_slot(condition: str, predictor: str, n_inputs: int, n_outputs: int, n_weights: int) -> Shapes:
    turning = n_inputs * conditions.KINDS[condition].rotates
    return dict.fromkeys(SLOT_ARRAYS, ()) | {
        "centres": (n_inputs,),
        "stretches": (n_inputs,),
        "angles": (math.comb(turning, 2),),
        "rotations": (turning, turning),
        "weights": (n_outputs, n_weights),
        "gains": (n_weights * predictors.KINDS[predictor].has_gains,) * 2,
    }


def check_memory(population_size: int, shapes: Shapes, bookkeeping: int, n_inputs: int) -> None:
    """`bookkeeping` is a slot's bytes beside its arrays."""
    must_fit_in_memory(
        (population_size + SPARE_SLOTS) * (8 * sum(map(math.prod, shapes.values())) + bookkeeping),
        f"population_size={population_size:,} with {n_inputs} inputs",
        "lower population_size, or choose a simpler condition or predictor",
    )


def new_classifiers(layout: Layout, n_fields: int, kind: Any = Classifiers, **others: Array) -> Any:
    settings, shapes, _ = layout
    rows = settings.population_size + SPARE_SLOTS
    arrays = {name: aligned_array((rows, *shape), _TYPES.get(name, float)) for name, shape in shapes.items()}
    scratch = np.zeros(max(rows, 2 * shapes["weights"][1], *shapes["centres"]))
    return kind(settings, **arrays, fields=np.zeros((n_fields, rows)), scratch=scratch, **others)


class Core:
    """A state, with one thread's workspace and the operators that are bound to both."""

    fill_lookups = staticmethod(population.fill_lookups)

    def __init__(self, state: MichiganState, operators: Operators, roles: Collection[str] = ROLES) -> None:
        self.state, self.operators = state, operators
        self._idle: list[Core] = []
        self.plugs = Plugs(operators, state, roles)
        rows, n_outputs, _ = state.classifiers.weights.shape
        self.work = Workspace(
            plugs=self.plugs.record,
            members=np.empty(rows, np.uint32),
            weights=np.empty(rows),
            outputs=np.empty((rows, n_outputs)),
            errors=np.empty(rows),
            others=np.empty(rows, np.uint32),
            values=np.empty(rows),
            batch=aligned_array(linear_rls.WORK_SHAPE, float),
            squares=aligned_array(measuring.WORK_SHAPE, float),
            initial_fields=np.array(list(operators.fields.values()), float),
        )

    @classmethod
    def around(cls, pop: Classifiers, counters: Any, random: Array, operators: Operators) -> Self:
        """With lookups made anew from the classifiers."""
        (rows, n), size = pop.centres.shape, pop.params.population_size
        index, sieve = cls.new_index(pop, counters), new_sieve(rows if pop.rotations.size else 0, n)
        core = cls(MichiganState(pop, counters, random, new_slots(size), index, sieve, new_wheel(size)), operators)
        if counters.macroclassifiers:
            core.run(cls.fill_lookups)
        return core

    @staticmethod
    def new_index(pop: Classifiers, counters: Any) -> MatchIndex:
        rows, n = pop.centres.shape
        # Boxes of about five times the volume nearly always hold the closest copies, which spares the scan.
        reach = 5 ** (1 / n) if counters.condensing and pop.params.closest_matching else 1.0
        return new_index(rows, n, reach=reach, shape=pop.params.shape)

    def with_operators(self, operators: Operators) -> Self:
        return self.around(self.state.classifiers, self.state.counters, self.state.random, operators)

    def predict(self, compiled: Any, *arguments: Any) -> None:
        """`run` for any number of threads: each borrows a core with the same population and its own scratch space."""
        try:
            core = self._idle.pop()
        except IndexError:
            pop = self.state.classifiers._replace(scratch=np.empty_like(self.state.classifiers.scratch))
            sieve = self.state.sieve._replace(point=np.empty_like(self.state.sieve.point))
            state = self.state._replace(classifiers=pop, index=share_index(self.state.index), sieve=sieve)
            core = type(self)(state, self.operators, PREDICTING)
        core.run(compiled, *arguments)
        self._idle.append(core)

    def run(self, compiled: Any, *arguments: Any) -> None:
        with self.plugs.blaming():
            compiled(self.state, self.work, *arguments)

    def iterate(self, compiled: Any, *arguments: Any) -> None:
        """`run` for a learning loop. If an operator fails, its iteration does not count, and the state stays usable."""
        try:
            self.run(compiled, *arguments)
        except Exception:
            if self.plugs.failed:
                self.state.counters.iteration -= 1
                self.repair()
            raise

    def repair(self) -> None:
        """Bring whatever an operator spoilt within its limits, and make the lookups anew."""
        pop = self.state.classifiers
        for array in (pop.centres, pop.stretches, pop.angles, pop.weights, pop.gains, pop.fields):
            array[~np.isfinite(array)] = 0.0
        pop.centres.clip(0, 1, out=pop.centres)
        pop.stretches.clip(SMALLEST_STRETCH, LARGEST_STRETCH, out=pop.stretches)
        self.state.counters.wheel_mean = 0.0
        vars(self).update(vars(self.with_operators(self.operators)))

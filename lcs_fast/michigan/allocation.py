"""The Python side of the core: making its buffers, and binding operators to them."""

import math
from collections.abc import Collection
from typing import Any, Self

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.operators import Operators
from lcs_fast._compiler.simd.memory import aligned_array
from lcs_fast.kernels import measuring
from lcs_fast.kernels.index import new_index, share_index
from lcs_fast.kernels.roulette import new_wheel
from lcs_fast.kernels.sieve import new_sieve
from lcs_fast.kernels.slots import new_slots
from lcs_fast.kernels.variation import LARGEST_STRETCH, SMALLEST_STRETCH
from lcs_fast.michigan import population
from lcs_fast.michigan.conditions import dispatch as conditions
from lcs_fast.michigan.predictors import dispatch as predictors
from lcs_fast.michigan.predictors import linear_rls
from lcs_fast.michigan.sockets import PREDICTING, ROLES, Plugs
from lcs_fast.michigan.state import SLOT_ARRAYS, SPARE_SLOTS, Classifiers, MichiganSettings, MichiganState, Workspace

Shapes = dict[str, tuple[int, ...]]

_WHOLE = ("numerosity", "experience", "time_stamp")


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


def new_classifiers(settings: MichiganSettings, shapes: Shapes, n_fields: int) -> Classifiers:
    rows = settings.population_size + SPARE_SLOTS
    arrays = {
        name: aligned_array((rows, *shape), np.int64 if name in _WHOLE else float) for name, shape in shapes.items()
    }
    scratch = np.zeros(max(rows, 2 * shapes["weights"][1], *shapes["centres"]))
    return Classifiers(settings, **arrays, fields=np.zeros((n_fields, rows)), scratch=scratch)


class Core:
    """A state, with one thread's workspace and the operators that are bound to both."""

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
        settings, (rows, n) = pop.params, pop.centres.shape
        # Boxes of about five times the volume nearly always hold the closest copies, which spares the scan.
        reach = 5 ** (1 / n) if counters.condensing and settings.closest_matching else 1.0
        index, size = new_index(rows, n, reach=reach, shape=settings.shape), settings.population_size
        sieve = new_sieve(rows if pop.rotations.size else 0, n)
        core = cls(MichiganState(pop, counters, random, new_slots(size), index, sieve, new_wheel(size)), operators)
        if counters.macroclassifiers:
            core.run(population.fill_lookups)
        return core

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
                self._repair()
            raise

    def _repair(self) -> None:
        """Bring whatever an operator spoilt within its limits, and make the lookups anew."""
        pop = self.state.classifiers
        for array in (pop.centres, pop.stretches, pop.angles, pop.weights, pop.gains, pop.fields):
            array[~np.isfinite(array)] = 0.0
        pop.centres.clip(0, 1, out=pop.centres)
        pop.stretches.clip(SMALLEST_STRETCH, LARGEST_STRETCH, out=pop.stretches)
        self.state.counters.wheel_mean = 0.0
        vars(self).update(vars(self.with_operators(self.operators)))

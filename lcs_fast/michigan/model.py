"""What the models of all Michigan-style learners share: their state, and its storage."""

import copy
import copyreg
import dataclasses
from collections.abc import Mapping
from typing import Any, ClassVar, Generic, Self, TypeVar

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import resolve_seed
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._base.operators import Operators, check_description, check_operators, describe, require_operators
from lcs_fast._store.migrations import State
from lcs_fast.kernels.random import random_state
from lcs_fast.michigan import editing, storage
from lcs_fast.michigan.core import Core, new_classifiers
from lcs_fast.michigan.curve import CURVE_WINDOW, POINT_FIELDS, Recording, Window
from lcs_fast.michigan.driver import Driver
from lcs_fast.michigan.params import MichiganParams, new_settings
from lcs_fast.michigan.representations import Representation
from lcs_fast.michigan.snapshot import Snapshot
from lcs_fast.michigan.sockets import OPERATOR_NAMES
from lcs_fast.michigan.state import Counters
from lcs_fast.model import Model

Params = TypeVar("Params", bound=MichiganParams)


class MichiganModel(Driver, Model, Generic[Params]):
    """The base of XCSF, XCS and UCS. It holds what a user reads, assigns and stores.

    A learner sets the class attributes below, and defines the methods here and in `Driver` that raise
    NotImplementedError.
    """

    _params_class: ClassVar[Any]
    _settings_class: ClassVar[Any]
    _population_class: ClassVar[Any]
    _stored_arguments: ClassVar[tuple[str, ...]]  # those of the constructor that say what the model's inputs are
    _operator_names: ClassVar[tuple[str, ...]] = OPERATOR_NAMES
    _window_class: ClassVar[type[Window]] = Window
    _point_fields: ClassVar[tuple[str, ...]] = POINT_FIELDS

    def __init__(
        self,
        params: Params,
        representation: Representation,
        seed: int | None,
        operators: Operators | None,
        **sizes: int,
    ) -> None:
        self._params = params
        self._settings = new_settings(self._settings_class, params, **sizes)
        self.seed = resolve_seed(seed)
        operators = self._checked_operators(operators)
        self._needed_operators = describe(operators)
        classifiers = new_classifiers(representation, self._settings, operators)
        self._core = Core(representation, classifiers, Counters.new(), self._random_stream(0), operators)
        self._recording = self._new_recording()
        super().__init__()

    @classmethod
    def _check_params(cls, params: Any) -> None:
        if not isinstance(params, cls._params_class | None):
            raise TypeError(f"params must be {cls._params_class.__name__}, not {type(params).__name__}")

    def _random_stream(self, number: int) -> Array:
        return random_state(np.random.SeedSequence(self.seed, spawn_key=(number,)))

    def _new_recording(self) -> Recording:
        first_column = len(self._point_fields)
        points = np.zeros((0, first_column + len(self._needed_operators.get("columns", ()))))
        return Recording(self._window_class.new(), points, first_column)

    # What a user reads and assigns.

    @property
    def params(self) -> Params:
        """The parameters, which cannot change."""
        return self._params

    @property
    def n_inputs(self) -> int:
        """How many inputs the conditions see."""
        return self._settings.n_inputs

    @property
    def population(self) -> Any:
        """A read-only copy of the rules: a `Population` in XCSF, a `RulePopulation` in XCS, or a `UCSPopulation`.

        Assign a population to continue from its rules. It may be an edited copy, or come from another model with the
        same `condition` and `offset`. The arrays are checked first, and identical rules are merged.

        You can also assign a dictionary with some of the arrays, in which one number may stand for all rows. It needs
        `centres` and `stretches`, or for bits `conditions`, which may be strings such as "01#". XCS also needs
        `action`, and accepts `prediction` in place of `weights`. UCS needs `n_tests`, `attributes`, `low`, `high` and
        `action`.
        """
        with self._turns.take():
            pop = self._core.classifiers
            slots = np.flatnonzero(pop.numerosity)
            fields = dict(zip(self.operators.fields, pop.fields[:, slots], strict=True))
            return self._population_class(self.params.condition, **self._rows(slots), fields=fields)

    @population.setter
    def population(self, classifiers: Snapshot | Mapping[str, Any]) -> None:
        with self._turns.take(writing=True):
            arrays = editing.as_arrays(classifiers, self._core, self.params.condition)
            self._restore(self._edited(self.to_state(), arrays))

    @property
    def operators(self) -> Operators:
        """The `Operators` that replace steps of this model.

        A model file does not hold their code, so after loading one, assign the operators that it was saved with. To
        continue with different ones, make a new model and assign it this one's `population`.
        """
        return self._core.operators

    @operators.setter
    def operators(self, operators: Operators) -> None:
        operators = self._checked_operators(operators)
        require_operators(self._needed_operators, operators)
        with self._turns.take(writing=True):
            self._core = dataclasses.replace(self._core, operators=operators)

    @property
    def needed_operators(self) -> dict[str, Any]:
        """What a model file records of the operators: each function's name, and the fields and columns."""
        return copy.deepcopy(self._needed_operators)

    def _rows(self, slots: Array) -> dict[str, Array]:
        return storage.read_rows(self._core, slots)

    def _curve_arrays(self) -> dict[str, Any]:
        """Return a copy of each field of the curve's points, with `iteration` and the user's `columns`."""
        with self._turns.take():
            count = self.iteration // CURVE_WINDOW
            series = self._recording.points[:count].T.copy()
        arrays: dict[str, Any] = dict(zip(self._point_fields, series, strict=False))
        columns = series[len(arrays) :]
        return arrays | {
            "iteration": CURVE_WINDOW * np.arange(1, count + 1),
            "macroclassifiers": arrays["macroclassifiers"].astype(np.int64),
            "columns": dict(zip(self._needed_operators.get("columns", ()), columns, strict=True)),
        }

    def _checked_operators(self, given: Operators | None) -> Operators:
        operators = check_operators(given, type(self).__name__, self._operator_names)
        subsumes = self._settings.subsumption or self._settings.action_set_subsumption
        if operators.distance and subsumes and not operators.holds:
            raise ValueError("a shape of your own needs holds as well as distance, unless subsumption is False")
        return operators

    # Storage.

    def to_state(self) -> State:
        with self._turns.take():
            slots = np.flatnonzero(self._core.classifiers.numerosity)
            return {
                "params": dataclasses.asdict(self.params),
                **{name: getattr(self, name) for name in self._stored_arguments},
                "seed": self.seed,
                "operators": self._needed_operators,
                **self._rows(slots),
                **storage.export_core(self._core, slots, self._recording),
                **self._export_own(),
            }

    @classmethod
    def from_state(cls, state: State) -> Self:
        needed = check_description(state["operators"], OPERATOR_NAMES)
        # Until it is given its operators, a model has their fields, so that it can be inspected.
        operators = state.get("code") or Operators(
            fields=needed.get("fields", {}), n_weights=needed.get("n_weights", 1)
        )
        arguments = cls._arguments_from(state)
        # A user's subclass may have another constructor, so that of the learner itself is called.
        learner: Any = next(base for base in cls.__mro__ if "_stored_arguments" in vars(base))
        model = cls.__new__(cls)
        learner.__init__(model, cls._params_class(**state["params"]), **arguments, operators=operators)
        model._needed_operators = needed
        model._restore(state)
        return model

    @classmethod
    def _arguments_from(cls, state: State) -> dict[str, Any]:
        """Return the constructor's arguments, but for the parameters and the operators."""
        return {name: state[name] for name in (*cls._stored_arguments, "seed")}

    def _restore(self, state: State) -> None:
        """Check what was learned in a state, and take it over in one step, so that an interruption mixes nothing."""
        core = storage.import_core(self._core, state)
        recording = storage.import_recording(self._new_recording(), core.counters.iteration, state)
        last_look = core.counters.iteration, core.counters.covers
        vars(self).update(self._import_own(core, state), _core=core, _recording=recording, _last_look=last_look)

    def _export_own(self) -> State:
        """Return what the learner stores beside the core."""
        raise NotImplementedError

    def _import_own(self, core: Core, state: State) -> dict[str, Any]:
        """Return the learner's own attributes, by name, from a state that may be damaged."""
        raise NotImplementedError

    def _edited(self, state: State, arrays: dict[str, Any]) -> State:
        """Return the state with the user's classifiers."""
        return editing.with_classifiers(state, arrays, self._core)

    def __reduce_ex__(self, protocol: Any) -> Any:
        """Unlike a model file, a pickle or a copy also takes the operators themselves."""
        state = self.export_state()
        if self._needed_operators and describe(self.operators) == self._needed_operators:
            state["code"] = self.operators
        return copyreg.__newobj__, (type(self),), state  # type: ignore[attr-defined]

    @one_at_a_time
    def __setstate__(self, state: State) -> None:
        self._become(self.import_state(state))

    def _become(self, new: "MichiganModel[Any]") -> None:
        """Take over another model's state in one step."""
        new._turns = vars(self).get("_turns", new._turns)  # another thread may be predicting
        with new._turns.take(writing=True):
            vars(self).update(vars(new))

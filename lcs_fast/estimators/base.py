"""What all estimators that predict share: their engine's parameters and operators, safe refitting, and storage."""

import copy
import dataclasses
from collections.abc import Mapping
from typing import Annotated, Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_is_fitted

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import known_names, whole_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.operators import Operators, check_description, check_operators, describe, require_operators
from lcs_fast._base.parameters import Parameters
from lcs_fast._store.codec import Shape, Within, decode, encode
from lcs_fast._store.migrations import State, migrate
from lcs_fast.estimators.encoding import Column, TableEncoder
from lcs_fast.estimators.reading import TableReader
from lcs_fast.io import limits
from lcs_fast.model import Model
from lcs_fast.ucs import UCS
from lcs_fast.xcsf import XCSF

_NESTED = "params__"

# These steer a population's evolution, and play no part in a prediction.
EVOLVING_ROLES = ("cover", "select", "crossover", "mutate", "accuracy", "vote", "observe", "fields", "columns")


@dataclasses.dataclass(frozen=True)
class MissingOperators:
    """The `operators` of a model that was loaded without them. Unlike None, this stops a fit, also that of a clone."""

    names: dict[str, Any]


@dataclasses.dataclass(frozen=True)
class _Schema:
    """The part of the stored state that all estimators have."""

    seed: Annotated[int, Within("[0, inf)")]
    feature_names: Annotated[list[str], Shape("features")] | None
    labels: Annotated[list[str], Shape("features")] | None
    columns: tuple[Column, ...]


@dataclasses.dataclass(frozen=True)
class _Source:
    """The entries of `table_source` that the commands rely on."""

    target: str
    columns: list[str]
    missing: list[str]
    units: dict[str, Any]


class TableEstimator(Model, TableReader):
    """The base of estimators that take tables as they come.

    A subclass keeps all that it has learned in one dataclass, `_learned`, which is stored by the codec and read back
    by `_decode`. Its `fit` works on a shallow copy, and ends with `_adopt`. Its engines get what
    `_use_operators` returns.
    """

    params: dict[str, Any] | None
    screening: bool = True  # for a pickle from before this argument
    operators: Operators | MissingOperators | None = None  # likewise
    _needed_operators: Mapping[str, Any] = {}
    _learned: Any
    _source: dict[str, Any] | None = None
    _engine_parameters: ClassVar[type[Parameters]]
    _roles: ClassVar[tuple[str, ...]] = ()  # of the operators that it takes; predictions must need none of them
    _refused_roles: ClassVar[Mapping[str, str]] = {}  # the engine's other roles, each with the reason and some advice

    @property
    def columns_(self) -> tuple[Column, ...]:
        """The columns that the model reads, each with its `position` in X, its `name`, and `categories` or None."""
        check_is_fitted(self)
        return self._encoder.columns

    @property
    def table_source(self) -> dict[str, Any] | None:
        """For a model of a file, its `target`, `columns`, `units` and words for `missing`. `lcs_fast.save` keeps it."""
        return self._source

    @table_source.setter
    def table_source(self, source: dict[str, Any] | None) -> None:
        if source is not None:
            decode(_Source, {"missing": [], "units": {}} | decode(dict[str, Any], source, "source"))
        self._source = source

    @property
    def needed_operators(self) -> dict[str, Any]:
        """What a model file records of the operators that the model learned with: names, and never code."""
        return copy.deepcopy(dict(self._needed_operators))

    def set_params(self, **params: Any) -> Self:
        """Set arguments. `params__NAME` sets one engine parameter, in a copy of `params`.

        So a search can tune the engine, as in `GridSearchCV(XCSFRegressor(), {"params__beta": [0.05, 0.1]})`.
        """
        changes = {name.removeprefix(_NESTED): params.pop(name) for name in list(params) if name.startswith(_NESTED)}
        known_names("engine parameter", changes, [field.name for field in dataclasses.fields(self._engine_parameters)])
        super().set_params(**params)
        if changes:
            self.params = self._engine_changes() | changes
        return self

    def _fitted(self) -> Self:
        """Return the model as it stands, which a fit in another thread will not change."""
        model = copy.copy(self)
        if not model.__sklearn_is_fitted__():  # scikit-learn takes longer to find that out
            check_is_fitted(model)
        return model

    def _engine_changes(self) -> dict[str, Any]:
        if not isinstance(self.params, dict | None):
            raise ValueError(f"params must be a dictionary of engine parameters, not {type(self.params).__name__}")
        return self.params or {}

    def _checked_operators(self, given: Any) -> Operators:
        name = type(self).__name__
        if isinstance(given, MissingOperators):
            raise ValueError(
                f"this {name} was saved with the operators {given.names}, and needs them to learn: pass them to "
                "lcs_fast.load(path, operators=...), or choose others or None with set_params and fit anew"
            )
        if not isinstance(given, Operators | None):  # a ValueError, as for any bad argument of an estimator
            raise ValueError(f"operators must be lcs_fast.Operators, not {type(given).__name__}")
        for role in describe(given or Operators()):
            if role in self._refused_roles:
                raise ValueError(f"{name} cannot use the operator {role}: {self._refused_roles[role]}")
        return check_operators(given, name, self._roles)

    def _use_operators(self, going_on: bool = False) -> Operators:
        """Return the checked operators for this draft's engines. A model that goes on must keep their names."""
        operators = self._checked_operators(self.operators)
        if going_on and not self._learned_with(operators):
            raise ValueError(
                f"partial_fit must go on with the model's operators, {self._needed_operators or None}, "
                f"not {self.operators}: set them again, or call fit to start anew"
            )
        if going_on:
            self._connect(operators)
        self._needed_operators = describe(operators)
        return operators

    def _learned_with(self, operators: Any) -> bool:
        if not isinstance(operators, Operators) or describe(operators) != self._needed_operators:
            return False
        return list(operators.fields) == list(self._needed_operators.get("fields", ()))

    def _restore_operators(self, given: Any) -> None:
        """Take back the operators that a model file names, for `lcs_fast.load`."""
        operators = self._checked_operators(given)
        require_operators(self.needed_operators, operators)
        self._connect(operators)
        self.operators = operators

    def _connect(self, operators: Operators) -> None:
        engine = self._kept_engine()
        if engine and engine.operators != operators:
            engine.operators = operators

    def _kept_engine(self) -> UCS | XCSF | None:
        """Return the engine within `_learned`, if there is one."""
        return None

    def _one_row(self, row: Any) -> Array:
        table = self._table(self._as_one_row(row))
        if len(table) != 1:
            raise ValueError(f"explain takes one row, not {len(table):,}")
        return table

    def _as_one_row(self, row: Any) -> Any:
        """Return a Series, a dictionary or a sequence as a table. A table stays as it is."""
        names = list(getattr(self, "feature_names_in_", ()))
        if isinstance(row, pd.Series | Mapping):
            if absent := [name for name in names if name not in row]:
                raise ValueError(f"the row has no value for {absent[0]!r}")
            row = [row[name] for name in names or row.keys()]
        elif hasattr(row, "columns") or np.asarray(row, object).ndim != 1:
            return row
        return pd.DataFrame([list(row)], columns=names or None, dtype=object)

    def _spread_over_features(self, amounts: Array) -> Array:
        """Turn an amount for each of `columns_` into shares of X's columns."""
        spread = np.zeros(self.n_features_in_)
        spread[[column.position for column in self.columns_]] = amounts
        return spread / (spread.sum() or 1)

    def to_state(self) -> State:
        model = self._fitted()
        params = model.get_params(deep=False)
        params.pop("operators", None)
        if model._needed_operators:  # not the argument, which may have been set since the fit
            params["operators"] = model.needed_operators
        if not isinstance(model.random_state, int | np.integer | None):
            params["random_state"] = model.seed_
        if isinstance(params.get("class_weight"), dict):  # JSON would turn its keys into text
            params["class_weight"] = list(params["class_weight"].items())
        names = list(getattr(model, "feature_names_in_", ())) or None
        schema = _Schema(model.seed_, names, model._labels, model.columns_)
        common = {"params": params, "n_features": model.n_features_in_, "source": model._source}
        return common | encode(schema) | encode(model._learned)

    @classmethod
    def from_state(cls, state: State) -> Self:
        params = decode(dict[str, Any], state["params"], "params")
        if isinstance(params.get("class_weight"), list):
            params["class_weight"] = dict(params["class_weight"])
        if "operators" in params:
            params["operators"] = MissingOperators(params["operators"])
        model = cls(**params)
        resolve_jobs(model.n_jobs, "n_jobs")  # the other arguments are checked when a fit needs them
        model._read_state(state)
        return model

    def _read_state(self, state: State) -> None:
        self.n_features_in_ = whole_number("n_features", state["n_features"], 1, limits.MOST_COLUMNS)
        schema = decode(_Schema, state, features=self.n_features_in_)
        if schema.feature_names:
            self.feature_names_in_ = np.array(schema.feature_names, object)
        self.seed_ = schema.seed
        self._labels = schema.labels
        self._encoder = TableEncoder(schema.columns)
        self.table_source = state["source"]
        self._learned = self._decode(state)
        self._needed_operators = check_description(state["params"].get("operators", {}), self._roles)
        if engine := self._kept_engine():
            if engine.needed_operators != self._needed_operators:
                raise ValueError("its engine does not fit its operators")
            engine.predicts_without_operators = True

    def _decode(self, state: State) -> Any:
        """Return `_learned` from a stored state, which must fit `columns_`."""
        raise NotImplementedError

    @staticmethod
    def _upgrade_pickle(attributes: State) -> State:
        """Turn the raw attributes that early releases pickled into what `__getstate__` gives."""
        raise NotImplementedError

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__.update(self.__dict__)
        return twin

    def __getstate__(self) -> State:
        """Return the arguments and any attributes of the user's as they are, beside the state of a model file."""
        model = copy.copy(self)
        state = model.export_state() if model.__sklearn_is_fitted__() else None
        attributes = {name: value for name, value in vars(model).items() if name not in ("_encoder", "_learned")}
        return attributes | {"_state": state}

    def __setstate__(self, attributes: State) -> None:
        if "_state" not in attributes:
            attributes = self._upgrade_pickle(attributes)
        self.__dict__.update(attributes)
        if state := self.__dict__.pop("_state"):
            self._read_state(migrate(type(self).__name__, state, self.migrations))
            if self._learned_with(self.operators):
                self._restore_operators(self.operators)

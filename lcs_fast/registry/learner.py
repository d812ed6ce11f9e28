"""What a learner declares, so that model files, the commands and sweeps need not know it."""

import dataclasses
import importlib
import math
from collections.abc import Callable, Mapping
from typing import Any, ClassVar

from lcs_fast._base.checks import needs_extra, one_of
from lcs_fast._base.operators import Operators
from lcs_fast._base.parameters import Parameters


class Learner:
    """The description of a learner, by which model files, sweeps and the commands can use it.

    Subclass it, and set `name`, `engine`, `parameters`, `presets`, `subject` and `findings`. Then pass an instance to
    `register`. The other attributes and the methods are optional.

    Attributes
    ----------
    name : str
        The learner's name, as `--learner` and a sweep's setting `learner` spell it.
    engine : type
        The class of its models, which is a subclass of `Model`.
    parameters : type
        A subclass of `Parameters`. Each of its fields is a setting of a sweep.
    presets : dict of str to callable
        Each makes `parameters` from keywords. A sweep starts from the first.
    subject : {"data", "function", "problem"}
        The setting of a sweep that names what it learns. The notes say what the engine needs for each.
    findings : dict of str to callable
        Each gives a number of a finished model, or None if it has none. The first is the model's size.
    version : int
        A sweep does not read the learner's code. Raise this number whenever a seed's result changes, so that sweeps
        stop reusing stored runs.
    estimator : str
        A name in `lcs_fast.estimators`, which is imported only when it is needed.
    classifies : bool
        Whether the estimator learns classes.
    parts : str
        What the estimator's model consists of, such as "rules".
    searched : str or None
        The parameter that a sweep searches for unless it is given.
    derived : dict of str to str
        The parameters that a sweep sets itself, each with what to give instead.
    frozen_defaults : dict
        The values of parameters that the identity of a stored run leaves out. They must never change.
    length : str
        On a table, the parameter at which the learning curve's first column ends.
    medians : tuple of str
        On a table, the findings whose median a row also shows.
    harder_when_larger : tuple of str
        On a table, the parameters of which a search wants the largest value.

    Notes
    -----
    Every engine needs `learning_curve` for a sweep, and `to_state` and `from_state` to be saved.

    For "data", the engine learns classes. It is made by `engine(params, seed=, operators=)`, and needs
    `fit(X, y, nominal, callback=, every=)` and `predict(X)`.

    For "function", it is made by
    `engine(params, n_inputs, n_outputs=, n_predictor_inputs=, input_range=, seed=, operators=)`. It needs the
    attributes `seed` and `iteration`, the parameters `population_size` and `target_error`, and the methods
    `learn_function`, `learn` and `predict`, with the arguments that they have in `XCSF`. Its curve must have a point
    for every 1,000 samples.

    For "problem", it is made by `engine.for_problem(problem, params, seed=, operators=)`. It needs `episodes`,
    `iteration` and `learn_problem`, as `XCS` has them.
    """

    name: str
    engine: Any
    parameters: type[Parameters]
    presets: ClassVar[Mapping[str, Callable[..., Any]]]
    subject: str
    findings: ClassVar[Mapping[str, Callable[[Any], float | None]]]
    version = 1
    estimator = ""
    classifies = False
    parts = "rules"

    frozen_defaults: ClassVar[Mapping[str, Any]] = {}
    derived: ClassVar[Mapping[str, str]] = {}
    length = ""
    medians: tuple[str, ...] = ()
    harder_when_larger: tuple[str, ...] = ()
    searched: str | None = None

    @property
    def title(self) -> str:
        return self.engine.__name__

    @property
    def description(self) -> str:
        return f"{self.title}, a {'classifier' if self.classifies else 'regressor'}"

    def estimator_class(self) -> Any:
        with needs_extra("full"):
            return getattr(importlib.import_module("lcs_fast.estimators"), self.estimator)

    def count_parts(self, estimator: Any) -> int:
        """Return the size of a fitted estimator."""
        return estimator.n_rules_

    def warm_up(self) -> None:
        """Call all of the learner's compiled code once, so that `lcs-fast warmup` leaves it in the cache."""

    def parameter_fields(self) -> dict[str, Any]:
        """Return the fields of `parameters` that are settings of a sweep, by their names."""
        return {field.name: field for field in dataclasses.fields(self.parameters) if field.name not in self.derived}

    def limits(self, params: Any) -> dict[str, tuple[float, float]]:
        """Return the least and the most that each finding can be. A sweep drops a limit that a run crosses."""
        limits = dict.fromkeys(self.findings, (0.0, math.inf))
        if "macroclassifiers" in limits:
            limits["macroclassifiers"] = (1, getattr(params, "population_size", math.inf))
        return limits

    def make_params(self, settings: Mapping[str, Any]) -> Any:
        """Return the preset that a cell's settings name, changed by those of them that are parameters."""
        name = one_of("preset", settings.get("preset", next(iter(self.presets))), self.presets)
        fields = self.parameters.__dataclass_fields__
        return self.presets[name](**{key: value for key, value in settings.items() if key in fields})

    def changed_params(self, params: Parameters) -> dict[str, Any]:
        """Return what the identity of a run holds of its parameters."""
        return {
            name: value for name, value in vars(params).items() if (name, value) not in self.frozen_defaults.items()
        }

    def stored_params(self, changed: dict[str, Any]) -> dict[str, Any]:
        """Return all parameters of a stored run, from what its identity holds."""
        return {**self.frozen_defaults, **changed}

    def versions(self, params: Any) -> dict[str, int]:
        """Return the version of each part of the algorithm that these parameters use."""
        return {self.name: self.version}

    def evidence(self, params: Any) -> dict[str, str]:
        """Return what else a stored run must share with a new one. Unlike a version, it moves no seed."""
        return {}

    def check_on_table(self, params: Any, operators: Operators | None, name: str, n_rows: int) -> None:
        """Raise now what would otherwise fail each run on a table with so many training rows."""

    def estimate(self, params: Any, preset: str | None, n_min: float, n_inputs: int) -> float | None:
        """Return a guess at the `searched` parameter, for a function that needs `n_min` constant local models."""
        return None

    def theory(self, result: str, row: Mapping[str, Any]) -> dict[str, float]:
        """Return the values, by their labels, that a figure shows beside a result of a search for `searched`."""
        return {}

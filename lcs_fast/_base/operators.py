"""The user's replacements for a learner's steps."""

import dataclasses
import inspect
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numba
from numba.extending import is_jitted

from lcs_fast._base.checks import known_names, real_number, whole_number

Operator = Callable[..., Any] | None

SIGNATURES = {
    "cover": "(population, slot, x, y, random)",
    "select": "(population, members, random) -> (mother, father)",
    "crossover": "(population, first, second, random)",
    "mutate": "(population, slot, random)",
    "accuracy": "(population, slot) -> float",
    "vote": "(population, slot, mean_fitness) -> float",
    "mix": "(population, members, x, weights)",
    "observe": "(population, point)",
    "distance": "(population, slot, x) -> float",
    "holds": "(population, general, specific) -> bool",
    "predict": "(population, slot, z, out)",
    "update": "(population, slot, z, y, residuals) -> float",
    "fitness": "(score) -> float",
    "edit": "(offspring, random)",
}


@dataclass(frozen=True, kw_only=True, repr=False)
class Operators:
    """A set of `@numba.njit` functions that replace steps of a learner.

    Pass it as `operators` to an engine, an estimator or a sweep. A step that you leave out stays as it is built in.
    XCSF and XCS take everything but `fitness` and `edit`, and GAssist takes only those two. UCS takes `cover`,
    `select`, `crossover`, `mutate`, `accuracy`, `vote`, `mix`, `observe`, `fields` and `columns`.

    The contracts below are those of XCSF. The docstring of the module `lcs_fast.operators` describes the operators'
    arguments, and what differs in XCS and UCS. That module also has the built-in operators, for yours to call.

    A classifier is one row, or slot, of each array in `population`. Its genes are `centres`, `stretches`, `angles` and
    `weights`. An operator may write only what its entry below allows.

    Parameters
    ----------
    cover : (population, slot, x, y, random)
        Makes a classifier that matches `x`, by writing the slot's genes. The slot arrives centred on `x` and predicting
        `y`, but without stretches.
    select : (population, members, random) -> (mother, father)
        Returns the slots of two members, as parents.
    crossover : (population, first, second, random)
        Recombines the genes of two offspring. It is called with the probability `crossover_rate`.
    mutate : (population, slot, random)
        Changes the genes of one offspring.
    accuracy : (population, slot) -> float
        Returns the accuracy κ, by which a match set shares its fitness. It must not be negative.
    vote : (population, slot, mean_fitness) -> float
        Returns the odds that the classifier loses a copy, which must not be negative. The engine draws from the votes
        exactly and in logarithmic time, which needs a contract that it checks. A vote must not fall when `mean_fitness`
        rises, and may depend on nothing else but its own classifier. A field that it reads may be written only for
        members, for offspring, or by `observe`.
    mix : (population, members, x, weights)
        Writes each member's weight in the prediction to `weights`, in the order of `members`. The weights must not be
        negative, and need not sum to 1.
    observe : (population, point)
        Writes one number for each name in `columns` to `point`. It is called every 1,000 iterations.
    distance : (population, slot, x) -> float
        Defines a shape of your own, which matches `x` if the distance is below 1. The shape uses the genes of
        `params.condition`. It must lie within that condition's bounding box, because the index finds candidates by the
        box. With a shape of your own, closest matching scans the whole population, and volumes and plots show the
        bounding condition. Two classifiers then count as identical only if their fields are identical too.
    holds : (population, general, specific) -> bool
        Returns whether the first condition contains the second. A `distance` needs it, unless subsumption is off.
    predict : (population, slot, z, out)
        Writes the outputs of the slot's local model to `out`. Together with `update`, it makes a predictor of your own.
    update : (population, slot, z, y, residuals) -> float
        Writes y − prediction to `residuals`, learns the sample, and returns the summed absolute error that remains.
        The predictor keeps its state in `population.weights[slot]`, of shape (outputs, k), which offspring inherit.
        Covering puts y/`offset` in column 0, or y itself for the predictor `constant`. Replace `cover` for another
        start. If `params.predictor` uses RLS, `update` may also write `population.gains[slot]`, of shape (k, k). The
        gains start afresh in each offspring, and that start is added to them again as condensation begins.
    fields : dict of str to float
        Further numbers of each classifier, with the values that they get at covering. `{"rate": 0.1}` adds the array
        `population.rate`. Offspring inherit the fields. The operators `cover`, `select`, `crossover`, `mutate`,
        `accuracy`, `update` and `observe` may write them.
    columns : sequence of str
        The names of the numbers that `observe` writes, as they appear in the model's `curve.columns`.
    n_weights : int
        The least number k of weights for each output, for a predictor of your own.
    fitness : (score) -> float
        Returns the fitness of one of GAssist's lists on the generation's window. Lower is better. Refinement has its
        own objective, so a `fitness` needs `refinement_edits=0`.
    edit : (offspring, random)
        Changes one of GAssist's offspring, after crossover and mutation and before it is scored.

    Notes
    -----
    `GAssistClassifier`, `UCSClassifier` and `XCSFRegressor` pass their operators to every engine that they evolve, in
    validation and in `partial_fit` too. `partial_fit` goes on only with operators of the same names, whereas `fit`
    starts anew with any. Operators see the engine's inputs, which are a classifier's `columns_`, or the regressor's
    scaled `input_names_`. Fields and columns end up in `engine_.population.fields` and `engine_.curve.columns`.

    `GAssistClassifier` refines the evolved list, which may undo an `edit`. A `fitness` turns refinement off, and with
    it screening and `size_path_`. It is refused beside `refinement_edits` above 0, and beside `max_conditions`, which
    needs refinement.

    `UCSClassifier` refuses `mix`, because its rules vote by their record on the training rows. For the same reason,
    `accuracy` steers the evolution but not the final vote. It runs the operators under both presets, unless `preset`
    names one. On a wide table, each of its validation fits chooses its own columns.

    `XCSFRegressor` refuses `mix`, `predict`, `update` and `n_weights`, because it fits all local models together by
    least squares. It refuses `distance` and `holds`, because it describes and rescales its regions as built-in shapes.
    Its `fit` keeps the evolved regions and replaces their `weights`. With `max_models`, the regions are candidates for
    the list's rules. After `fit`, `partial_fit` evolves again only once the data drift. A `cover` that leaves the
    centre on `x` puts training rows into the stored model.
    """

    cover: Operator = None
    select: Operator = None
    crossover: Operator = None
    mutate: Operator = None
    accuracy: Operator = None
    vote: Operator = None
    mix: Operator = None
    observe: Operator = None
    distance: Operator = None
    holds: Operator = None
    predict: Operator = None
    update: Operator = None
    fields: Mapping[str, float] = field(default_factory=dict, hash=False)
    columns: Sequence[str] = ()
    n_weights: int = 1
    fitness: Operator = None
    edit: Operator = None

    def __new__(cls, *arguments: Any, **values: Any) -> Any:
        known_names("operator", values, [field.name for field in dataclasses.fields(cls)], TypeError)
        return super().__new__(cls)

    def __post_init__(self) -> None:
        for role, function in functions_of(self).items():
            check_function(role, function, SIGNATURES[role])
        if not isinstance(self.fields, Mapping):
            raise TypeError("fields must be a dictionary of names and their values at covering")
        fields = {name: real_number(f"fields[{name!r}]", value, "(-inf, inf)") for name, value in self.fields.items()}
        columns = (self.columns,) if isinstance(self.columns, str) else tuple(self.columns)
        if not all(isinstance(name, str) for name in (*fields, *columns)) or len(set(columns)) < len(columns):
            raise ValueError("fields and columns need distinct names")
        if bool(self.observe) != bool(columns):
            raise ValueError("observe and columns, the names of what it writes, go together")
        if bool(self.predict) != bool(self.update):
            raise ValueError("a predictor needs both predict and update")
        n_weights = whole_number("n_weights", self.n_weights, 1, 10**6)
        vars(self).update(fields=fields, columns=columns, n_weights=n_weights)

    def __repr__(self) -> str:
        return f"Operators({', '.join(f'{role}={what}' for role, what in describe(self).items())})"


def check_function(role: str, function: Any, arguments: str, noun: str = "operator") -> None:
    """Refuse a function that is not compiled, or that does not take these arguments."""
    wanted = f"{role}{arguments}"
    if not (callable(function) if numba.config.DISABLE_JIT else is_jitted(function)):
        raise TypeError(f"the {noun} {role} must be a function decorated with @numba.njit: {wanted}")
    signature = inspect.signature(getattr(function, "py_func", function))
    try:
        signature.bind(*wanted.partition(")")[0].split(","))
    except TypeError:
        raise TypeError(f"the {noun} {role} must be {wanted}, not {function.__name__}{signature}") from None


def functions_of(operators: Operators) -> dict[str, Any]:
    return {role: function for role in SIGNATURES if (function := getattr(operators, role)) is not None}


def describe(operators: Operators) -> dict[str, Any]:
    """Return what a model file records of the operators: names and numbers, never code."""
    layout = {"fields": dict(operators.fields), "columns": list(operators.columns)}
    names = {role: function.__name__ for role, function in functions_of(operators).items()}
    sized = {"n_weights": operators.n_weights} if operators.n_weights > 1 else {}
    return names | {name: value for name, value in layout.items() if value} | sized


def check_operators(operators: Any, learner: str, known: Collection[str]) -> Operators:
    """Return a model's `operators` argument, which may be None, if it replaces only `known` steps."""
    if not isinstance(operators, Operators | None):
        raise TypeError(f"operators must be Operators, not {type(operators).__name__}")
    operators = operators or Operators()
    for name in describe(operators):
        if name not in known:
            raise ValueError(f"{learner} has no operator {name}; it takes {', '.join(known)}")
    return operators


def check_description(saved: Any, known: Collection[str]) -> dict[str, Any]:
    """Return what `describe` gave, as read from a file, unless it is damaged."""
    kinds = dict.fromkeys(SIGNATURES, str) | {"fields": dict, "columns": list, "n_weights": int}
    if not isinstance(saved, dict) or not all(k in known and type(v) is kinds[k] for k, v in saved.items()):
        raise ValueError("its record of operators is damaged")
    return saved


def require_operators(needed: dict[str, Any], given: Operators) -> None:
    """Refuse to run a saved model with other operators than those that it learned with."""
    if needed != describe(given) or list(needed.get("fields", ())) != list(given.fields):
        wanted = f"Operators({', '.join(f'{role}={what}' for role, what in needed.items())})"
        advice = (
            f"not {given!r}"
            if functions_of(given)
            else "and has none: in Python, pass them to lcs_fast.load(path, operators=...)"
        )
        raise ValueError(f"this model was saved with {wanted if needed else 'no operators'}, {advice}")

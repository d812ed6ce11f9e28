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
    """`@numba.njit` functions that replace steps of a learner. `lcs_fast.operators` has the built-in ones.

    `population` has one row ("slot") per classifier in each of its arrays, and `members` lists slots. `random` is a
    state for `kernels.random_uniform`. The manual's page on operators has the details.

    Parameters
    ----------
    cover : (population, slot, x, y, random)
        XCSF, XCS, UCS: writes the condition and weights of a new classifier for a sample that nothing matched.
    select : (population, members, random) -> (mother, father)
        XCSF, XCS, UCS: chooses two parents among the members.
    crossover : (population, first, second, random)
        XCSF, XCS, UCS: recombines two offspring. It is called with probability `crossover_rate`.
    mutate : (population, slot, random)
        XCSF, XCS, UCS: changes one offspring.
    accuracy : (population, slot) -> float
        XCSF, XCS, UCS: κ, by which a match set shares its fitness.
    vote : (population, slot, mean_fitness) -> float
        XCSF, XCS, UCS: a classifier's odds of losing a copy. It must not fall when `mean_fitness` rises.
    mix : (population, members, x, weights)
        XCSF, XCS, UCS: writes each member's weight in the prediction.
    observe : (population, point)
        XCSF, XCS, UCS: every 1,000 iterations, writes one number for each of `columns`.
    distance : (population, slot, x) -> float
        XCSF, XCS: a shape of your own, which matches below 1. It must lie within the box of `params.condition`.
    holds : (population, general, specific) -> bool
        XCSF, XCS: that shape's test for subsumption.
    predict : (population, slot, z, out)
        XCSF, XCS: a predictor of your own, which writes its outputs for the input `z`.
    update : (population, slot, z, y, residuals) -> float
        XCSF, XCS: writes y − prediction, learns the sample, and returns the summed absolute error that remains.
    fields : dict of str to float
        XCSF, XCS, UCS: further numbers of each classifier, as `population.NAME[slot]`, with their values at covering.
        Offspring inherit them.
    columns : sequence of str
        XCSF, XCS, UCS: the names of what `observe` writes, as they appear in `curve.columns`.
    n_weights : int
        XCSF, XCS: the least number of weights per output, for a predictor of your own.
    fitness : (score) -> float
        GAssist: a list's fitness from its counts and size. Lower is better.
    edit : (offspring, random)
        GAssist: changes one offspring after the built-in variation.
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

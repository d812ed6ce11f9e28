"""XCS's parameters, and the choice of those that the user leaves open."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.checks import whole_number
from lcs_fast._base.parameters import choice, real, switch, whole
from lcs_fast.michigan.params import LocalModelParams, settings_class, with_default
from lcs_fast.michigan.representations import REPRESENTATIONS

TERNARY = "ternary"

# Whoever gives one of these wants the rules to evolve from the start.
_EVOLUTION: dict[str, Any] = {
    "dont_care": 0.5,
    "min_stretch": 0.01,
    "cover_stretch": 0.99,
    "theta_ga": 25.0,
    "crossover_rate": 0.8,
    "mutation_rate": 0.04,
}
_OPERATORS_OF_EVOLUTION = ("cover", "select", "crossover", "mutate", "accuracy", "vote", "holds")
_TEXTBOOK: dict[str, Any] = _EVOLUTION | {
    "predictor": "constant",
    "discount": 0.71,
    "exploration": 1.0,
    "annealing": 0.0,
    "advantage": 0.0,
    "settling": 0,
    "replay": 0,
    "rls_scale": 1000.0,
    "rls_forgetting": 1.0,
    "generalise_late": False,
    "observed_range": False,
}
_LATE: dict[str, Any] = {"discount": 0.99, "exploration": 1.0, "annealing": 0.0001, "replay": 16}
_LATE_AND_REAL: dict[str, Any] = {"discount": 0.98, "advantage": 0.6, "rls_scale": 10.0, "rls_forgetting": 0.95}
_SETTLING = 100_000
_MOST_RLS_INPUTS = 64  # its time and memory grow with their square


@dataclass(frozen=True, kw_only=True, repr=False)
class XCSParams(LocalModelParams):
    """XCS's parameters, immutable and checked. Those that are None are chosen to suit the task.

    `target_error`, `beta` and `initial_prediction` then follow the payoffs while the model learns. The others are
    chosen when the model is made, and its `params` shows them. `population_size` must be at least twice the number of
    actions. An iteration is an exploring step.

    Parameters
    ----------
    condition : str
        ternary for bits, or for real inputs one of XCSF's shapes, such as rectangle.
    generalise_late : bool
        Whether the rules start specific, an untried action counts as the best, and the GA waits until it is needed.
    observed_range : bool
        Whether the range of real inputs comes from those that are seen, in place of `input_range`.
    reward : float
        What the right action earns in `learn`. The others earn 0.
    discount : float
        γ, the weight of the next step's highest prediction.
    exploration, annealing : float
        After t exploring steps, the next takes a random action with the chance exploration / (1 + annealing·t).
    advantage : float
        Until the rules evolve, an action's target is lowered by this share of what it is thought to lose against the
        best one. That widens the gaps which the predictors must resolve, and is known as advantage learning.
    settling : int
        With `generalise_late`, RLS forgets less once the memory holds more steps than this: 1 − λ falls with the square
        of their number. 0 is never.
    gradient : bool
        Whether a prediction's step is scaled by the classifier's share of its set's fitness (Butz et al. 2005).
    averaging : bool
        Whether errors and constant predictions start as plain means, at the rate 1/experience while that exceeds β.
        Without it, offspring keep what their ancestors learned for longer.
    initial_prediction : float
        What an action is expected to pay before it is tried.
    dont_care : float
        P#, the chance that covering leaves a position as #.
    mutation_rate : float
        μ, per position or allele, and for the action.
    subsumption : bool
        Whether an accurate parent takes in an offspring that it holds.
    action_set_subsumption : bool
        Whether an action set's most general accurate classifier absorbs those that it holds.
    """

    # Once a model has them, only the three that follow the payoffs can still be None.
    condition: str = choice(None, tuple(REPRESENTATIONS))
    predictor: str = with_default("predictor", None)
    target_error: float = with_default("target_error", None)
    alpha: float = with_default("alpha", 0.1)
    beta: float = with_default("beta", None)
    min_stretch: float = with_default("min_stretch", None)
    cover_stretch: float = with_default("cover_stretch", None)
    theta_ga: float = with_default("theta_ga", None)
    crossover_rate: float = with_default("crossover_rate", None)
    mutation_rate: float = with_default("mutation_rate", None)
    rls_scale: float = with_default("rls_scale", None)
    rls_forgetting: float = with_default("rls_forgetting", None)
    replay: int = with_default("replay", None)

    generalise_late: bool = switch(None)
    observed_range: bool = switch(None)
    reward: float = real(1000.0, "(0, 1e100]")
    discount: float = real(None, "[0, 1]")
    exploration: float = real(None, "[0, 1]")
    annealing: float = real(None, "[0, 1e6]")
    advantage: float = real(None, "[0, 1)")
    settling: int = whole(None, 0)
    gradient: bool = switch(False)
    averaging: bool = switch(True)
    initial_prediction: float = real(None, "[-1e100, 1e100]")
    dont_care: float = real(None, "[0, 1]")
    action_set_subsumption: bool = switch(False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.observed_range and self.condition == TERNARY:
            raise ValueError('observed_range is for real inputs, which need another condition, such as "rectangle"')

    @classmethod
    def for_inputs(cls, n_inputs: int, **changes: Any) -> Self:
        """The parameters that a model with so many inputs chooses if it knows nothing else of its task."""
        return cls(**changes).completed(whole_number("n_inputs", n_inputs, 1))

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """The textbook's XCS, with its fixed values for rewards of 0 and 1000."""
        settings: dict[str, Any] = _TEXTBOOK | {"target_error": 10.0, "beta": 0.2, "initial_prediction": 10.0}
        return cls(**settings | changes)

    @classmethod
    def maze(cls, **changes: Any) -> Self:
        """`paper()` for chains of steps (Butz et al. 2005): gradient updates, more specific rules and a smaller ε0."""
        settings: dict[str, Any] = {
            "population_size": 3000,
            "gradient": True,
            "mutation_rate": 0.01,
            "dont_care": 0.3,
            "discount": 0.7,
            "target_error": 5.0,
        }
        return cls.paper(**settings | changes)

    def for_problem(self, problem: Any, evolves: bool = False) -> Self:
        """Return the parameters with the open ones chosen for a `Problem` or an `rl.Environment`.

        With `evolves` the GA is wanted from the start, as it is by a user who has replaced one of its operators.
        """
        is_real = problem.input_range is not None
        if is_real and self.condition == TERNARY:
            raise ValueError('the problem has real inputs, so the model needs a condition such as "rectangle"')
        evolves = evolves or any(getattr(self, name) is not None for name in _EVOLUTION)
        chosen = self._with_defaults(
            condition="rectangle" if is_real else TERNARY,
            generalise_late=problem.max_steps > 1 and not evolves,
            observed_range=is_real and not problem.has_range,
        )
        return chosen.completed(problem.n_inputs)

    def completed(self, n_inputs: int) -> Self:
        condition = self.condition or ("rectangle" if self.observed_range else TERNARY)
        settings = _TEXTBOOK | {"condition": condition}
        if condition == TERNARY and n_inputs > 20:  # as many tests and mutations as among 20 bits
            settings |= {"dont_care": 1 - 10 / n_inputs, "mutation_rate": 0.8 / n_inputs}
        elif condition == "rectangle" and n_inputs > 15:  # a new box then misses a point in five inputs
            settings["min_stretch"] = 1 - (15 / n_inputs) ** (1 / 3)
        if self.generalise_late:
            settings |= _LATE
        if self.generalise_late and condition != TERNARY:
            settings |= _LATE_AND_REAL | {"predictor": "linear_rls" if n_inputs <= _MOST_RLS_INPUTS else "linear_nlms"}
            if self.rls_forgetting is None:
                settings["settling"] = _SETTLING
        return self._with_defaults(**settings)

    def _with_defaults(self, **settings: Any) -> Self:
        return dataclasses.replace(self, **{k: v for k, v in settings.items() if getattr(self, k) is None})


def replaces_the_ga(operators: Any) -> bool:
    """Return whether the user's operators include one that serves the GA."""
    return any(getattr(operators, role, None) for role in _OPERATORS_OF_EVOLUTION)


XCSSettings = settings_class("XCSSettings", XCSParams)

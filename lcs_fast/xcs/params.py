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

    A value that you give always holds. `target_error`, `beta` and `initial_prediction` otherwise follow the payoffs
    while the model learns. The others are chosen when the model is made, and its `params` shows them.
    `population_size` must be at least twice the number of actions. An iteration is an exploring step.

    **The choices.** They depend on `generalise_late` and on the kind of inputs:

    | parameter              | evolving from the start | late, on bits | late, on real inputs |
    | ---------------------- | ----------------------- | ------------- | -------------------- |
    | `discount`             | 0.71                    | 0.99          | 0.98                 |
    | `exploration`          | 1                       | 1             | 1                    |
    | `annealing`            | 0                       | 0.0001        | 0.0001               |
    | `replay`               | 0                       | 16            | 16                   |
    | `predictor`            | constant                | constant      | linear_rls           |
    | `rls_scale`            | 1000                    | 1000          | 10                   |
    | `rls_forgetting`       | 1                       | 1             | 0.95                 |
    | `advantage`            | 0                       | 0             | 0.6                  |
    | `settling`             | 0                       | 0             | 100,000              |

    In the last column, the predictor is linear_nlms beyond 64 inputs, and `settling` is 0 if you give `rls_forgetting`.
    In all columns, `theta_ga` is 25, `crossover_rate` 0.8, `mutation_rate` 0.04, `dont_care` 0.5, `min_stretch` 0.01
    and `cover_stretch` 0.99. Longer inputs need more general rules, or nothing would match. So for n > 20 bits,
    `dont_care` is 1 − 10/n and `mutation_rate` is 0.8/n. For rectangles, `min_stretch` grows from 16 inputs on.

    **The parameters that follow the payoffs.** Because of these, the scale of the rewards does not matter. On single
    steps, neither does a shift.

    - `initial_prediction` is the moving mean of the payoffs.
    - `target_error` is at least 2% of their mean absolute deviation, which is the textbook's 10 for rewards of 0 and
      1000. It rises to the error of the fit and experienced rules, since noise is the error that no more specific rule
      removes. It may exceed that error by 60%, but only up to half the best action's lead over the next, so that a
      problem which is not yet learned does not pass for noise. Noise raises it by at most a tenth in N/2 updates, or
      in 500 if that is more.
    - `beta` is 0.2. While the rules evolve, it falls as far as 0.02 once noise has raised `target_error` more than
      fivefold.

    **Generalising late.** This is our own method for episodes of several steps. The GA waits, and an action gets a
    specific rule where it has been tried.

    - A constant prediction learns at the rate 1/√experience, unless you give `beta`.
    - An untried action counts as the highest payoff seen, unless you give `initial_prediction`. Ties break at random.
    - The memory is reviewed after 256 steps, and then whenever it has doubled. If other rules would suit it, they are
      learned anew from 20 passes over it, or from 4 if they evolve. Late in a long run, that can take a minute. A full
      memory is reviewed whenever it has been renewed, but only to test more bits or to widen the range.
    - Rules that you assign to `population` end the reviews. A general rule of yours is never made more specific.
    - Rules test only the bits that matter. A bit matters if it changes in an orderly way, or if it helps to predict
      the reward, the episode's end or the other bits that matter. A bit that never changes within an episode may name
      a goal, so it is kept for as long as the rules fit in the population.
    - Real inputs get overlapping boxes. To each side, a box reaches 3.3% of the visited span, times the number of
      inputs that vary. An action counts as untried until two of its rules match. A discounted future is held within
      what the rewards seen allow, and RLS forgets only along the inputs that vary within its box.
    - The GA takes over if every episode has had one step. It also does, with a warning, if the specific ternary rules
      would not fit in the population.

    Parameters
    ----------
    condition : str
        ternary for bits, or for real inputs one of XCSF's shapes, such as rectangle.
    generalise_late : bool
        Whether the rules start specific, an untried action counts as the best, and the GA waits until it is needed.
        It is off unless you or `XCS.for_problem` turn it on.
    observed_range : bool
        Whether the range of real inputs comes from those that are seen. It is then the visited span plus a quarter on
        each side, without rare values that lie far out. Inputs beyond it are clipped. A review may replace it, even if
        you have assigned `input_range`. It is off unless you or `XCS.for_problem` turn it on.
    reward : float
        What the right action earns in `XCS.learn`. The others earn 0.
    discount : float
        γ, the weight of the next step's highest prediction. With γ near 1 and evolution from the start, computed
        predictions can feed on each other's extrapolations and grow without end. A `ValueError` stops the run if a
        discounted future exceeds 1,000 + 2/(1 − γ) times the largest reward, or 1,000 times at γ = 1. The parameters
        `reward` and `initial_prediction` count as rewards here.
    exploration, annealing : float
        After t exploring steps, the next takes a random action with the chance exploration / (1 + annealing·t).
    advantage : float
        Until the rules evolve, an action's target is lowered by this share of what it is thought to lose against the
        best one. That widens the gaps which the predictors must resolve, and is known as advantage learning.
        `XCS.payoffs` is then too low for all but the best action.
    settling : int
        RLS forgets less once the memory holds more steps than this, so that a policy which has been learned is no
        longer shaken. 1 − λ then falls with the square of their number. 0 is never.
    gradient : bool
        Whether a prediction's step is scaled by the classifier's share of its set's fitness, from its second update
        on (Butz et al. 2005).
    averaging : bool
        Whether errors and constant predictions start as plain means, at the rate 1/experience while that exceeds β.
        Without it, offspring keep what their ancestors learned for longer.
    initial_prediction : float
        What an action is expected to pay before it is tried.
    dont_care : float
        P#, the chance that covering leaves a position as #.
    mutation_rate : float
        μ, the chance that mutation changes a position or a number of the condition, and also the action.
    subsumption : bool
        Whether an accurate parent gains a copy in place of an offspring whose condition lies within its own.
    action_set_subsumption : bool
        Whether an action set's most general accurate classifier absorbs those whose conditions lie within its own.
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
        """Return the parameters that a model with so many inputs chooses if it knows nothing else of its task."""
        return cls(**changes).completed(whole_number("n_inputs", n_inputs, 1))

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Return the textbook's XCS, for comparisons with published results. Keywords change any of its values.

        On any task, the rules evolve from the start, with the values that the class lists for that case. Nothing adapts
        to the number of inputs or to the payoffs. `target_error` is 10, `beta` is 0.2 and `initial_prediction` is 10,
        which suits rewards of 0 and 1000. Long paths need a `discount` nearer to 1 and a smaller `target_error`.
        """
        settings: dict[str, Any] = _TEXTBOOK | {"target_error": 10.0, "beta": 0.2, "initial_prediction": 10.0}
        return cls(**settings | changes)

    @classmethod
    def maze(cls, **changes: Any) -> Self:
        """Return `paper()` with changes for chains of steps (Butz et al. 2005). Keywords change any of its values.

        It sets `gradient=True`, `population_size=3000`, `discount=0.7` and `target_error=5`. It also keeps the rules
        more specific, with `mutation_rate=0.01` and `dont_care=0.3`.
        """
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

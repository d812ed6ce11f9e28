"""XCS's parameters."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.checks import whole_number
from lcs_fast._base.parameters import choice, real, switch
from lcs_fast.michigan.params import MichiganParams, settings_class, with_default
from lcs_fast.michigan.representations import REPRESENTATIONS

TERNARY = "ternary"


@dataclass(frozen=True, kw_only=True, repr=False)
class XCSParams(MichiganParams):
    """XCS's parameters, immutable and checked. The defaults are the field's usual ones, for rewards of 0 and 1000.

    Choose `target_error` near a hundredth of the rewards. `population_size` must be at least twice the number of
    actions. An iteration is an exploring step.

    Parameters
    ----------
    condition : str
        ternary for bits, or for real inputs one of XCSF's shapes, such as rectangle.
    reward : float
        What the right action earns in `learn`. The others earn 0.
    discount : float
        γ, the weight of the next step's highest prediction.
    exploration : float
        The chance that an exploring step takes a random action rather than the best.
    gradient : bool
        Whether a prediction's step is scaled by the classifier's share of its set's fitness (Butz et al. 2005).
    averaging : bool
        Whether errors and constant predictions start as plain means, at the rate 1/experience while that exceeds β.
        Without it, offspring keep what their ancestors learned for longer.
    initial_prediction : float
        Of a covering classifier.
    dont_care : float
        P#, the chance that covering leaves a position as #.
    mutation_rate : float
        μ, per position or allele, and for the action.
    subsumption : bool
        Whether an accurate parent takes in an offspring that it holds.
    action_set_subsumption : bool
        Whether an action set's most general accurate classifier absorbs those that it holds.
    """

    condition: str = choice(TERNARY, tuple(REPRESENTATIONS))
    predictor: str = with_default("predictor", "constant")
    target_error: float = with_default("target_error", 10.0)
    alpha: float = with_default("alpha", 0.1)
    beta: float = with_default("beta", 0.2)
    theta_ga: float = with_default("theta_ga", 25.0)
    crossover_rate: float = with_default("crossover_rate", 0.8)
    mutation_rate: float = with_default("mutation_rate", 0.04)

    reward: float = real(1000.0, "(0, 1e100]")
    discount: float = real(0.71, "[0, 1]")
    exploration: float = real(1.0, "[0, 1]")
    gradient: bool = switch(False)
    averaging: bool = switch(True)
    initial_prediction: float = real(10.0, "[-1e100, 1e100]")
    dont_care: float = real(0.5, "[0, 1]")
    action_set_subsumption: bool = switch(False)

    @classmethod
    def for_inputs(cls, n_inputs: int, **changes: Any) -> Self:
        """The defaults, with rules that are general enough to match anything among many inputs."""
        n = whole_number("n_inputs", n_inputs, 1)
        settings: dict[str, Any] = {}
        if changes.get("condition", TERNARY) == TERNARY and n > 20:  # as many tests and mutations as among 20 bits
            settings = {"dont_care": 1 - 10 / n, "mutation_rate": 0.8 / n}
        elif changes.get("condition") == "rectangle" and n > 15:  # a new box then misses a point in five inputs
            settings = {"min_stretch": 1 - (15 / n) ** (1 / 3)}
        return cls(**settings | changes)

    @classmethod
    def maze(cls, **changes: Any) -> Self:
        """For chains of steps (Butz et al. 2005): gradient updates, more specific rules and a smaller ε0."""
        settings: dict[str, Any] = {
            "population_size": 3000,
            "gradient": True,
            "mutation_rate": 0.01,
            "dont_care": 0.3,
            "discount": 0.7,
            "target_error": 5.0,
        }
        return cls(**settings | changes)


XCSSettings = settings_class("XCSSettings", XCSParams)

"""XCS's parameters."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.checks import whole_number
from lcs_fast._base.parameters import Parameters, choice, real, switch, whole
from lcs_fast.michigan.conditions.dispatch import NAMES as SHAPES
from lcs_fast.michigan.predictors.dispatch import NAMES as PREDICTORS

TERNARY = "ternary"


@dataclass(frozen=True, kw_only=True, repr=False)
class XCSParams(Parameters):
    """XCS's settings, immutable and checked. The defaults are the field's usual ones, for rewards of 0 and 1000.

    Parameters
    ----------
    population_size : int
        N, the limit on the sum of numerosities. It must be at least twice the number of actions.
    condition : str
        ternary for bits, or for real inputs one of XCSF's shapes, such as rectangle.
    predictor : str
        constant, or one of XCSF's computed ones: linear_nlms, linear_rls or quadratic_rls.
    reward : float
        What the right action earns in `learn`. The others earn 0.
    discount : float
        γ, the weight of the next step's highest prediction.
    exploration : float
        The chance that an exploring step takes a random action rather than the best.
    gradient : bool
        Whether a prediction's step is scaled by the classifier's share of its set's fitness (Butz et al. 2005).
    target_error, alpha, nu : float
        ε0, α and ν: accuracy is 1 up to ε0, and α·(ε0/ε)^ν above it. Choose ε0 near a hundredth of the rewards.
    beta : float
        The learning rate of errors, set sizes, fitness and constant predictions.
    averaging : bool
        Whether errors and constant predictions start as plain means, at the rate 1/experience while that exceeds β.
        Without it, offspring keep what their ancestors learned for longer.
    initial_prediction, initial_error, initial_fitness : float
        Of a covering classifier.
    dont_care : float
        P#, the chance that covering leaves a position as #.
    min_stretch, cover_stretch : float
        A real covering condition's half-widths are the first plus U(0, the second).
    theta_ga : float
        The mean number of exploring steps since an action set's last GA at which the next is due.
    tournament_fraction : float
        τ, each copy's chance of entering a tournament. 0 selects by roulette.
    crossover_rate : float
        χ, for uniform crossover.
    mutation_rate : float
        μ, per position or allele, and for the action.
    offspring_fitness, offspring_error : float
        Factors on the parents' values.
    subsumption : bool
        Whether an accurate parent takes in an offspring that it holds.
    action_set_subsumption : bool
        Whether an action set's most general accurate classifier absorbs those that it holds.
    theta_sub : float
        The experience that both need.
    theta_del, delta : float
        From this experience on, a fitness below this share of the mean raises the deletion vote.
    offset, nlms_rate, rls_scale, rls_forgetting : float
        For computed predictions, as in `XCSFParams`.
    condensation_start : int or None
        The exploring step after which crossover and mutation stop. None is never.
    """

    population_size: int = whole(6400, 2, 10**9)
    condition: str = choice(TERNARY, (TERNARY, *SHAPES))
    predictor: str = choice("constant", PREDICTORS)

    reward: float = real(1000.0, "(0, 1e100]")
    discount: float = real(0.71, "[0, 1]")
    exploration: float = real(1.0, "[0, 1]")
    gradient: bool = switch(False)

    target_error: float = real(10.0, "(0, inf)")
    alpha: float = real(0.1, "(0, 1]")
    nu: float = real(5.0, "(0, inf)")
    beta: float = real(0.2, "(0, 1]")
    averaging: bool = switch(True)
    initial_prediction: float = real(10.0, "[-1e100, 1e100]")
    initial_error: float = real(0.0, "[0, inf)")
    initial_fitness: float = real(0.01, "(0, 1]")

    dont_care: float = real(0.5, "[0, 1]")
    min_stretch: float = real(0.01, "[0, 1e6]")
    cover_stretch: float = real(0.99, "[0, 1e6]")

    theta_ga: float = real(25.0, "[0, inf)")
    tournament_fraction: float = real(0.4, "[0, 1]")
    crossover_rate: float = real(0.8, "[0, 1]")
    mutation_rate: float = real(0.04, "[0, 1]")
    offspring_fitness: float = real(0.1, "(0, 1]")
    offspring_error: float = real(1.0, "[0, 1]")
    subsumption: bool = switch(True)
    action_set_subsumption: bool = switch(False)
    theta_sub: float = real(20.0, "[0, inf)")
    theta_del: float = real(20.0, "[0, inf)")
    delta: float = real(0.1, "[0, 1]")

    offset: float = real(1.0, "[0, 1e6]")
    nlms_rate: float = real(0.2, "(0, 1]")
    rls_scale: float = real(1000.0, "(0, 1e12]")
    rls_forgetting: float = real(1.0, "(0, 1]")

    condensation_start: int | None = whole(None, 0, 2**62)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_stretch + self.cover_stretch == 0:
            raise ValueError("min_stretch and cover_stretch cannot both be 0: conditions would match nothing")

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

"""XCSF's parameters."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.checks import whole_number
from lcs_fast._base.parameters import Parameters, choice, real, switch, whole
from lcs_fast.michigan.conditions.dispatch import KINDS
from lcs_fast.michigan.conditions.dispatch import NAMES as CONDITIONS
from lcs_fast.michigan.predictors.dispatch import NAMES as PREDICTORS


@dataclass(frozen=True, kw_only=True, repr=False)
class XCSFParams(Parameters):
    """XCSF's settings, immutable and checked. The defaults are JavaXCSF's, except that nothing condenses unasked.

    Parameters
    ----------
    population_size : int
        N, the limit on the sum of numerosities.
    condition : str
        rectangle, ellipsoid, rotating_rectangle or rotating_ellipsoid.
    predictor : str
        constant, linear_nlms, linear_rls or quadratic_rls.
    target_error, alpha, nu : float
        ε0, α and ν: accuracy is 1 up to ε0, and α·(ε0/ε)^ν above it. Errors are summed over the outputs.
    beta : float
        The learning rate of errors, set sizes, fitness and constant predictions.
    initial_fitness, initial_error : float
        Of a covering classifier.
    min_stretch, cover_stretch : float
        Its half-widths are the first plus U(0, the second).
    cover_shift : float
        How far its centre may lie from the input, in its smallest half-width. At 0 the centre is that very input.
    theta_ga : float
        The mean time since a match set's last GA at which the next is due.
    tournament_fraction : float
        τ, each copy's chance of entering a tournament. 0 selects by roulette.
    crossover_rate : float
        χ, for uniform crossover.
    mutation_rate : float or None
        μ, per allele. None is one over the number of alleles.
    offspring_fitness, offspring_error : float
        Factors on the parents' values.
    subsumption : bool
        Whether accurate classifiers take in the offspring that they hold.
    theta_sub : float
        The experience that this needs.
    theta_del, delta : float
        From this experience on, a fitness below this share of the mean raises the deletion vote.
    offset : float
        x0, the constant feature.
    nlms_rate : float
        The step of NLMS.
    rls_scale, rls_forgetting : float
        The diagonal of the initial V, and λ.
    condensation_start : int or None
        The iteration after which condensation begins. None is never.
    closest_matching : bool
        In condensation, whether to match the closest copies instead.
    closest_copies : int
        Their number. They also answer where nothing matches.
    compaction : bool
        Greedy compaction, once, as condensation begins.
    pruned_share : float
        Above 0, condensation prunes down to this share of N instead of running the GA.
    pruning_iterations : int
        Its pace: N classifiers in so many iterations.
    alignment : bool
        Whether offspring are turned to the directions in which the latest samples vary.
    """

    population_size: int = whole(6400, 2, 10**9)
    condition: str = choice("rotating_ellipsoid", CONDITIONS)
    predictor: str = choice("linear_rls", PREDICTORS)

    target_error: float = real(0.01, "(0, inf)")
    alpha: float = real(1.0, "(0, 1]")
    nu: float = real(5.0, "(0, inf)")
    beta: float = real(0.1, "(0, 1]")
    initial_fitness: float = real(0.01, "(0, 1]")
    initial_error: float = real(0.0, "[0, inf)")

    min_stretch: float = real(0.01, "[0, 1e6]")
    cover_stretch: float = real(0.99, "[0, 1e6]")
    cover_shift: float = real(0.0, "[0, 1)")

    theta_ga: float = real(50.0, "[0, inf)")
    tournament_fraction: float = real(0.4, "[0, 1]")
    crossover_rate: float = real(1.0, "[0, 1]")
    mutation_rate: float | None = real(None, "[0, 1]")
    offspring_fitness: float = real(0.1, "(0, 1]")
    offspring_error: float = real(1.0, "[0, 1]")
    subsumption: bool = switch(True)
    theta_sub: float = real(20.0, "[0, inf)")
    theta_del: float = real(20.0, "[0, inf)")
    delta: float = real(0.1, "[0, 1]")

    offset: float = real(1.0, "[0, 1e6]")
    nlms_rate: float = real(0.2, "(0, 1]")
    rls_scale: float = real(1000.0, "(0, 1e12]")
    rls_forgetting: float = real(1.0, "(0, 1]")

    condensation_start: int | None = whole(None, 0, 2**62)
    closest_matching: bool = switch(True)
    closest_copies: int = whole(20, 1)
    compaction: bool = switch(False)
    pruned_share: float = real(0.0, "[0, 1]")
    pruning_iterations: int = whole(40_000, 1)

    alignment: bool = switch(False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_stretch + self.cover_stretch == 0:
            raise ValueError("min_stretch and cover_stretch cannot both be 0: conditions would match nothing")
        if self.alignment and not KINDS[self.condition].rotates:
            raise ValueError(f"alignment needs a condition that rotates, not {self.condition}: try rotating_ellipsoid")

    @classmethod
    def for_inputs(cls, n_inputs: int, **changes: Any) -> Self:
        """The defaults, with ellipsoids that are large enough to match anything among more than 12 inputs."""
        n = whole_number("n_inputs", n_inputs, 1)
        # Two random points lie about √(n/6) apart, and covering adds up to 1 to each half-width.
        settings: dict[str, Any] = {"min_stretch": (n / 6) ** 0.5 - 1} if n > 12 else {}
        return cls(**settings | changes)

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Section 6 of Stalph et al. (2012): rectangles, constant predictions, μ = 0.05 and r0 = 1."""
        settings: dict[str, Any] = {
            "condition": "rectangle",
            "predictor": "constant",
            "mutation_rate": 0.05,
            "min_stretch": 0.0,
            "cover_stretch": 1.0,
        }
        return cls(**settings | changes)

    @classmethod
    def lean(cls, **changes: Any) -> Self:
        """`paper()` with a slower, bolder GA and condensation by pruning, which need far fewer classifiers."""
        settings: dict[str, Any] = {
            "theta_ga": 300.0,
            "mutation_rate": 0.15,
            "pruned_share": 0.17,
            "closest_matching": False,
            "closest_copies": 4,
        }
        return cls.paper(**settings | changes)

    @classmethod
    def aligned(cls, **changes: Any) -> Self:
        """The defaults with alignment, for functions that vary in only a few directions, however oblique."""
        settings: dict[str, Any] = {"alignment": True}
        return cls(**settings | changes)

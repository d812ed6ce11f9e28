"""XCSF's parameters. The manual's XCSF page explains each."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.parameters import Parameters, choice, real, switch, whole

CONDITIONS = ("rectangle", "ellipsoid", "rotating_rectangle", "rotating_ellipsoid")
PREDICTORS = ("constant", "linear_nlms", "linear_rls", "quadratic_rls")


@dataclass(frozen=True, kw_only=True, repr=False)
class XCSFParams(Parameters):
    """Immutable and checked. The defaults are those of JavaXCSF, except that nothing condenses unasked."""

    population_size: int = whole(6400, 2, 10**9)  # N, the limit on the sum of numerosities
    condition: str = choice("rotating_ellipsoid", CONDITIONS)
    predictor: str = choice("linear_rls", PREDICTORS)

    target_error: float = real(0.01, "(0, inf)")  # ε0
    alpha: float = real(1.0, "(0, 1]")
    nu: float = real(5.0, "(0, inf)")
    beta: float = real(0.1, "(0, 1]")
    initial_fitness: float = real(0.01, "(0, 1]")
    initial_error: float = real(0.0, "[0, inf)")

    min_stretch: float = real(0.01, "[0, 1e6]")  # s_min
    cover_stretch: float = real(0.99, "[0, 1e6]")  # r0

    theta_ga: float = real(50.0, "[0, inf)")
    tournament_fraction: float = real(0.4, "[0, 1]")  # τ; 0 selects by roulette
    crossover_rate: float = real(1.0, "[0, 1]")  # χ
    mutation_rate: float | None = real(None, "[0, 1]")  # μ per allele; None is 1/alleles
    offspring_fitness: float = real(0.1, "(0, 1]")
    offspring_error: float = real(1.0, "[0, 1]")
    subsumption: bool = switch(True)
    theta_sub: float = real(20.0, "[0, inf)")
    theta_del: float = real(20.0, "[0, inf)")
    delta: float = real(0.1, "[0, 1]")

    offset: float = real(1.0, "[0, 1e6]")  # x0
    nlms_rate: float = real(0.2, "(0, 1]")
    rls_scale: float = real(1000.0, "(0, 1e12]")  # δ_RLS
    rls_forgetting: float = real(1.0, "(0, 1]")  # λ

    condensation_start: int | None = whole(None, 0, 2**62)  # iterations before condensation; None is never
    closest_matching: bool = switch(True)  # during condensation
    closest_copies: int = whole(20, 1)  # k
    compaction: bool = switch(False)
    pruned_share: float = real(0.0, "[0, 1]")  # above 0, condensation prunes down to this share of N
    pruning_iterations: int = whole(40_000, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_stretch + self.cover_stretch == 0:
            raise ValueError("min_stretch and cover_stretch cannot both be 0: conditions would match nothing")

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

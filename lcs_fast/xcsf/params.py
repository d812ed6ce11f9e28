"""XCSF's parameters."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.checks import whole_number
from lcs_fast._base.parameters import real, switch, whole
from lcs_fast.michigan import SHAPES
from lcs_fast.michigan.params import LocalModelParams, settings_class


@dataclass(frozen=True, kw_only=True, repr=False)
class XCSFParams(LocalModelParams):
    """XCSF's parameters, immutable and checked. The defaults are JavaXCSF's, except that nothing condenses unasked.

    Errors are summed over the outputs.

    Parameters
    ----------
    condition : str
        rectangle, ellipsoid, rotating_rectangle or rotating_ellipsoid.
    cover_shift : float
        How far a covering condition's centre may lie from the input, in its smallest half-width. At 0 the centre is
        that very input.
    mutation_rate : float or None
        μ, per allele. None is one over the number of alleles.
    subsumption : bool
        Whether accurate classifiers take in the offspring that they hold.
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

    cover_shift: float = real(0.0, "[0, 1)")

    closest_matching: bool = switch(True)
    closest_copies: int = whole(20, 1)
    compaction: bool = switch(False)
    pruned_share: float = real(0.0, "[0, 1]")
    pruning_iterations: int = whole(40_000, 1)

    alignment: bool = switch(False)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.alignment and not SHAPES[self.condition].rotates:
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


XCSFSettings = settings_class("XCSFSettings", XCSFParams)

"""XCSF's parameters."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.checks import whole_number
from lcs_fast._base.parameters import real, switch, whole
from lcs_fast.michigan import SHAPES
from lcs_fast.michigan.params import LocalModelParams, settings_class


@dataclass(frozen=True, kw_only=True, repr=False)
class XCSFParams(LocalModelParams):
    """The parameters of XCSF. Give them as keywords. They are checked at once, and cannot be changed afterwards.

    The defaults are those of JavaXCSF, the program of the paper's authors, except that condensation is off. The presets
    `paper`, `lean`, `aligned` and `for_inputs` start from other values, and also take changes as keywords. Begin with
    `population_size` and `target_error`. With several outputs, an error is the sum over them.

    Parameters
    ----------
    condition : str
        The shape of the conditions: "rectangle", "ellipsoid", "rotating_rectangle" or "rotating_ellipsoid". A rotating
        shape can follow a direction that is oblique to the axes.
    cover_shift : float
        How far from the input covering may put a new condition's centre, as a share of its smallest stretch. At 0 the
        centre is the input itself. Above 0, no centre gives one of your inputs away.
    mutation_rate : float or None
        μ, the chance that mutation changes each allele. The alleles are the numbers that make up a condition: its
        centre's coordinates, its stretches and its angles. None means one over their number.
    subsumption : bool
        Whether an accurate, experienced rule gains a copy in place of an offspring whose condition it contains.
    closest_matching : bool
        Whether, during condensation, the match set consists of the closest rules, whether they match or not. That keeps
        deletion from leaving holes (Butz et al. 2008).
    closest_copies : int
        How many copies count as the closest. They also answer when `predict` meets an input that no rule matches.
    compaction : bool
        Whether redundant rules are removed once, as condensation begins. Each rule, starting with the most accurate of
        the experienced ones, absorbs the later rules that match its centre.
    pruned_share : float
        Above 0, condensation prunes the population down to this share of N, instead of running the GA. Each rule is
        credited with how much larger the model's error would have been without it, and the rule with the least credit
        is removed next. This method is our own.
    pruning_iterations : int
        The pace of pruning, as the number of iterations in which it would remove N rules.
    alignment : bool
        Whether offspring are turned to the directions in which the latest samples vary. It needs a rotating condition.
        The preset `aligned` explains the method, which is our own.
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
        """Return the defaults for a function of `n_inputs` inputs. A model that is given no parameters uses these.

        Among many inputs, small conditions match nothing. So beyond 12 inputs, this preset raises `min_stretch` to
        √(n/6) − 1.
        """
        n = whole_number("n_inputs", n_inputs, 1)
        # Two random points lie about √(n/6) apart, and covering adds up to 1 to each half-width.
        settings: dict[str, Any] = {"min_stretch": (n / 6) ** 0.5 - 1} if n > 12 else {}
        return cls(**settings | changes)

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Return the settings of section 6 of Stalph et al. (2012).

        They differ from the defaults in `condition="rectangle"`, `predictor="constant"`, `mutation_rate=0.05`,
        `min_stretch=0` and `cover_stretch=1`. The paper also condenses for the last tenth of a run. For that, set
        `condensation_start` yourself.
        """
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
        """Return our own variant of `paper`, which solves the paper's problem with far fewer rules.

        Its GA runs less often and mutates more, with `theta_ga=300` and `mutation_rate=0.15`. It condenses by pruning,
        with `pruned_share=0.17`, `closest_matching=False` and `closest_copies=4`. Pruning begins only when condensation
        does.
        """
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
        """Return the defaults with `alignment=True`, for functions that vary in only a few oblique directions.

        Mutation alone finds an oblique direction among up to about four inputs. Alignment reads the directions from the
        samples instead. It is our own method, not a published one, and has four steps:

        - The model keeps its latest 32,768 samples, which are also saved with it. It examines them after 2,048
          iterations, then at doubling gaps, and finally whenever all of them are new.
        - Neighbouring samples differ most in y where the step between them follows the gradient. So distances are
          stretched along such steps and the neighbours are found again, until no direction stands out beyond chance.
          For linear or quadratic local models without `predictor_inputs`, a linear trend is first removed.
        - A direction is idle if its gradient is under an eighth of the steepest one's. A direction that neighbours
          never cross, such as that of a column of 0s and 1s, is not idle. If any is idle, each offspring is turned so
          that each of its axes is either wholly idle or not at all. Within those two groups it keeps the orientation
          that it evolved. Along long idle axes, its centre slides towards the middle.
        - One offspring in ten also takes its proportions from the samples. It becomes thin where the function varies,
          and long where it does not.

        The directions hold for the whole input space. If none is idle, as when a function's direction turns through all
        dimensions, alignment changes nothing. The targets must depend on `X` alone: those of the robot arm also depend
        on the velocities, and no idle direction is found in them. Alignment can also raise the error, as it does for
        constant predictions on a nearly one-dimensional plane.
        """
        settings: dict[str, Any] = {"alignment": True}
        return cls(**settings | changes)


XCSFSettings = settings_class("XCSFSettings", XCSFParams)

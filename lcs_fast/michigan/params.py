"""The parameters that all Michigan-style learners have, and their form in compiled code."""

import collections
import dataclasses
import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.parameters import Parameters, choice, real, switch, whole
from lcs_fast._compiler.bundles import bundled
from lcs_fast.michigan.predictors import PREDICTORS
from lcs_fast.michigan.representations import REPRESENTATIONS, SHAPES
from lcs_fast.michigan.stability import safeguards

NEVER = 2**62  # an iteration that no run reaches
_NOT_COMPILED = ("condition", "predictor", "memory_size")

# It continues the docstring of the parameters of each learner with local models.
_SHARED_HELP = """\
population_size : int
        N, the most rules that the population may hold, counting every copy. It must be at least 2, and fit in memory.
    predictor : str
        How a rule predicts. "constant" learns one number. "linear_rls" and "quadratic_rls" fit a linear or a quadratic
        model by recursive least squares (RLS). "linear_nlms" fits a linear model by normalised least mean squares
        (NLMS), whose steps are cheaper but learn more slowly.
    target_error : float
        ε0, the error up to which a rule counts as fully accurate. It has the units of what the rules predict. A lower
        value asks for smaller conditions, and so for more rules.
    alpha : float
        α. A rule whose error ε exceeds ε0 has the accuracy α·(ε0/ε)^ν, so an α below 1 makes accuracy drop at ε0.
    nu : float
        ν in that formula. The larger it is, the more steeply accuracy falls as the error grows.
    beta : float
        β, the learning rate. Each update moves a rule's estimates this share of the way to the newest value. It applies
        to the error, the fitness, the estimated size of the rule's niche, and a constant prediction.
    initial_fitness : float
        The fitness of a rule that covering has just made.
    initial_error : float
        The error of a rule that covering has just made.
    min_stretch : float
        The least stretch that covering gives a condition on real inputs. A stretch is half of the condition's width
        along one axis, as a share of the input's range.
    cover_stretch : float
        Covering adds a uniform random number between 0 and this value to each stretch. The paper on XCSF calls it r0.
    theta_ga : float
        θ_GA. The GA runs in a niche when its rules have, on average, waited this many iterations since their last GA. A
        larger value evolves more slowly, but gives each rule more time to show its worth.
    tournament_fraction : float
        τ, the chance that each copy of a rule takes part in a tournament for a parent. At 0 there are no tournaments,
        and parents are drawn in proportion to their fitness (roulette selection).
    crossover_rate : float
        χ, the chance that two offspring are crossed. The crossover is uniform: it may swap each part of their
        conditions.
    offspring_fitness : float
        An offspring starts with its parents' fitness per copy times this factor, so that it must prove itself.
    offspring_error : float
        An offspring starts with its parents' error times this factor.
    theta_sub : float
        θ_sub, the experience that a rule needs before it may subsume another.
    theta_del : float
        θ_del, the experience from which a low fitness makes a rule more likely to be deleted.
    delta : float
        δ. For deletion, a rule's fitness per copy counts as low if it is below this share of the population's mean.
    offset : float
        x0, the constant input by which a linear or quadratic model learns its intercept. A value below 1e-30 counts as
        0.
    nlms_rate : float
        The learning rate of the predictor "linear_nlms".
    rls_scale : float
        RLS keeps a matrix V that says how uncertain a rule's weights are, and this is its first diagonal. A large value
        lets the first samples move the weights freely. If `rls_scale * offset**2` exceeds 1e15, the offset's entry
        starts lower, because rounding would otherwise ruin the model.
    rls_forgetting : float
        λ. At each update, RLS multiplies the weight of all earlier samples by this factor, so 1 forgets nothing. A
        value below 0.01 counts as 0.01. To limit rounding errors, forgetting pauses while a diagonal entry of V exceeds
        1e12, or 1e6 if λ is below 0.9.
    condensation_start : int or None
        The iteration after which condensation begins: crossover and mutation stop, and the best rules crowd out the
        rest. With None, it never begins by itself.
    replay : int
        How many remembered samples or steps are learned again after each new one. They are drawn uniformly from the
        memory. A saved or pickled model contains that memory, and so your data.
    memory_size : int or None
        How many of the latest samples or steps are remembered for replay. None means a million, or fewer if they would
        exceed 256 MiB. Lower it if the problem changes over time, since old samples then hold the model back.
    """


@dataclass(frozen=True, kw_only=True, repr=False)
class MichiganParams(Parameters):
    """The parameters of fitness, the GA and deletion, with XCSF's defaults. `with_default` gives a learner another."""

    condition = ""  # the name of the representation, which is a parameter only where there is a choice

    population_size: int = whole(6400, 2, 10**9)

    target_error: float = real(0.01, "(0, inf)")
    alpha: float = real(1.0, "(0, 1]")
    nu: float = real(5.0, "(0, inf)")
    beta: float = real(0.1, "(0, 1]")
    initial_fitness: float = real(0.01, "(0, 1]")

    min_stretch: float = real(0.01, "[0, 1e6]")
    cover_stretch: float = real(0.99, "[0, 1e6]")

    theta_ga: float = real(50.0, "[0, inf)")
    tournament_fraction: float = real(0.4, "[0, 1]")
    crossover_rate: float = real(1.0, "[0, 1]")
    mutation_rate: float | None = real(None, "[0, 1]")
    offspring_fitness: float = real(0.1, "(0, 1]")
    subsumption: bool = switch(True)
    theta_sub: float = real(20.0, "[0, inf)")
    theta_del: float = real(20.0, "[0, inf)")
    delta: float = real(0.1, "[0, 1]")

    def derived_settings(self, sizes: Mapping[str, int]) -> dict[str, Any]:
        """Return the values that compiled code derives from the parameters and a model's sizes. Learners call this."""
        return {}


@dataclass(frozen=True, kw_only=True, repr=False)
class LocalModelParams(MichiganParams):
    """The parameters of a learner whose classifiers each predict a number, within a shape or a ternary condition."""

    condition: str = choice("rotating_ellipsoid", tuple(SHAPES))
    predictor: str = choice("linear_rls", tuple(PREDICTORS))

    initial_error: float = real(0.0, "[0, inf)")
    offspring_error: float = real(1.0, "[0, 1]")

    offset: float = real(1.0, "[0, 1e6]")
    nlms_rate: float = real(0.2, "(0, 1]")
    rls_scale: float = real(1000.0, "(0, 1e12]")
    rls_forgetting: float = real(1.0, "(0, 1]")

    condensation_start: int | None = whole(None, 0, NEVER)

    replay: int = whole(0, 0, 1000)
    memory_size: int | None = whole(None, 1, 10**9)

    def __init_subclass__(cls) -> None:
        cls.__doc__ = f"{cls.__doc__}{_SHARED_HELP}"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.min_stretch == self.cover_stretch == 0:
            raise ValueError("min_stretch and cover_stretch cannot both be 0: conditions would match nothing")

    def completed(self, n_inputs: int) -> Self:
        """Return a copy in which the parameters that were left open are chosen for a model with `n_inputs` inputs."""
        return self

    def derived_settings(self, sizes: Mapping[str, int]) -> dict[str, Any]:
        representation = REPRESENTATIONS[self.condition]
        own_inputs = sizes.get("n_predictor_inputs", 0)
        centred = not (representation.binary or own_inputs)
        settings = safeguards(self, centred) | {
            "binary": representation.binary,
            "centred": centred,
            "predictor_number": list(PREDICTORS).index(self.predictor),
            "n_features": PREDICTORS[self.predictor].n_features(own_inputs or sizes["n_inputs"]),
        }
        if self.mutation_rate is None:
            settings["mutation_rate"] = 1 / representation.n_alleles(sizes["n_inputs"])
        if self.condensation_start is None:
            settings["condensation_start"] = NEVER
        return settings


def with_default(name: str, default: Any) -> Any:
    """Return the field of a shared parameter, with its legal range and another default."""
    return dataclasses.field(default=default, metadata=LocalModelParams.__dataclass_fields__[name].metadata)


class Settings(MichiganParams):
    """Declares what compiled code knows as `params`: a learner's numeric parameters, and the numbers below.

    The values given here are those of a learner that has no such parameter. One that is left to change is NaN.
    """

    mutation_rate: float
    condensation_start: int = NEVER
    replay: int = 0
    n_inputs: int
    n_outputs: int = 1
    n_actions: int = 0
    n_predictor_inputs: int = 0  # 0 if the local models see the conditions' inputs
    binary: bool = False  # whether the inputs are bits
    fitness_sharing: bool = True  # without it, each copy of a classifier has a fitness of its own, up to 1
    mutates_action: bool = True
    initial_error: float = 0.0
    offspring_error: float = 1.0
    predictor_number: int = list(PREDICTORS).index("constant")
    n_features: int = 0  # 0 if there are no local models
    centred: bool = False  # whether the local models see x − c
    offset: float = 1.0
    rls_scale: float = 1.0
    rls_forgetting: float = 1.0
    watch_gains: bool = False  # whether rounding could ruin RLS
    offset_gain: float = 1.0  # V₀₀ of a new classifier
    largest_gain: float = math.inf  # forgetting pauses above it
    generalise_late: bool = False
    averaging: bool = False  # whether constant predictions start as plain means
    action_set_subsumption: bool = False
    initial_prediction: float = 0.0
    cover_shift: float = 0.0
    closest_matching: bool = False
    closest_copies: int = 20  # they answer where nothing matches

    def __getattr__(self, name: str) -> Any:
        """Tells a type checker that a learner has further parameters."""


def settings_class(name: str, params_class: type[MichiganParams]) -> Any:
    """Return the NamedTuple class of a learner's `Settings`. Keep it under `name` in the parameters' module."""
    numeric = [field.name for field in dataclasses.fields(params_class) if field.name not in _NOT_COMPILED]
    names = dict.fromkeys([*Settings.__annotations__, *numeric])
    return bundled(collections.namedtuple(name, names, module=params_class.__module__))


def new_settings(kind: Any, params: MichiganParams, **sizes: int) -> Settings:
    """Return the settings of the class `kind` for these parameters, and for the model's numbers of inputs and so on."""
    values = vars(Settings) | dataclasses.asdict(params) | sizes | params.derived_settings(sizes)
    return kind._make(math.nan if values[name] is None else values[name] for name in kind._fields)

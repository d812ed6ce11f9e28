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
        N, the limit on the sum of numerosities.
    predictor : str
        constant, linear_nlms, linear_rls or quadratic_rls.
    target_error, alpha, nu : float
        ε0, α and ν: accuracy is 1 up to ε0, and α·(ε0/ε)^ν above it.
    beta : float
        The learning rate of errors, set sizes, fitness and constant predictions.
    initial_fitness, initial_error : float
        Of a covering classifier.
    min_stretch, cover_stretch : float
        A real covering condition's half-widths are the first plus U(0, the second).
    theta_ga : float
        The mean number of iterations since a set's last GA at which the next is due.
    tournament_fraction : float
        τ, each copy's chance of entering a tournament. 0 selects by roulette.
    crossover_rate : float
        χ, for uniform crossover.
    offspring_fitness, offspring_error : float
        Factors on the parents' values.
    theta_sub : float
        The experience that a classifier needs to subsume another.
    theta_del, delta : float
        From this experience on, a fitness below this share of the mean raises the deletion vote.
    offset : float
        x0, the constant feature of a linear or quadratic predictor.
    nlms_rate : float
        The step of NLMS.
    rls_scale, rls_forgetting : float
        The diagonal of the initial V, and λ.
    condensation_start : int or None
        The iteration after which crossover and mutation stop. None is never.
    replay : int
        How many remembered samples or steps are learned again after each new one.
    memory_size : int or None
        How many of the latest are remembered for that. None is a million, or fewer if they would exceed 256 MiB.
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
        """Return the `Settings` that follow from the parameters, for the model's numbers of inputs and so on."""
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
        """Return the parameters with those that the user has left open chosen for a model with so many inputs."""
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

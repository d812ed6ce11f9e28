"""The parameters that all Michigan-style learners have, and their form in compiled code."""

import collections
import dataclasses
import math
from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.parameters import Parameters, choice, real, switch, whole
from lcs_fast._compiler.bundles import bundled
from lcs_fast.michigan.predictors import PREDICTORS
from lcs_fast.michigan.representations import REPRESENTATIONS, SHAPES
from lcs_fast.michigan.stability import safeguards

NEVER = 2**62  # an iteration that no run reaches
_NOT_COMPILED = ("condition", "predictor", "memory_size")

# It continues the docstring of each learner's parameters.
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
    """The base of each learner's parameters, with XCSF's defaults. `with_default` gives a learner another."""

    population_size: int = whole(6400, 2, 10**9)
    condition: str = choice("rotating_ellipsoid", tuple(SHAPES))
    predictor: str = choice("linear_rls", tuple(PREDICTORS))

    target_error: float = real(0.01, "(0, inf)")
    alpha: float = real(1.0, "(0, 1]")
    nu: float = real(5.0, "(0, inf)")
    beta: float = real(0.1, "(0, 1]")
    initial_fitness: float = real(0.01, "(0, 1]")
    initial_error: float = real(0.0, "[0, inf)")

    min_stretch: float = real(0.01, "[0, 1e6]")
    cover_stretch: float = real(0.99, "[0, 1e6]")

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


def with_default(name: str, default: Any) -> Any:
    """Return the field of a shared parameter, with its legal range and another default."""
    return dataclasses.field(default=default, metadata=MichiganParams.__dataclass_fields__[name].metadata)


class Settings(MichiganParams):
    """Declares what compiled code knows as `params`: a learner's numeric parameters, and the numbers below.

    The values given here are those of a learner that has no such parameter. One that is left to change is NaN.
    """

    mutation_rate: float
    condensation_start: int
    n_inputs: int
    n_outputs: int = 1
    n_actions: int = 0
    n_predictor_inputs: int = 0  # 0 if the local models see the conditions' inputs
    binary: bool  # whether the inputs are bits
    predictor_number: int  # a position in PREDICTORS
    n_features: int
    centred: bool  # whether the local models see x − c
    watch_gains: bool  # whether rounding could ruin RLS
    offset_gain: float  # V₀₀ of a new classifier
    largest_gain: float  # forgetting pauses above it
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
    representation = REPRESENTATIONS[params.condition]
    values = vars(Settings) | dataclasses.asdict(params) | sizes
    centred = not (representation.binary or values["n_predictor_inputs"])
    values |= safeguards(params, centred) | {
        "binary": representation.binary,
        "centred": centred,
        "predictor_number": list(PREDICTORS).index(params.predictor),
        "n_features": PREDICTORS[params.predictor].n_features(values["n_predictor_inputs"] or sizes["n_inputs"]),
    }
    if params.mutation_rate is None:
        values["mutation_rate"] = 1 / representation.n_alleles(sizes["n_inputs"])
    if params.condensation_start is None:
        values["condensation_start"] = NEVER
    return kind._make(math.nan if values[name] is None else values[name] for name in kind._fields)

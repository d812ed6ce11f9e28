"""UCS's parameters."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.attributes import MOST_VALUES
from lcs_fast._base.parameters import real, switch, whole
from lcs_fast.michigan.inputs import MOST_INPUTS
from lcs_fast.michigan.params import MichiganParams, settings_class, with_default


@dataclass(frozen=True, kw_only=True, repr=False)
class UCSParams(MichiganParams):
    """UCS's parameters, immutable and checked. A rule's accuracy is its hits over its matches.

    The correct set consists of the matching rules that name the row's class. The defaults are our own mix of settings
    for classes that follow exact rules. The presets `paper()` and `exstracs()` follow publications.

    Parameters
    ----------
    population_size : int
        N, the limit on the sum of numerosities.
    n_iterations : int
        How many rows `fit` learns from.
    fitness_sharing : bool
        Whether the rules of a correct set share a fitness of 1. That is the method of Orriols-Puig and Bernadó-Mansilla
        (2008). Otherwise each copy's fitness is accuracy^ν.
    target_error, alpha, nu : float
        1 − acc0, α and ν, where acc0 is the accuracy from which a rule counts as accurate. With sharing, a copy's claim
        is 1 above acc0, and α·(accuracy/acc0)^ν below it.
    beta : float
        The learning rate of niche sizes and of shared fitness. A niche size is a plain mean at first, and then a moving
        average at this rate.
    initial_fitness, offspring_fitness : float
        The fitness of a covering rule, and the factor on the parents' fitness.
    match_set_niche : bool
        Whether the niche size averages the copies of the match set, in place of the correct set's.
    max_tests : int or None
        The most tests in a rule. None allows as many as it takes to single out a row. That is the least L for which s^L
        reaches the number of rows, with s values per attribute.
    max_levels : int
        A quantity is cut at about so many of its quantiles, and tests compare with those cuts.
    nominal_values : int
        A quantity with at most so many levels is covered and mutated as if it were nominal.
    nominal_runs : bool
        Whether mutation may widen a nominal test to neighbouring values. Otherwise it passes just one.
    per_attribute : bool
        Whether covering and mutation decide for each attribute. Otherwise they draw a number of tests.
    dont_care : float
        P#, with `per_attribute`: the chance that covering leaves an attribute out.
    min_stretch, cover_stretch : float
        A new interval's half-width is the first plus U(0, the second), as a share of the attribute's levels.
    theta_ga : float
        The mean number of iterations since a correct set's last GA at which the next is due.
    tournament_fraction : float
        τ, each copy's chance of entering a tournament. 0 selects by roulette.
    crossover_rate : float
        χ, for uniform crossover.
    mutation_rate : float
        μ. With `per_attribute`, each attribute's chance of gaining or losing its test. Otherwise the number of tests
        is drawn anew within d of the old one, where d reaches j with the chance μ^j.
    swap_rate : float
        Without `per_attribute`: the chance that one test is exchanged, if their number stays.
    shift_rate : float
        Each interval's chance that mutation moves one of its bounds.
    subsumption, theta_sub : bool, float
        Whether an accurate parent takes in the offspring that it holds, and the experience that it needs.
    theta_del, delta : float
        From this experience on, a fitness below this share of the mean raises the deletion vote.
    balanced_votes : bool
        Whether a class's votes are scaled by one minus its frequency.
    tracking : bool
        Whether `fit` records, for each row, the attributes that the rules of its correct sets test.
    feedback : bool
        Whether that record guides crossover and mutation, more often as the run goes on. It implies `tracking`.
    compaction : bool
        Whether `fit` ends with the quick rule filter. It drops the rules that are right at most half of the time, and
        those that need several tests for a single row.
    """

    condition = "attribute_list"

    population_size: int = with_default("population_size", 2000)
    n_iterations: int = whole(200_000, 1)

    fitness_sharing: bool = switch(True)
    target_error: float = real(0.01, "(0, 1)")
    alpha: float = with_default("alpha", 0.1)
    nu: float = with_default("nu", 10.0)
    beta: float = with_default("beta", 0.2)
    match_set_niche: bool = switch(False)

    max_tests: int | None = whole(None, 1, MOST_INPUTS)
    max_levels: int = whole(64, 2, 1000)
    nominal_values: int = whole(0, 0, MOST_VALUES)
    nominal_runs: bool = switch(True)
    per_attribute: bool = switch(False)
    dont_care: float = real(0.5, "[0, 1]")
    min_stretch: float = real(0.15, "[0, 1]")
    cover_stretch: float = real(0.7, "[0, 1]")

    theta_ga: float = with_default("theta_ga", 25.0)
    crossover_rate: float = with_default("crossover_rate", 0.8)
    mutation_rate: float = real(0.4, "[0, 1]")
    swap_rate: float = real(0.1, "[0, 1]")
    shift_rate: float = real(0.2, "[0, 1]")

    balanced_votes: bool = switch(False)
    tracking: bool = switch(False)
    feedback: bool = switch(False)
    compaction: bool = switch(False)

    def derived_settings(self, sizes: Any) -> dict[str, Any]:
        return {"mutates_action": False}

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Return the settings of Bernadó-Mansilla and Garrell (2003), with any `changes`.

        Fitness is not shared, and parents are selected by roulette. Covering and mutation decide for each attribute,
        and a rule may have any number of tests. `mutation_rate` and `shift_rate` are 0.04, and `nominal_runs` is off.
        """
        settings: dict[str, Any] = {
            "fitness_sharing": False,
            "nu": 10.0,
            "max_tests": MOST_INPUTS,
            "nominal_runs": False,
            "per_attribute": True,
            "tournament_fraction": 0.0,
            "mutation_rate": 0.04,
            "shift_rate": 0.04,
        }
        return cls(**settings | changes)

    @classmethod
    def exstracs(cls, **changes: Any) -> Self:
        """Return the settings of ExSTraCS 2.0 (Urbanowicz and Moore 2015), with any `changes`.

        They suit rules that are right only more often than not. They differ from the defaults as follows:

        - N is 1,000 and there are 100,000 iterations, as in scikit-ExSTraCS.
        - Fitness is not shared, `nu` is 1, and `tournament_fraction` is 0.5.
        - `mutation_rate` is 0.04, `swap_rate` 0.96 and `shift_rate` 0.1.
        - `min_stretch` is 0.125 and `cover_stretch` 0.25.
        - `nominal_values` is 10, and `nominal_runs` is off.
        - `match_set_niche`, `balanced_votes`, `tracking`, `feedback` and `compaction` are on.

        The engine computes no expert knowledge itself. Pass `scores=screening.multisurf(X, y)`, or the result of
        `screening.pair_scores`, to `UCS.fit`.
        """
        settings: dict[str, Any] = {
            "population_size": 1000,
            "n_iterations": 100_000,
            "fitness_sharing": False,
            "nu": 1.0,
            "match_set_niche": True,
            "nominal_values": 10,
            "nominal_runs": False,
            "min_stretch": 0.125,
            "cover_stretch": 0.25,
            "tournament_fraction": 0.5,
            "mutation_rate": 0.04,
            "swap_rate": 0.96,
            "shift_rate": 0.1,
            "balanced_votes": True,
            "tracking": True,
            "feedback": True,
            "compaction": True,
        }
        return cls(**settings | changes)


UCSSettings = settings_class("UCSSettings", UCSParams)

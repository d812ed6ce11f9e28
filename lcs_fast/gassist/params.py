"""GAssist's parameters. The manual's GAssist page explains each."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.parameters import Parameters, choice, real, switch, whole

INITIALISATIONS = ("random", "smart", "classwise")
DEFAULT_RULES = ("disabled", "major", "minor", "auto")
GRIDS = ("equal_width", "equal_frequency", "supervised")
MOST_BINS = 26


@dataclass(frozen=True, kw_only=True, repr=False)
class GAssistParams(Parameters):
    """Immutable and checked. The defaults are those of `keel()`."""

    population_size: int = whole(400, 2, 10**6)
    n_generations: int = whole(500, 1, 10**7)
    n_strata: int = whole(2, 1, 10**5)
    stop_when_perfect: bool = switch(False)  # at 100% on the whole training set

    initial_rules: int = whole(20, 1, 10**4)
    one_probability: float = real(0.9, "[0, 1]")  # p1
    initialisation: str = choice("classwise", INITIALISATIONS)
    default_rule: str = choice("auto", DEFAULT_RULES)

    tournament_size: int = whole(3, 1, 10**4)
    crossover_rate: float = real(0.6, "[0, 1]")
    mutation_rate: float = real(0.6, "[0, 1]")
    elitism: bool = switch(True)
    hierarchical_start: int | None = whole(24, 0, optional=True)
    hierarchical_threshold: float = real(0.0, "[0, inf)")

    mdl: bool = switch(True)
    mdl_start: int = whole(25, 0)
    mdl_ratio: float = real(0.075, "[0, 1)")  # q
    mdl_relax: float = real(0.9, "(0, 1]")
    size_penalty: int = whole(4, 0)  # m: lists with fewer alive rules are penalised
    deletion_start: int = whole(5, 0)
    deletion_floor: int | None = whole(12, 1, optional=True)  # None is the number of classes plus 3
    max_rules: int | None = whole(None, 2)  # the default rule included

    grids: str = choice("equal_width", GRIDS)
    max_intervals: int = whole(5, 2, MOST_BINS)  # M
    split_rate: float = real(0.05, "[0, 1]")
    merge_rate: float = real(0.05, "[0, 1]")
    reinitialise_begin: float = real(0.03, "[0, 1]")
    reinitialise_end: float = real(0.0, "[0, 1]")
    missing: str = choice("by_class", ("by_class", "class_free"))

    refinement_edits: int = whole(0, 0)
    condition_price: float = real(0.3, "(0, 1e6]")

    @classmethod
    def keel(cls, **changes: Any) -> Self:
        """The settings of Bacardit's Java version in KEEL, with working elitism."""
        return cls(**changes)

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Footnote 3 of Bacardit et al. (2004), with elitism and nothing else that the paper does not mention."""
        settings: dict[str, Any] = {
            "population_size": 300,
            "n_strata": 1,
            "one_probability": 0.75,
            "initialisation": "random",
            "default_rule": "disabled",
            "hierarchical_start": None,
            "size_penalty": 0,
            "deletion_floor": None,
        }
        return cls(**settings | changes)

    @classmethod
    def tuned(cls, **changes: Any) -> Self:
        """What `GAssistClassifier` runs: a shorter evolution on supervised grids, and then refinement."""
        settings: dict[str, Any] = {
            "population_size": 200,
            "n_generations": 200,
            "n_strata": 1,
            "grids": "supervised",
            "missing": "class_free",
            "refinement_edits": 2000,
        }
        return cls(**settings | changes)

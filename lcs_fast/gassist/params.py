"""GAssist's parameters."""

from dataclasses import dataclass
from typing import Any, Self

from lcs_fast._base.parameters import Parameters, choice, real, switch, whole
from lcs_fast._store.migrations.gassist import upgrade_params

INITIALISATIONS = ("random", "smart", "classwise")
DEFAULT_RULES = ("disabled", "major", "minor", "auto")
GRIDS = ("equal_width", "equal_frequency", "supervised")
MOST_BINS = 26


@dataclass(frozen=True, kw_only=True, repr=False)
class GAssistParams(Parameters):
    """GAssist's parameters, immutable and checked. The presets are `keel()`, the default, `paper()` and `tuned()`.

    Parameters
    ----------
    population_size : int
        The lists in a generation.
    n_generations : int
        The last one is scored on all rows.
    n_strata : int
        ILAS strata, of which each generation is scored on the next. 1 is no windowing.
    stop_when_perfect : bool
        Stop once a generation's best list is right on all rows.
    initial_rules : int
        The rules of each random list, apart from the default rule.
    one_probability : float
        The chance that a new test lets a value or an interval pass.
    initialisation : {"classwise", "smart", "random"}
        The first two make each new rule cover a training row: "smart" draws any row, and "classwise" a class first.
    default_rule : {"auto", "major", "minor", "disabled"}
        The class of unmatched rows: evolved in niches, the most or least frequent one, or none, so they are errors.
    tournament_size : int
        The entrants of a tournament, drawn without replacement.
    crossover_rate, mutation_rate : float
        The chances for each list.
    elitism : bool
        Keep a champion for each stratum.
    hierarchical_start : int or None
        The generation from which the shorter of two equally fit lists wins. None is never.
    hierarchical_threshold : float
        The difference in fitness up to which two lists count as equally fit.
    mdl : bool
        Fitness is the description length of the rules and their errors. Otherwise it is minus the squared accuracy.
    mdl_start : int
        The generation from which the rules' length has a weight.
    mdl_ratio : float
        The share of the fitness that this length has at first.
    mdl_relax : float
        The weight's factor after ten generations without progress.
    size_penalty : int
        Lists with fewer alive rules than this are penalised.
    deletion_start : int
        The generation from which rules that decide no row are deleted.
    deletion_floor : int or None
        Deletion leaves this many rules. None is the number of classes plus 3.
    max_rules : int or None
        The most rules in a list, the default rule included.
    grids : {"equal_width", "equal_frequency", "supervised"}
        How each numeric attribute's nine grids of 4 to 25 cuts are placed. "supervised" goes by class entropy.
    max_intervals : int
        The most intervals in a numeric test.
    split_rate, merge_rate : float
        The chances, for each numeric test of each offspring, that an interval is split or two are merged.
    reinitialise_begin, reinitialise_end : float
        The chance that such a test is drawn anew goes linearly from the first to the second.
    missing : {"by_class", "class_free"}
        Training fills gaps with the mean or mode of the row's class; or with the median, and for a nominal attribute
        with a value of their own. Refinement then gives them one for numbers too.
    refinement_edits : int
        The effort of the local search. At each price in validation a list gets 3% of so many edits, and up to 16%
        as it grows. 0 leaves the stage out, with all that follows here.
    price_factor : float
        The price of a rule's code is this times what validation chooses. Higher gives shorter lists.
    validation_folds : int
        So many lists, each with a part of the rows held out, choose the price. 0 is none.
    max_conditions : int or None
        The most conditions in a list. A test of one attribute counts once, even with two bounds.
    """

    population_size: int = whole(400, 2, 10**6)
    n_generations: int = whole(500, 1, 10**7)
    n_strata: int = whole(2, 1, 10**5)
    stop_when_perfect: bool = switch(False)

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
    size_penalty: int = whole(4, 0)  # m
    deletion_start: int = whole(5, 0)
    deletion_floor: int | None = whole(12, 1, optional=True)
    max_rules: int | None = whole(None, 2)

    grids: str = choice("equal_width", GRIDS)
    max_intervals: int = whole(5, 2, MOST_BINS)  # M
    split_rate: float = real(0.05, "[0, 1]")
    merge_rate: float = real(0.05, "[0, 1]")
    reinitialise_begin: float = real(0.03, "[0, 1]")
    reinitialise_end: float = real(0.0, "[0, 1]")
    missing: str = choice("by_class", ("by_class", "class_free"))

    refinement_edits: int = whole(0, 0)
    price_factor: float = real(1.0, "(0, 1e7]")
    validation_folds: int = whole(0, 0, 100)
    max_conditions: int | None = whole(None, 1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.validation_folds == 1:
            raise ValueError("validation_folds must be at least 2, or 0 for none")
        if self.max_conditions and not self.refinement_edits:
            raise ValueError("max_conditions needs refinement, so refinement_edits cannot be 0")

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(upgrade_params(state))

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
        """What `GAssistClassifier` runs: a short evolution on supervised grids, and then refinement."""
        settings: dict[str, Any] = {
            "population_size": 100,
            "n_generations": 100,
            "n_strata": 1,
            "grids": "supervised",
            "missing": "class_free",
            "refinement_edits": 2000,
            "validation_folds": 5,
        }
        return cls(**settings | changes)

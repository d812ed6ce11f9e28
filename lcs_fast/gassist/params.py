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
        The number of lists in a generation.
    n_generations : int
        The number of generations. The last one is scored on all rows.
    n_strata : int
        The number of ILAS strata. Each generation is scored on the next one in turn. With 1, all see all rows.
    stop_when_perfect : bool
        Stop once a generation's best list is right on all rows.
    initial_rules : int
        The rules of each random list, apart from the default rule.
    one_probability : float
        The chance that a new test lets a value or an interval pass.
    initialisation : {"classwise", "smart", "random"}
        The first two make each new rule cover a training row: "smart" draws any row, and "classwise" a class first.
    default_rule : {"auto", "major", "minor", "disabled"}
        The class of unmatched rows: evolved in niches, the most or least frequent one, or none. With none, unmatched
        rows count as errors in training, and the result's final `else` gives them their most frequent class.
    tournament_size : int
        The entrants of a tournament, drawn without replacement.
    crossover_rate, mutation_rate : float
        Each list's chances of being crossed and of being mutated.
    elitism : bool
        Whether each stratum's best list so far, its champion, is kept.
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
        Lists with fewer alive rules than this are penalised. A rule is alive if it decides a row of the window.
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
        How gaps are filled. With "by_class", training uses the mean or mode of the row's class, and prediction uses
        that of all rows. With "class_free", both use the median of a number. "Missing" is then a value of its own for a
        nominal attribute that had gaps in training, and otherwise counts as the mode. Refinement makes it a value of
        its own for numbers with gaps too.
    refinement_edits : int
        The effort of refinement, the local search that the notes describe. At each price in validation a list gets 3%
        of so many edits, and up to 16%
        as it grows. 0 leaves refinement out, and with it the next three parameters.
    price_factor : float
        The price of a rule's code is this times what validation chooses. Higher gives shorter lists.
    validation_folds : int
        So many lists, each with a part of the rows held out, choose the price. With 0 there is no validation, and the
        price is `price_factor`.
    max_conditions : int or None
        The most conditions in a list. A test of one attribute counts once, even with two bounds.

    Notes
    -----
    Refinement is our own method. The evolved list is only one of the lists that it starts from. That list is how
    `initial_lists` and an `edit` operator reach the result, and it is what an early Ctrl-C leaves.

    A list's cost is the log loss of its rules' class frequencies, plus one for each error, plus a price for each nat of
    the code that names its tests. A nat is a unit of information, of about 1.44 bits.

    An edit may take a rule out. It then proposes a rule, and keeps whichever choice costs least. The proposal is the
    old rule less one test, or a rule that is grown around a badly predicted row. Its tests are tuned, and it goes to
    its best position. A new test is chosen on a sample of up to 250 rows on which the rule would win, and 500 on which
    it would lose. Tuning a test and judging the rule use all searched rows.

    1. Each of `validation_folds` lists learns from the other folds, at a price that falls until the held-out rows
       suffer. The choice is the price of the shortest lists whose Brier score is within 1% of the best. That choice is
       noisy, so the final price is its square root, unless those lists are empty. The held-out rows also choose how
       many rows, from 1 to 16, smooth the probabilities. Above 6,250 groups, fewer of the folds are used.
    2. Those lists and the evolved one learn from all searched rows for six generations. After each, the costlier half
       stops.
    3. The search cuts an attribute in up to 256 places. At the end, each threshold moves to the best gap between two
       values of the whole table.
    4. A check scans every value of every attribute, in all rows. It looks for a tail, an interval, a set of categories
       or missing values where the list is wrong far more often than it expects. Such a test is added if it shortens the
       code of the labels by more than its own code is long. It becomes a first rule, or an exception before one rule. A
       heavy row, or the rows of a group, count once here. The rules for a rare class that validation found at any price
       get the same trial. The check repeats until no rule pays, or a cap is reached. So a class of 10 rows in 10,000,
       or a flag on 60 rows in 400,000, keeps its rule.

    Uneven weights and groups make rows worth less than independent ones, by a factor called the design effect. A score
    then also counts as nearly the best if it is within the standard error that they add. A price between 1 and that
    factor is kept as it is, and the smoothing may be that many times as large.

    Steps 1 and 2 search a table of more than 50,000 rows on a stratified sample, which has at least 100 rows of each
    class, or all of them. Of more than 64 attributes, each edit draws 64. The genetic algorithm before it sees only the
    200 attributes that tell most alone. The check makes up for these limits, but only one test at a time. So in a wide
    table, attributes that matter only together are rarely found unless they are `favoured`. Refined lists stay within
    500 rules, unless `max_rules` says otherwise.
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
        """Return the settings of Bacardit's Java version in KEEL, with any `changes`.

        These are the defaults. Unlike in that version, elitism works.
        """
        return cls(**changes)

    @classmethod
    def paper(cls, **changes: Any) -> Self:
        """Return the settings of footnote 3 of Bacardit et al. (2004), with any `changes`.

        There are 300 lists and one stratum, `one_probability` is 0.75, and `deletion_floor` is None. Elitism is on, but
        the other aids that the paper does not mention are off. So the first rules are random, and there is no default
        rule, hierarchical selection or size penalty.
        """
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
        """Return our own settings, which `GAssistClassifier` runs, with any `changes`.

        A short evolution has 100 lists, 100 generations, one stratum, supervised grids and `missing="class_free"`.
        Refinement follows, with `refinement_edits=2000` and `validation_folds=5`.
        """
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

"""The Python face of GAssist."""

import time
from collections.abc import Callable, Iterable, Sequence
from typing import Annotated, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import NotFittedError, resolve_seed, whole_number
from lcs_fast._base.guards import Turns, one_at_a_time
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.operators import Operators, check_description, check_operators, describe, require_operators
from lcs_fast._base.pacing import Pace
from lcs_fast._store.codec import Shape, decode, encode
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.gassist import STEPS
from lcs_fast.gassist.data.lists import check_lists, evolved_list
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.ga.run import Evolution
from lcs_fast.gassist.ga.user_operators import ROLES
from lcs_fast.gassist.history import N_COLUMNS, SECONDS, History
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.population import ListPopulation
from lcs_fast.gassist.refinement.run import Refinement
from lcs_fast.model import LearningCurve, Model
from lcs_fast.rules import DecisionList, SizePath

Callback = Callable[["GAssist"], Any]

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1
REFINEMENT_VERSION = 5  # the same for runs with refinement or supervised grids alone

_NO_HISTORY = np.zeros((0, N_COLUMNS))


class GAssist(Model):
    """Evolves a decision list from a table of numbers, by a genetic algorithm on whole lists.

    The algorithm is that of Bacardit et al. (2004). If `refinement_edits` is set, a local search of our own follows it.
    The limits are 250,000 attributes, 10,000 values of a nominal attribute and 1,000 classes.

    Parameters
    ----------
    params : GAssistParams, optional
        By default `GAssistParams()`.
    seed : int, optional
        The same seed and data give the same result. Without one, one is drawn and kept in `seed`.
    operators : Operators, optional
        A `fitness` of your own, and an `edit` that is applied to each offspring. Refinement would undo a `fitness`, so
        the two are refused together.

    Examples
    --------
    >>> from lcs_fast import problems
    >>> X, y = problems.multiplexer(6)
    >>> GAssist(GAssistParams(n_strata=1), seed=1).fit(X, y, nominal=[True] * 6).n_rules
    5
    """

    migrations = STEPS

    def __init__(
        self, params: GAssistParams | None = None, *, seed: int | None = None, operators: Operators | None = None
    ) -> None:
        if not isinstance(params, GAssistParams | None):
            raise TypeError(f"params must be GAssistParams, not {type(params).__name__}")
        self.params = params or GAssistParams()
        self.seed = resolve_seed(seed)
        self._operators = check_operators(operators, "GAssist", ROLES)
        self._needed_operators = describe(self._operators)
        self._require_usable_operators()
        self._decision_list: DecisionList | None = None
        self._population: ListPopulation | None = None
        self._size_path: SizePath | None = None
        self._history = _NO_HISTORY
        # These two are set only during a fit.
        self._evolution: Evolution | None = None
        self._stage: Evolution | Refinement | None = None
        self._turns = Turns()

    def _require_usable_operators(self) -> None:
        require_operators(self._needed_operators, self._operators)
        if self._operators.fitness and self.params.refinement_edits:
            raise ValueError("refinement has a cost of its own and would undo your fitness: set refinement_edits=0")

    @one_at_a_time
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        nominal: Sequence[Any] | None = None,
        *,
        names: Sequence[str] | None = None,
        class_weight: dict[Any, float] | None = None,
        callback: Callback | None = None,
        every: int | None = 1,
        n_jobs: int = 1,
        initial_lists: Iterable[DecisionList] | None = None,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        favoured: Sequence[int] = (),
    ) -> Self:
        """Learn a list, anew at each call. Ctrl-C and a failing operator leave the best list so far.

        A second `fit` while one runs raises `RuntimeError`. Other threads may read the best list so far.

        Parameters
        ----------
        X : array of shape (rows, attributes)
            Numbers, where NaN is missing. Infinities are refused.
        y : array of shape (rows,)
            Labels of any kind that sorts.
        nominal : sequence, optional
            An entry for each attribute. False means numeric, as all are by default, and True means nominal. A nominal
            attribute's entry may also list its legal values, and then any other value is an error.
        names : sequence of str, optional
            What printed rules call the attributes; by default x0, x1 and so on.
        class_weight : dict, optional
            How much a row of each label counts; 1 for labels that it lacks.
        callback : callable, optional
            Gets the model, and stops the run by returning a true value. That leaves the best list so far.
        every : int or None
            The generations between callbacks. With None they come every few hundredths of a second.
        n_jobs : int
            The threads that share the scoring of a window of more than 8,192 rows. They do not change the result.
        initial_lists : iterable of DecisionList, optional
            Up to `population_size` lists to start from, such as a `population`. The others are drawn as usual.
            A numeric test becomes the one that the grids allow and that agrees with it on the most rows.
            Each list needs the table's attributes, in order and of the same kinds. It must predict only labels of `y`,
            and fit within `max_rules`. With `default_rule="auto"` its last rule is its default. Otherwise that becomes
            an ordinary rule, unless it has the default class. With the same data and parameters, a list from
            `population` comes back with exactly the same rules. Its fitness can differ, since a `DecisionList` has no
            dead rules and its adjacent intervals are merged.
        sample_weight : array of shape (rows,), optional
            How much each row counts beside the others. Their scale does not matter, and a row of weight 0 is left out.
            If your numbers count repeated observations, repeat the rows instead.
        groups : array of shape (rows,), optional
            Rows with the same label are held out together in validation. At least two labels must differ. By default
            equal rows form a group, unless the table has so few values that rows coincide by chance. A group with more
            than three quarters of a class is not kept together.
        favoured : sequence of int
            The positions of attributes that are known to matter, as from `lcs_fast.screening`. If they are fewer than
            half, refinement gives them half of its edits, and a test of them costs less.

        Returns
        -------
        GAssist
            This model.
        """
        self._require_usable_operators()
        params = self.params
        by_class = params.missing == "by_class"
        data = check_training_data(X, y, nominal, names, class_weight, by_class, sample_weight, groups, favoured)
        if params.n_strata > len(data.labels):
            raise ValueError(f"n_strata={params.n_strata} is more than the {len(data.labels)} training rows")
        threads = resolve_jobs(n_jobs, "n_jobs")
        if every is not None:
            whole_number("every", every, 1)
        given = check_lists(initial_lists, data, params.population_size)
        if len(data.classes) == 1:
            self._decision_list = evolved_list(data, [], 0)
            self._population = self._size_path = None
            self._history = _NO_HISTORY
            return self

        evolution = Evolution(params, data, self.seed, self._operators, given, threads)
        with evolution.executor:
            evolution.advance(0)
            try:
                self._stage = self._evolution = evolution
                self._size_path = None
                self._history = _NO_HISTORY
                if self._evolve(evolution, callback, every) and params.refinement_edits:
                    self._stage = Refinement(params, data, evolution.best()[0], self.seed)
                    self._refine(self._stage, callback if every is None else None)
            finally:
                self._decision_list = self.decision_list
                self._population = ListPopulation(evolution)
                self._stage = self._evolution = None
        return self

    def _evolve(self, evolution: Evolution, callback: Callback | None, every: int | None) -> bool:
        """Run the genetic algorithm, and return whether the callback let it finish."""
        pace = Pace(1)
        elapsed = 0.0
        while not evolution.state.progress.finished:
            first = evolution.generation
            steps = pace.next_chunk(first, every if callback else None)
            try:
                with self._turns.take(writing=True), pace.timing(steps):
                    evolution.advance(first + steps)
            finally:  # An exception can end the chunk after some of its generations.
                history = evolution.state.history[: evolution.generation]
                n_new = len(history) - first
                history[first:, SECONDS] = elapsed + pace.seconds * np.arange(1, n_new + 1) / n_new
                elapsed += pace.seconds
                self._history = history
            if callback and evolution.generation % (every or 1) == 0 and callback(self):
                return False
        return True

    def _refine(self, refinement: Refinement, callback: Callback | None) -> None:
        origin = time.perf_counter() - self._history[-1, SECONDS]
        steps = refinement.steps()
        while not (callback and callback(self)):
            try:
                with self._turns.take(writing=True):
                    point = next(steps)
            except StopIteration:
                self._size_path = refinement.size_path
                return
            if point:
                self._history = np.vstack([self._history, (*point, time.perf_counter() - origin)])

    @property
    def operators(self) -> Operators:
        """The user's operators. A loaded model must be given those that it was saved with before it can `fit`."""
        return self._operators

    @operators.setter
    def operators(self, operators: Operators | None) -> None:
        checked = check_operators(operators, "GAssist", ROLES)
        require_operators(self._needed_operators, checked)
        self._operators = checked

    @property
    def needed_operators(self) -> dict[str, Any]:
        """What a model file records of the operators: each function's name."""
        return dict(self._needed_operators)

    @property
    def fitted(self) -> bool:
        """Whether there is a `decision_list`."""
        return bool(self._stage or self._decision_list)

    @property
    def population(self) -> ListPopulation:
        """The lists of the latest generation, before any refinement.

        Files, pickles and copies of the model leave them out. To keep them, use each list's `to_json`.
        """
        evolution = self._evolution
        if evolution:
            with self._turns.take():
                return ListPopulation(evolution)
        if self._population is None:
            cause = "it was loaded or copied, or its data had one class" if self.fitted else "call fit() first"
            raise NotFittedError(f"this GAssist has no population: {cause}")
        return self._population

    @property
    def decision_list(self) -> DecisionList:
        """The result or, during a run, the best list so far.

        Adjacent intervals of a test are merged, and a value on a threshold belongs above it. Each threshold is the
        number with the fewest digits in its gap between two training values, so none lies outside the data. After
        refinement it lies in the middle half of the gap, so that rounding to float32 changes nothing. The exception is
        a threshold between neighbours in a column of whole numbers.

        In print, a range that holds just one value of a column of whole numbers reads `x = 2`. A category with a comma,
        a brace, a bracket or a quote is written in quotes. A test says `or x is missing` if the training data had gaps
        in `x` and they pass. An unseen category counts as missing.

        For a tested number, the list keeps the median or mean that a missing value counts as. That is rounded to two
        digits, or to as many more as keep it on the same side of every threshold. Of an attribute that no rule tests,
        the list keeps only the name and the kind.
        """
        stage = self._stage
        if stage:
            with self._turns.take():
                return stage.decision_list()
        if self._decision_list is None:
            raise NotFittedError("this GAssist is not fitted yet: call fit() first")
        return self._decision_list

    @property
    def size_path(self) -> SizePath | None:
        """Held-out accuracy against size, if a complete fit had `validation_folds`."""
        return self._size_path

    @property
    def n_rules(self) -> int:
        """The length of the list. Its last `else` counts unless the default rule is disabled and no row needs it."""
        rules = self.decision_list.rules
        return len(rules) - (self.params.default_rule == "disabled" and not rules[-1].support)

    @property
    def generation(self) -> int:
        """How many generations have run, refinement's included."""
        return len(self._history)

    @property
    def history(self) -> History:
        """The accuracy, size and time of each generation."""
        accuracy, rules, mean_rules, seconds = self._history.T.copy()
        return History(accuracy, rules.astype(np.int64), mean_rules, seconds)

    def predict(self, X: ArrayLike) -> Array:
        """Return the label that `decision_list` gives to each row of `X`, of shape (rows, attributes)."""
        return self.decision_list.predict(X)

    def learning_curve(self) -> LearningCurve:
        """Return the best list's accuracy and size in each generation."""
        return self.history.learning_curve()

    def figures(self) -> list[str]:
        """Return the names of the plots that show this model."""
        return ["plot_rule_coverage"]

    def rule_lists(self) -> list[DecisionList]:
        """Return `decision_list` alone, as figures take it."""
        return [self.decision_list]

    def to_json(self) -> str:
        """Return `decision_list` as JSON."""
        return self.decision_list.to_json()

    def to_state(self) -> State:
        """Return the parameters, the list and the record of the run. Operators are only named."""
        return {
            "params": encode(self.params),
            "seed": self.seed,
            "decision_list": self.to_json() if self.fitted else None,
            "operators": self.needed_operators,
            "size_path": encode(self.size_path),
            "history": self._history.copy(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Return the model that `to_state` described."""
        model = cls.__new__(cls)  # A user's subclass may have another constructor.
        params = GAssistParams(**state["params"])
        GAssist.__init__(model, params, seed=state["seed"], operators=state.get("live_operators"))
        model._needed_operators = check_description(state["operators"], ROLES)
        model._history = decode(Annotated[Array, Shape("generations", N_COLUMNS)], state["history"], "history")
        model._size_path = decode(SizePath | None, state["size_path"], "size_path")
        if state["decision_list"] is not None:
            model._decision_list = DecisionList.from_json(state["decision_list"])
        return model

    def __getstate__(self) -> State:
        """Pickles and copies also carry the operators themselves, which model files never do."""
        return self.export_state() | {"live_operators": self._operators}

    def __str__(self) -> str:
        return str(self.decision_list) if self.fitted else repr(self)

    def __repr__(self) -> str:
        operators = f", operators={self._operators!r}" if describe(self._operators) else ""
        return f"GAssist({self.params!r}, seed={self.seed}{operators})"

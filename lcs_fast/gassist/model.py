"""The Python face of GAssist."""

import math
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import NotFittedError, resolve_seed, whole_number
from lcs_fast._base.guards import Turns, one_at_a_time
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.operators import Operators, check_description, check_operators, describe, require_operators
from lcs_fast._base.pacing import Pace
from lcs_fast._store.codec import encode
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.gassist import STEPS
from lcs_fast.gassist.data.lists import check_lists, finished_list
from lcs_fast.gassist.data.training import TrainingData, check_training_data
from lcs_fast.gassist.ga.plugs import ROLES
from lcs_fast.gassist.ga.run import Evolution
from lcs_fast.gassist.ga.state import HISTORY
from lcs_fast.gassist.history import History
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.population import ListPopulation
from lcs_fast.gassist.refinement.run import Refinement
from lcs_fast.gassist.refinement.validation import SizePath
from lcs_fast.gassist.rules import DecisionList
from lcs_fast.model import LearningCurve, Model

Callback = Callable[["GAssist"], Any]

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1
REFINEMENT_VERSION = 4  # the same for runs with refinement or supervised grids alone


class GAssist(Model):
    """Evolves a decision list from a table of numbers, by a genetic algorithm on whole lists.

    Parameters
    ----------
    params : GAssistParams, optional
        By default `GAssistParams()`.
    seed : int, optional
        The same seed and data give the same result. Without one, one is drawn and kept in `seed`.
    operators : Operators, optional
        A `fitness` of your own, and an `edit` that is applied to each offspring.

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
        if self._operators.fitness and self.params.refinement_edits:
            raise ValueError("refinement has a cost of its own and would undo your fitness: set refinement_edits=0")
        self._decision_list: DecisionList | None = None
        self._population: ListPopulation | None = None
        self._history = np.zeros(0, HISTORY)
        self._running: tuple[TrainingData, Evolution, Refinement | None] | None = None
        self._size_path: SizePath | None = None
        self._turns = Turns()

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
    ) -> Self:
        """Learn a list, anew at each call. Ctrl-C and a failing operator leave the best list so far.

        Parameters
        ----------
        X : array of shape (rows, attributes)
            Numbers, where NaN is missing.
        y : array of shape (rows,)
            Labels of any kind that sorts.
        nominal : sequence, optional
            For each attribute False if it is numeric, as all are by default, and else True or its legal values.
        names : sequence of str, optional
            What printed rules call the attributes; by default x0, x1 and so on.
        class_weight : dict, optional
            How much a row of each label counts; 1 for labels that it lacks.
        callback : callable, optional
            Gets the model, and stops the run by returning a true value.
        every : int or None
            The generations between callbacks. With None they come every few hundredths of a second.
        n_jobs : int
            The threads that share the scoring of a large window. They do not change the result.
        initial_lists : iterable of DecisionList, optional
            Up to `population_size` lists to start from, such as a `population`. The others are drawn as usual.
            A numeric test becomes the one that the grids allow and that agrees with it on the most rows.
        sample_weight : array of shape (rows,), optional
            How much each row counts beside the others. Their scale does not matter.
        groups : array of shape (rows,), optional
            Rows with the same number are held out together in validation. By default repeated measurements are.

        Returns
        -------
        GAssist
            This model.
        """
        require_operators(self._needed_operators, self._operators)
        params, by_class = self.params, self.params.missing == "by_class"
        data = check_training_data(X, y, nominal, names, class_weight, by_class, sample_weight, groups)
        plain = data.repeated()
        if params.n_strata > len(plain.labels):
            raise ValueError(f"n_strata={params.n_strata} is more than the {len(plain.labels)} training rows")
        threads = resolve_jobs(n_jobs, "n_jobs")
        if every is not None:
            whole_number("every", every, 1)
        given = check_lists(initial_lists, data, self.params.population_size)
        if len(data.classes) == 1:
            self._population, self._size_path = None, None
            self._decision_list, self._history = finished_list(data, [], 0), np.zeros(0, HISTORY)
            return self
        evolution = Evolution(params, plain, self.seed, self._operators, given)
        evolution.advance(0)
        self._running, self._history, self._size_path = (data, evolution, None), np.zeros(0, HISTORY), None
        try:
            if not self._evolve(evolution, threads, callback, every) and params.refinement_edits:
                refinement = Refinement(params, data, evolution.best()[0], self.seed)
                self._running = data, evolution, refinement
                self._refine(refinement, callback if every is None else None)
        finally:
            self._decision_list, self._population, self._running = self.decision_list, self.population, None
        return self

    def _refine(self, refinement: Refinement, callback: Callback | None) -> None:
        steps, origin = refinement.steps(), time.perf_counter() - self._history["seconds"][-1]
        while not (callback and callback(self)):
            with self._turns.take(writing=True):
                ended_generation = next(steps, None)
            if ended_generation is False:
                continue
            accuracy, rules, mean_rules = refinement.progress()
            if ended_generation is None:  # the last point is that of the result, on all rows
                result = self.decision_list
                counts, rules = result.weighted_counts(), len(result.rules)
                accuracy, self._size_path = counts.max(axis=1).sum() / counts.sum(), refinement.path
            point = np.array([(accuracy, rules, mean_rules, time.perf_counter() - origin)], HISTORY)
            self._history = np.concatenate([self._history, point], dtype=HISTORY)
            if ended_generation is None:
                return

    def _evolve(self, evolution: Evolution, threads: int, callback: Callback | None, every: int | None) -> bool:
        """Whether the callback stopped the run."""
        history, pace, elapsed = evolution.state.history, Pace(1), 0.0
        with ThreadPoolExecutor(threads) as pool:
            while not evolution.finished:
                first = evolution.generation
                steps = pace.next_chunk(first, every if callback else None)
                try:
                    with self._turns.take(writing=True), pace.timing(steps):
                        evolution.advance(first + steps, pool, threads)
                finally:  # an exception can end the chunk after some of its generations
                    done = evolution.generation
                    shares = np.arange(1, done - first + 1) / max(done - first, 1)
                    history["seconds"][first:done] = elapsed + pace.seconds * shares
                    self._history, elapsed = history[:done], elapsed + pace.seconds
                if callback and done % (every or 1) == 0 and callback(self):
                    return True
        return False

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
        return bool(self._running or self._decision_list)

    @property
    def population(self) -> ListPopulation:
        """The lists of the latest generation, before any refinement. Files, pickles and copies do not keep them."""
        if running := self._running:
            with self._turns.take():
                return ListPopulation(*running[:2])
        if self._population is None:
            cause = "it was loaded or copied, or its data had one class" if self.fitted else "call fit() first"
            raise NotFittedError(f"this GAssist has no population: {cause}")
        return self._population

    @property
    def decision_list(self) -> DecisionList:
        """The result; during a run, the best list so far."""
        if running := self._running:
            with self._turns.take():
                data, evolution, refinement = running
                rules, default = (refinement or evolution).best()
            while sum(len(rule.conditions) for rule in rules) > (self.params.max_conditions or math.inf):
                rules = rules[:-1]  # only refinement heeds the cap, and it may not have begun
            return finished_list(data, rules, default, refinement.smoothing if refinement else None)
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
        points = self._history
        return History(
            points["accuracy"].copy(),
            points["rules"].astype(np.int64),
            points["mean_rules"].copy(),
            points["seconds"].copy(),
        )

    def predict(self, X: ArrayLike) -> Array:
        """The label that `decision_list` gives to each row of `X`, of shape (rows, attributes)."""
        return self.decision_list.predict(X)

    def learning_curve(self) -> LearningCurve:
        """Return the best list's accuracy and size in each generation."""
        return self.history.learning_curve()

    def figures(self) -> list[str]:
        """Return the names of the plots that show this model."""
        return ["plot_rule_coverage"]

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
            "history": self._history.view(np.float64).reshape(-1, 4).copy(),
        }

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Return the model that `to_state` described."""
        model = cls(GAssistParams(**state["params"]), seed=state["seed"], operators=state.get("live_operators"))
        model._needed_operators = check_description(state["operators"], ROLES)
        model._history = np.array(state["history"], float, order="C").reshape(-1, 4).view(HISTORY).ravel()
        model._size_path = SizePath.restored(state["size_path"])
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

"""The Python face of GAssist."""

import dataclasses
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import NotFittedError, resolve_seed, whole_number
from lcs_fast._base.guards import Turns, one_at_a_time
from lcs_fast._base.machine import resolve_jobs
from lcs_fast._base.pacing import Pace
from lcs_fast.gassist.data.training import TrainingData, check_training_data
from lcs_fast.gassist.ga.run import Evolution
from lcs_fast.gassist.ga.state import HISTORY
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.refinement.run import Refinement
from lcs_fast.gassist.rules import DecisionList, Rule

Callback = Callable[["GAssist"], Any]

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1
STATE_VERSION = 1


@dataclass(frozen=True, eq=False)
class History:
    """One entry per generation."""

    accuracy: Array  # of the best list, on the generation's window
    rules: Array  # the best list's alive rules
    mean_rules: Array  # the population's mean length
    seconds: Array  # since the first generation began; interpolated within a chunk of generations


class GAssist:
    """Evolves a decision list. Without a `seed`, one is drawn and kept in `seed`."""

    def __init__(self, params: GAssistParams | None = None, *, seed: int | None = None) -> None:
        if not isinstance(params, GAssistParams | None):
            raise TypeError(f"params must be GAssistParams, not {type(params).__name__}")
        self.params = params or GAssistParams()
        self.seed = resolve_seed(seed)
        self._decision_list: DecisionList | None = None
        self._history = np.zeros(0, HISTORY)
        self._running: tuple[TrainingData, Evolution | Refinement] | None = None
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
    ) -> Self:
        """Learn from the numbers in `X`, where NaN is missing, and the labels in `y`.

        `nominal` has an entry for each attribute: False for numeric, True for nominal, or the list of a nominal
        attribute's values. `callback(model)` is called after `every` generations, or with None every few
        milliseconds, and stops the run by returning a true value. That, like Ctrl-C, keeps the best list so far.
        """
        data = check_training_data(X, y, nominal, names, class_weight, self.params.missing == "by_class")
        if self.params.n_strata > len(data.labels):
            raise ValueError(f"n_strata={self.params.n_strata} is more than the {len(data.labels)} training rows")
        threads = resolve_jobs(n_jobs, "n_jobs")
        if every is not None:
            whole_number("every", every, 1)
        if len(data.classes) == 1:
            self._decision_list, self._history = _finish(data, [], 0), np.zeros(0, HISTORY)
            return self
        evolution = Evolution(self.params, data, self.seed)
        evolution.advance(0)
        self._running, self._history = (data, evolution), np.zeros(0, HISTORY)
        try:
            stopped = self._evolve(evolution, threads, callback, every)
            if self.params.refinement_edits and not stopped:
                refinement = Refinement(self.params, data, evolution.levels, *evolution.best(), self.seed)
                self._running = data, refinement
                while not refinement.finished and not (callback and every is None and callback(self)):
                    with self._turns.take(writing=True):
                        refinement.advance()
        finally:
            self._decision_list, self._running = self.decision_list, None
        return self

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
    def decision_list(self) -> DecisionList:
        """The result; during a run, the best list so far."""
        if running := self._running:
            with self._turns.take():
                best = running[1].best()
            return _finish(running[0], *best)
        if self._decision_list is None:
            raise NotFittedError("this GAssist is not fitted yet: call fit() first")
        return self._decision_list

    @property
    def n_rules(self) -> int:
        """The length of the list. Its last `else` counts unless the default rule is disabled and no row needs it."""
        rules = self.decision_list.rules
        return len(rules) - (self.params.default_rule == "disabled" and not rules[-1].support)

    @property
    def generation(self) -> int:
        """How many generations have run."""
        return len(self._history)

    @property
    def history(self) -> History:
        points = self._history
        return History(
            points["accuracy"].copy(),
            points["rules"].astype(np.int64),
            points["mean_rules"].copy(),
            points["seconds"].copy(),
        )

    def predict(self, X: ArrayLike) -> Array:
        return self.decision_list.predict(X)

    def __getstate__(self) -> dict[str, Any]:
        fitted = self._running or self._decision_list
        return {
            "version": STATE_VERSION,
            "params": dataclasses.asdict(self.params),
            "seed": self.seed,
            "decision_list": self.decision_list.to_json() if fitted else None,
            "history": self._history.view(np.float64).reshape(-1, len(HISTORY)).copy(),
        }

    @one_at_a_time
    def __setstate__(self, saved: dict[str, Any]) -> None:
        if saved["version"] != STATE_VERSION:
            raise ValueError(f"this GAssist was saved in format {saved['version']}; upgrade lcs_fast to read it")
        GAssist.__init__(self, GAssistParams(**saved["params"]), seed=saved["seed"])
        self._history = np.array(saved["history"], float, order="C").reshape(-1, len(HISTORY)).view(HISTORY).ravel()
        if saved["decision_list"] is not None:
            self._decision_list = DecisionList.from_json(saved["decision_list"])

    def __str__(self) -> str:
        return str(self.decision_list) if self._running or self._decision_list else repr(self)

    def __repr__(self) -> str:
        return f"GAssist({self.params!r}, seed={self.seed})"


def _finish(data: TrainingData, rules: list[Rule], default: int) -> DecisionList:
    """The list with its statistics. Without a default rule, unmatched rows get their most frequent class."""
    weights = np.array(data.class_weights or 1)
    fallback = default if default >= 0 else int((np.bincount(data.labels) * weights).argmax())
    result = DecisionList(data.attributes, data.classes, (*rules, Rule((), fallback)), data.class_weights)
    result = result.counted(data.table, data.labels)
    *explicit, last = result.rules
    if default < 0 and last.support and all(rule.conditions for rule in rules):
        last = dataclasses.replace(last, label=int((weights * last.counts).argmax()))
    return dataclasses.replace(result, rules=(*explicit, last))

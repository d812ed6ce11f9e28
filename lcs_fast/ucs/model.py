"""The Python face of UCS."""

from collections.abc import Iterator, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array
from lcs_fast._base.checks import whole_number
from lcs_fast._base.guards import one_at_a_time
from lcs_fast._base.labels import encode_labels
from lcs_fast._base.machine import must_fit_in_memory
from lcs_fast._base.operators import Operators
from lcs_fast._base.text import printable
from lcs_fast._base.weights import check_sample_weight
from lcs_fast._store.codec import decode, encode
from lcs_fast._store.migrations import State
from lcs_fast.michigan.core import Core
from lcs_fast.michigan.curve import Curve
from lcs_fast.michigan.driver import Callback, check_callback
from lcs_fast.michigan.inputs import kernel_array
from lcs_fast.michigan.model import MichiganModel
from lcs_fast.michigan.representations.attribute_lists import AttributeList
from lcs_fast.michigan.storage import check_rows
from lcs_fast.model import LearningCurve
from lcs_fast.rules import check_table
from lcs_fast.ucs.loop import UCSState, learn_rows
from lcs_fast.ucs.params import UCSParams, UCSSettings
from lcs_fast.ucs.schema import Scale, Schema
from lcs_fast.ucs.snapshot import UCSPopulation
from lcs_fast.ucs.voting import match_rows, vote_on_rows

# Raise this whenever a seed's result changes, so that sweeps stop reusing stored runs. A test enforces it.
ALGORITHM_VERSION = 1

_NO_SCHEMA = Schema((Scale("x0", False),))
_NO_TRACKING: Array = np.zeros((0, 0), np.float32)
_SHUFFLED_AT_ONCE = 2**14  # rows, in whole passes through the table
_COUNTED_AT_ONCE = 10_000  # rows, whose match sets then need little memory
_SHOWN_RULES = 30
_OPERATORS = ("cover", "select", "crossover", "mutate", "accuracy", "vote", "mix", "observe", "fields", "columns")


class UCS(MichiganModel[UCSParams]):
    """Learns labels, with a population of rules that vote (Bernadó-Mansilla and Garrell 2003).

    It takes a table of numbers, with up to 10,000 attributes. A rule lists only the attributes that it tests. A numeric
    attribute is cut into levels at about `max_levels` quantiles, and a test passes a run of those levels. A missing
    value fails every test. `lcs_fast.save` stores the whole model.

    Parameters
    ----------
    params : UCSParams, optional
        By default `UCSParams()`.
    seed : int, optional
        Without one, a seed is drawn and kept in the attribute `seed`.
    operators : Operators, optional
        Your own compiled functions for any of the steps.
    schema : optional
        Another model's `schema`, so that this one can be given its `population` and `learn` on.

    Attributes
    ----------
    warns : bool
        Whether to warn of endless covering.

    Examples
    --------
    >>> from lcs_fast import problems
    >>> X, y = problems.multiplexer(6)
    >>> model = UCS(UCSParams(population_size=400, n_iterations=10_000), seed=1).fit(X, y)
    >>> bool((model.predict(X) == y).all())
    True
    """

    _loop = learn_rows
    _params_class = UCSParams
    _settings_class = UCSSettings
    _population_class = UCSPopulation
    _stored_arguments = ()
    _operator_names = _OPERATORS

    def __init__(
        self,
        params: UCSParams | None = None,
        *,
        seed: int | None = None,
        operators: Operators | None = None,
        schema: Schema = _NO_SCHEMA,
    ) -> None:
        self._check_params(params)
        params = params or UCSParams()
        is_nominal = schema.is_nominal | (schema.n_levels <= params.nominal_values)
        representation = AttributeList(schema.n_levels, is_nominal, schema.max_tests, schema.scores, params)
        sizes = {"n_inputs": len(schema.scales), "n_actions": len(schema.classes) or 1, "max_tests": schema.max_tests}
        super().__init__(params, representation, seed, operators, **sizes)
        self._schema = schema
        self._class_counts = np.zeros(len(schema.classes), np.int64)
        self._tracking = _NO_TRACKING

    @property
    def schema(self) -> Schema:
        """The `scales` of the attributes, the `classes`, the limit `max_tests` and the attributes' `scores`."""
        return self._schema

    @property
    def classes(self) -> Array:
        """The labels, in the order of the columns of `votes`."""
        return np.array(self._schema.classes)

    @property
    def tracking(self) -> Array:
        """For each row of the last `fit` and each attribute, the summed accuracy of the correct rules that test it.

        This is the attribute tracking of ExSTraCS (Urbanowicz and Moore 2015). It needs the parameter `tracking` or
        `feedback`. It is stored with the engine, whose file then has a line for each training row.
        """
        if not self._tracking.size:
            raise ValueError("there is no tracking table: it needs fit(), with the parameter tracking=True")
        with self._turns.take():
            return self._tracking.copy()

    @property
    def curve(self) -> Curve:
        """A copy of the learning curve. Its `error` is the share of rows whose class did not have the most votes."""
        arrays = self._curve_arrays()
        del arrays["stretch_product"]
        return Curve(**arrays)

    def learning_curve(self) -> LearningCurve:
        columns = self.curve.table("iteration", "error", "macroclassifiers")
        columns.setdefault("accuracy", 1 - columns["error"])
        return LearningCurve(
            columns=columns,
            score="error",
            size="macroclassifiers",
            labels={"error": "share of wrong votes"},
        )

    def rules_text(self, most: int | None = None) -> str:
        """The rules, or the `most` first, by falling numerosity."""
        population = self.population
        limit = None if most is None else whole_number("most", most, 0)
        rules = population.subset(np.lexsort((-population.fitness, -population.numerosity))[:limit])
        lines = []
        for rule, condition in enumerate(rules.describe(self._schema)):
            label = printable(self._schema.classes[rules.action[rule]])
            record = f"{rules.accuracy[rule]:.1%} of {rules.experience[rule]:,} matches, ×{rules.numerosity[rule]:,}"
            lines.append(f"if {condition} then {label}  [{record}]")
        if len(rules) < len(population):
            lines.append(f"… and {len(population) - len(rules):,} more")
        return "\n".join(lines)

    def summary(self) -> str:
        return self.rules_text(_SHOWN_RULES)

    def __repr__(self) -> str:
        return f"<UCS with {self.macroclassifiers} macroclassifiers after {self.iteration:,} iterations>"

    # Learning.

    @one_at_a_time
    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        nominal: Sequence[Any] | None = None,
        *,
        names: Sequence[str] | None = None,
        scores: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        callback: Callback | None = None,
        every: int | None = 1000,
    ) -> Self:
        """Learn anew, for `n_iterations`, in shuffled passes through a table. Ctrl-C leaves the rules so far.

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
        scores : array of shape (attributes,), optional
            Expert knowledge, such as `screening.pair_scores`: covering and mutation prefer the higher ones.
        sample_weight : array of shape (rows,), optional
            How often each row is drawn beside the others.
        callback : callable, optional
            Gets the model, and stops the run by returning a true value.
        every : int or None
            The iterations between callbacks. With None they come every few hundredths of a second.

        Returns
        -------
        UCS
            This model.
        """
        self._require_operators()
        check_callback(callback)
        table, classes, labels = _checked_rows(X, y)
        weights = check_sample_weight(sample_weight, len(table))
        params = self.params
        schema = Schema.declared(table, nominal, names, scores).extended(table, classes, 0, params)
        levels = schema.levels(table)
        model = UCS(params, seed=self.seed, operators=self.operators, schema=schema)
        if params.tracking or params.feedback:
            must_fit_in_memory(4 * table.size, "the tracking table", "set tracking and feedback to False")
            model._tracking = np.zeros(table.shape, np.float32)
        self._become(model)

        blocks = _shuffled_passes(weights, np.random.default_rng([self.seed, 1]))
        block = next(blocks)

        def advance(done: int, count: int) -> int:
            if done and done % len(block) == 0:
                block[:] = next(blocks)
            rows = block[done % len(block) :][:count]
            return self._learn_chunk(levels, labels, rows, self._tracking, np.empty(len(rows), bool))

        if self._run(advance, params.n_iterations, 0, callback, every) == params.n_iterations and params.compaction:
            self._filter_rules(table, y)
        return self

    @one_at_a_time
    def learn(
        self,
        X: ArrayLike,
        y: ArrayLike,
        nominal: Sequence[Any] | None = None,
        *,
        names: Sequence[str] | None = None,
        scores: ArrayLike | None = None,
        callback: Callback | None = None,
        every: int | None = 1000,
    ) -> Array:
        """Go on with one iteration per row, in order, and return whether each row's class had the most votes before.

        The arguments are as for `fit`, but `names` and `scores` count only in a model's first call, and `nominal`
        until an attribute has values. New classes and values are added. Nothing is tracked or compacted.
        """
        self._require_operators()
        check_callback(callback)
        table, classes, labels = _checked_rows(X, y)
        if self._schema.classes:
            schema = self._schema.with_kinds(table, nominal)
        else:
            schema = Schema.declared(table, nominal, names, scores)
        schema = schema.extended(table, classes, self.iteration, self.params)
        if schema is not self._schema:
            self._become(self._with_schema(schema))
        levels = schema.levels(table)
        labels = schema.positions_of(classes)[labels]
        rows = np.arange(len(table))
        right = np.empty(len(table), bool)

        def advance(done: int, count: int) -> int:
            return self._learn_chunk(levels, labels, rows[done : done + count], _NO_TRACKING, right[done:])

        return right[: self._run(advance, len(table), self.iteration, callback, every)]

    def _learn_chunk(self, levels: Array, labels: Array, rows: Array, tracking: Array, right: Array) -> int:
        """Learn as many of these rows as the pace allows, and return their number."""
        rows = rows[: self._pace.steps]
        with self._pace.timing(len(rows)):
            return self._iterate(len(rows), levels, labels, rows, tracking, right)

    def _own_state(self) -> UCSState:
        return UCSState(self._class_counts, np.empty_like(self._core.work.members), np.zeros(1))

    def _with_schema(self, schema: Schema) -> "UCS":
        """Return this model with more levels or classes. Its rules keep their meaning."""
        old = self._schema
        if not old.classes:
            return UCS(self.params, seed=self.seed, operators=self.operators, schema=schema)
        state = self.to_state() | self.population.translated(old, schema)
        state["class_counts"] = np.zeros(len(schema.classes), np.int64)
        state["class_counts"][schema.positions_of(old.classes)] = self._class_counts
        return UCS.from_state(state | {"schema": encode(schema), "code": self.operators})

    def _filter_rules(self, table: Array, y: ArrayLike) -> None:
        """The quick rule filter: drop the rules that are mostly wrong, or that need several tests for a single row."""
        rules = self.population
        hits = self.count_matches(table, y)[np.arange(len(rules)), rules.action]
        kept = (rules.accuracy > 0.5) & ((hits > 1) | (rules.n_tests <= 1))
        if kept.any():
            self.population = rules.subset(kept)

    def _covering_chances(self) -> int:
        return 1

    def _check_progress(self) -> None:
        if self.iteration > 2 * self.params.population_size:  # at first, everything is new
            super()._check_progress()

    def _covering_advice(self) -> str:
        return (
            "rows matched no rule of their class, so UCS covers instead of learning. "
            "Raise population_size or dont_care, or lower max_tests."
        )

    # Predicting.

    def votes(self, X: ArrayLike, *, n_jobs: int = 1) -> Array:
        """Each class's share of the matching rules' fitness, (rows, classes). Where none matches, its frequency."""
        levels = self._levels(X)
        votes = np.empty((len(levels), len(self._class_counts)))

        def vote(rows: slice) -> None:
            self._core.predict(vote_on_rows, kernel_array(levels[rows]), self._class_counts, votes[rows])

        self._in_pieces(vote, len(levels), n_jobs)
        return votes / votes.sum(axis=1, keepdims=True)

    def predict(self, X: ArrayLike, *, n_jobs: int = 1) -> Array:
        """Each row's class with the most votes."""
        return self.classes[self.votes(X, n_jobs=n_jobs).argmax(axis=1)]

    def match_sets(self, X: ArrayLike) -> Any:
        """A SciPy sparse array (rows, macroclassifiers), with 1 for the rules that match each row."""
        return self._match_sets(match_rows, self._levels(X))

    def count_matches(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Array:
        """The rows of each class that each rule matches, or their weight, (macroclassifiers, classes)."""
        table, classes, labels = _checked_rows(X, y)
        weights = check_sample_weight(sample_weight, len(table))
        columns = np.eye(len(self._class_counts))[self._schema.positions_of(classes)]
        counts = np.zeros((self.macroclassifiers, len(self._class_counts)))
        for start in range(0, len(table), _COUNTED_AT_ONCE):
            rows = slice(start, start + _COUNTED_AT_ONCE)
            counts += self.match_sets(table[rows]).T @ (weights[rows, None] * columns[labels[rows]])
        return counts

    def _levels(self, X: ArrayLike) -> Array:
        self._require_rules()
        return self._schema.levels(check_table(X))

    # Storage.

    @classmethod
    def _arguments_from(cls, state: State) -> dict[str, Any]:
        return super()._arguments_from(state) | {"schema": decode(Schema, state["schema"], "schema")}

    def _export_own(self) -> State:
        return {
            "schema": encode(self._schema),
            "class_counts": self._class_counts.copy(),
            "tracking": self._tracking.copy(),
        }

    def _import_own(self, core: Core, state: State) -> dict[str, Any]:
        if core.counters.macroclassifiers and not self._schema.classes:
            raise ValueError("a model needs a table, or another model's schema, before it can have rules")
        tracking = state["tracking"]
        like = np.empty((len(tracking), self.n_inputs), np.float32) if tracking.size else _NO_TRACKING
        return {
            "_class_counts": check_rows("class_counts", state["class_counts"], self._class_counts, 0).copy(),
            "_tracking": check_rows("tracking", tracking, like, 0).copy(),
        }


def _checked_rows(X: ArrayLike, y: ArrayLike) -> tuple[Array, tuple[Any, ...], Array]:
    """Return the table, the classes, and each row's position among them."""
    table = check_table(X)
    if not table.size:
        raise ValueError(f"X needs at least one row and one attribute, not shape {table.shape}")
    classes, labels = encode_labels(y, len(table))
    return table, classes, labels.astype(np.int64)


def _shuffled_passes(weights: Array, random: np.random.Generator) -> Iterator[Array]:
    """Yield blocks of row numbers. A pass draws as many as there are rows, by systematic resampling."""
    n_rows = len(weights)
    ends = np.cumsum(weights / weights.mean())
    passes = -(-_SHUFFLED_AT_ONCE // n_rows)
    while True:
        points = (np.arange(n_rows) + random.random((passes, 1))) * (ends[-1] / n_rows)
        rows = np.searchsorted(ends[:-1], points, "right")
        yield random.permuted(rows, axis=1).ravel()

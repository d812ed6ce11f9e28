"""The second stage: a few lists improve by local edits, and the cheapest survives.

A list's cost is the loss of its rules plus a price for each nat of their code. No one price suits all tables. So lists
first learn from parts of the rows at a falling price, and the rows that they have not seen choose it. They then compete
with the evolved list on all searched rows. Last, the winner is checked on the whole table.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.weights import repeated_measurements, without_dominant_groups
from lcs_fast.gassist.data.lists import refined_list
from lcs_fast.gassist.data.training import ALL_ROWS, TrainingData
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.refinement.checking import CheckedList
from lcs_fast.gassist.refinement.editor import NO_RULES, Editor
from lcs_fast.gassist.refinement.exclusions import SEARCH_RULE, encode_rule
from lcs_fast.gassist.refinement.table import make_table
from lcs_fast.gassist.refinement.validation import Trial, Validation
from lcs_fast.rules import DecisionList, Rule, SizePath

MOST_ROWS = 50_000  # Larger tables are searched on a stratified sample.
_FEWEST_OF_A_CLASS = 100  # rows in that sample, if the class has as many
_RARE = 0.1  # of the weight of an average class
_GENERATIONS = 6
_EFFORT = 1.25  # of a generation, beside that of a price in validation

Point = tuple[float, int, float]  # of the history: the best list's accuracy and length, and the mean length


class Refinement:
    """The search on one training set. `steps()` runs it, and `decision_list()` may be read between any two steps."""

    def __init__(self, params: GAssistParams, data: TrainingData, evolved: list[Rule], seed: int) -> None:
        self._params = params
        self._data = data
        self._seeds = np.random.SeedSequence(seed, spawn_key=(2,))
        self._random = np.random.default_rng(self._seeds.spawn(1)[0])
        groups = data.groups
        if groups is None:
            groups = repeated_measurements(data.table, [attribute.values is not None for attribute in data.attributes])
        self._groups = without_dominant_groups(groups, data.labels)
        self._sampled = _sampled_rows(data.labels, self._random) if len(data.labels) > MOST_ROWS else ALL_ROWS
        self._sample = data.subset(self._sampled)
        self._weights = self._sample.weights()
        self._layout, self._table = make_table(self._sample)

        self._evolved = np.zeros(len(evolved), SEARCH_RULE)
        for rule, record in zip(evolved, self._evolved, strict=True):
            encode_rule(rule.conditions, data, self._layout, record)  # type: ignore[arg-type]
        self._editors = [self._editor(self._weights, self._evolved)]  # The first is the best so far.
        self._rules_for_rare_classes: list[Rule] = []
        self._smoothing = 1.0
        self._result: DecisionList | None = None
        self.size_path: SizePath | None = None

    def steps(self) -> Iterator[Point | None]:
        """Yield after each short piece of work, with a point of the history at the end of a generation or of all."""
        price = self._params.price_factor
        starts = [NO_RULES]
        if self._params.validation_folds and np.ptp(self._groups[self._sampled]):
            trial = yield from self._validate()
            price *= trial.price
            starts = trial.lists
            self._smoothing = trial.smoothing

        self._editors = [self._editor(self._weights, start) for start in (*starts, self._evolved)]
        for generation in range(_GENERATIONS):  # The costlier half drops out each time.
            for editor in self._editors[: math.ceil(len(self._editors) / 2**generation)]:
                yield from editor.improve(_EFFORT * self._params.refinement_edits, price)
            self._editors.sort(key=lambda editor: editor.cost(price))
            yield self._point(self._editors[0].tally(self._weights))

        checked = CheckedList(self._params, self._data, self._groups, self._table, self._rules(self._editors[0]))
        yield from checked.check(self._rules_for_rare_classes)
        self._result = refined_list(self._data, checked.rules, self._smoothing)
        yield self._point(self._result.weighted_counts())

    def decision_list(self) -> DecisionList:
        """Return the result, or the best list so far."""
        return self._result or refined_list(self._data, self._rules(self._editors[0]), self._smoothing)

    def _validate(self) -> Generator[None, None, Trial]:
        """Let a list learn from all folds but one, for each fold, and return the trial that is chosen."""
        validation = Validation(self._sample, self._groups[self._sampled], self._params.validation_folds, self._random)
        editors = [self._editor(self._weights - held_out) for held_out in validation.held_out]
        is_rare = self._table.shares < _RARE * self._table.shares.mean()
        for price in validation.prices(self._table, self._weights):
            for editor in editors:
                yield from editor.improve(self._params.refinement_edits, price)
                # A rare class hardly moves the score that chooses the price, so its rules get a trial of their own.
                if is_rare.any():
                    self._rules_for_rare_classes += self._rules(editor, is_rare)
            self._editors = editors
            validation.judge(price, editors)
        trial, self.size_path = validation.choose()
        return trial

    def _editor(self, weights: Array, start: Array = NO_RULES) -> Editor:
        return Editor(self._params, self._sample, self._table, weights, self._seeds.spawn(1)[0], start)

    def _rules(self, editor: Editor, classes: Array | None = None) -> list[Rule]:
        """Return an editor's rules as users see them, with the default rule last, or only those of flagged classes."""
        labels = editor.tally(self._weights).argmax(axis=1).tolist()
        return [
            Rule(self._layout.conditions(rule.exclusions[: rule.n_runs]), label)
            for rule, label in zip(editor.list.rules[editor.slots], labels, strict=True)
            if classes is None or (rule.n_runs and classes[label])
        ]

    def _point(self, counts: Array) -> Point:
        mean_length = sum(len(editor.slots) for editor in self._editors) / len(self._editors)
        return counts.max(axis=1).sum() / counts.sum(), len(counts), mean_length


def _sampled_rows(labels: Array, random: np.random.Generator) -> Array:
    """Return about `MOST_ROWS` rows, with the classes in their proportions, except that rare ones are not thinned."""
    sampled = []
    for label in range(labels.max() + 1):
        rows = random.permutation(np.flatnonzero(labels == label))
        sampled.append(rows[: max(len(rows) * MOST_ROWS // len(labels), _FEWEST_OF_A_CLASS)])
    return np.sort(np.concatenate(sampled))

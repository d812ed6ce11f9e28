"""The memetic stage: a few lists that improve by local edits and by adopting each other's rules.

A list's cost is the loss of its rules plus a price for each nat of their code. No one price suits all tables. So lists
first learn from parts of the rows at a falling price, and the rows that they have not seen choose it. They then join
the evolved list on all searched rows, where the cheapest survives. Last, it is checked on the whole table.
"""

import math
from collections.abc import Generator, Iterator
from dataclasses import replace

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._base.weights import repeated_measurements, without_dominant_groups
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import GAssistParams
from lcs_fast.gassist.refinement.bank import RuleBank
from lcs_fast.gassist.refinement.checking import CheckedList
from lcs_fast.gassist.refinement.editor import NO_RULES, Editor
from lcs_fast.gassist.refinement.rows import make_cuts, make_rows
from lcs_fast.gassist.refinement.translation import as_bank, as_rules
from lcs_fast.gassist.refinement.validation import Ladder, SizePath, design_effect, held_out_weights
from lcs_fast.gassist.rules import Rule

MOST_ROWS = 50_000  # larger tables are searched on a stratified sample
_FEWEST_OF_A_CLASS = 100  # rows in that sample, if the class has as many
_RARE = 0.1  # of the weight of an average class
_CHUNK = 32  # edits between chances for Ctrl-C
_GENERATIONS = 6
_EFFORT = 1.25  # of a generation, beside that of a price in validation


class Refinement:
    """Each item of `steps()` is a short piece of work, and true if it ended a generation."""

    def __init__(self, params: GAssistParams, data: TrainingData, evolved: list[Rule], seed: int) -> None:
        if data.groups is None:
            nominal = [attribute.values is not None for attribute in data.attributes]
            data = replace(data, groups=repeated_measurements(data.table, nominal))
        data = replace(data, groups=without_dominant_groups(data.groups, data.labels))
        self._params, self._data, self._seeds = params, data, np.random.SeedSequence(seed, spawn_key=(2,))
        self._random = np.random.default_rng(self._seeds.spawn(1)[0])
        if len(data.labels) > MOST_ROWS:
            data = data.subset(_sampled_rows(data.labels, self._random))
        self._sample = data
        self._weights = self._real = data.weights_in_training()
        self._cuts = make_cuts(data)
        self._rows = make_rows(data, self._cuts, self._real)
        self._rules_for_rare_classes: list[Rule] = []
        self.editors = [self._editor(self._weights, as_bank(evolved, data, self._cuts, self._rows))]
        self.smoothing = 1.0
        self.path: SizePath | None = None
        self._finished: tuple[list[Rule], int] | None = None

    def steps(self) -> Iterator[bool]:
        evolved, starts = self.editors[0].explicit_rules(), [NO_RULES]
        price = self._params.price_factor
        if self._params.validation_folds and np.ptp(self._sample.groups) and self._real.any():
            ladder = yield from self._validate()
            self.path, self.smoothing = ladder.path(), ladder.verdicts[ladder.chosen].smoothing
            starts = ladder.lists[ladder.chosen]
            price *= ladder.final_price()
        self.editors = [self._editor(self._weights, start) for start in (*starts, evolved)]
        for generation in range(_GENERATIONS):  # the dearer half drops out each time, but its rules stay on offer
            working = self.editors[: math.ceil(len(self.editors) / 2**generation)]
            for editor in working:
                yield from self._improve(editor, price, _EFFORT)
            self.editors.sort(key=lambda editor: editor.cost(price))
            yield True
        yield from self._check()

    def _check(self) -> Iterator[bool]:
        """Fit the list to all rows of the table, and to their exact values."""
        rules, default = self.best()
        checked = CheckedList(self._params, self._data, self._rows, [*rules, Rule((), default)])
        cuts = self._cuts
        if self._sample is not self._data:  # a sample can leave a threshold far off, so no cut holds it back
            cuts = [None if grid is None else grid[:0] for grid in cuts]
        checked.move_thresholds(cuts)  # first, or else new rules would mend what only the grid got wrong
        yield from checked.add_first_rules(self._rules_for_rare_classes)
        checked.move_thresholds(cuts)
        yield from checked.add_exceptions()
        self._finished = checked.rules[:-1], default

    def best(self) -> tuple[list[Rule], int]:
        """The explicit rules and the default class."""
        if self._finished:
            return self._finished
        labels = self.editors[0].tally(self._real).argmax(axis=1)
        return as_rules(self.editors[0].explicit_rules(), labels[:-1], self._cuts, self._rows), int(labels[-1])

    def progress(self) -> tuple[float, int, float]:
        """The first list's accuracy and length, and the mean length."""
        tally, lengths = self.editors[0].tally(self._real), [editor.n_rules for editor in self.editors]
        return float(tally.max(axis=1).sum() / max(tally.sum(), 1e-300)), lengths[0], float(np.mean(lengths))

    def _editor(self, weights: Array, start: RuleBank = NO_RULES) -> Editor:
        return Editor(self._params, self._rows, weights, self._seeds.spawn(1)[0], start)

    def _improve(self, editor: Editor, price: float, effort: float) -> Iterator[bool]:
        """Up to a point, a longer list gets more edits, also if it grows meanwhile."""
        done = 0
        while (
            left := math.ceil(effort * self._params.refinement_edits * min(editor.n_rules + 12, 64) / 400) - done
        ) > 0:
            editor.edit(min(left, _CHUNK), price)
            done += min(left, _CHUNK)
            yield False

    def _validate(self) -> Generator[bool, None, Ladder]:
        """These lists exchange no rules, since each has learned from the rows that judge the others."""
        labels, groups = self._sample.labels, self._sample.groups
        held_out = held_out_weights(labels, self._real, groups, self._params.validation_folds, self._random)
        editors = [self._editor(self._real - weights) for weights in held_out]
        own_weights = np.ones(len(labels)) if self._sample.weights is None else self._sample.weights
        ladder = Ladder(self._rows, self._real, design_effect(own_weights, labels, groups))
        while price := ladder.next_price():
            for editor in editors:
                yield from self._improve(editor, price, 1.0)
                self._keep_rules_for_rare_classes(editor)
            self.editors = editors
            ladder.add(price, editors, held_out)
        return ladder

    def _keep_rules_for_rare_classes(self, editor: Editor) -> None:
        """A rare class hardly moves the score that chooses the price, so its rules get a trial of their own."""
        labels = editor.tally(self._real).argmax(axis=1)[:-1]
        rare = self._rows.shares[labels] < _RARE * self._rows.shares.mean()
        bank = RuleBank(*(array[rare] for array in editor.explicit_rules()))
        self._rules_for_rare_classes += as_rules(bank, labels[rare], self._cuts, self._rows)


def _sampled_rows(labels: Array, random: np.random.Generator) -> Array:
    """Return about `MOST_ROWS` rows, with the classes in their proportions, except that rare ones are not thinned."""
    sampled = []
    for label in range(labels.max() + 1):
        rows = random.permutation(np.flatnonzero(labels == label))
        sampled.append(rows[: max(len(rows) * MOST_ROWS // len(labels), _FEWEST_OF_A_CLASS)])
    return np.sort(np.concatenate(sampled))

"""The memetic stage: a few lists that improve by local edits and by adopting each other's rules.

A list's cost is the loss of its rules plus a price for each nat of their code. No one price suits all tables. So lists
first learn from parts of the rows at a falling price, and the rows that they have not seen choose it. They then join
the evolved list on all rows, where the cheapest survives.
"""

import math
from collections.abc import Generator, Iterator

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.ilas import stratify
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.params import USUAL_PRICE, GAssistParams
from lcs_fast.gassist.refinement.bank import RuleBank, joined
from lcs_fast.gassist.refinement.editor import NO_RULES, Editor
from lcs_fast.gassist.refinement.imitation import crossed_rows, drawn_labels
from lcs_fast.gassist.refinement.rows import make_cuts, make_rows, with_more_rows
from lcs_fast.gassist.refinement.thresholds import exact_thresholds
from lcs_fast.gassist.refinement.translation import as_bank, as_rules
from lcs_fast.gassist.refinement.validation import Ladder, SizePath, held_out_weights, repeats_are_natural
from lcs_fast.gassist.rules import Rule, class_shares

MOST_ROWS = 50_000  # real and made up; larger tables are searched on a stratified sample
_FEWEST_MADE_UP = 2000
_MOST_VOTES = 10**7  # made-up rows times classes
_CHUNK = 32  # edits between chances for Ctrl-C
_GENERATIONS = 6
_EFFORT = 1.25  # of a generation, beside that of a price in validation


class Refinement:
    """`data` has no equal rows. Each item of `steps()` is a short piece of work, and true if it ended a generation."""

    def __init__(self, params: GAssistParams, data: TrainingData, evolved: list[Rule], seed: int) -> None:
        self._params, self._data, self._seeds = params, data, np.random.SeedSequence(seed, spawn_key=(2,))
        self._random = np.random.default_rng(self._seeds.spawn(1)[0])
        if (parts := -(-len(data.labels) // MOST_ROWS)) > 1:
            data = data.subset(stratify(data.labels, parts, self._random) == 0)
        self._real, self._copies, self._cuts = data.weights_in_training(), data.copies, make_cuts(data)
        self._rows, self._unit = make_rows(data, self._cuts, self._real), 1.0
        if not repeats_are_natural(self._rows):  # then a copy is no new evidence, and must not judge its original
            self._unit, self._copies = float(np.median(self._copies)), np.ones_like(self._copies)
        self._weights = self._real = self._real / self._unit
        self.editors = [self._editor(self._weights, as_bank(evolved, data, self._cuts, self._rows))]
        self.smoothing = 1.0
        self.path: SizePath | None = None
        self._finished: tuple[list[Rule], int] | None = None

    def steps(self) -> Iterator[bool]:
        evolved, starts = self.editors[0].explicit_rules(), [NO_RULES]
        price = self._params.condition_price / USUAL_PRICE
        if self._params.validation_folds and self._copies.sum() > 1 and self._real.any():
            ladder = yield from self._validate()
            self.path, self.smoothing = ladder.path(), self._unit * ladder.verdicts[ladder.chosen].smoothing
            starts = ladder.lists[ladder.chosen]
            added = self._imitate([bank for lists in ladder.lists[max(ladder.chosen - 1, 0) :][:4] for bank in lists])
            price *= ladder.final_price() * (1 + added / 4)  # made-up rows add less evidence than weight
        self.editors = [self._editor(self._weights, start) for start in (*starts, evolved)]
        for generation in range(_GENERATIONS):  # the dearer half drops out each time, but its rules stay on offer
            working = self.editors[: math.ceil(len(self.editors) / 2**generation)]
            for editor in working:
                donors = joined([other.explicit_rules() for other in self.editors if other is not editor])
                yield from self._improve(editor, price, _EFFORT, donors)
            self.editors.sort(key=lambda editor: editor.cost(price))
            yield True
        (rules, default), best = self.best(), self.editors[0]
        self._finished = exact_thresholds(rules, best.rules.scores[best.slots], self._data, self._cuts), default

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

    def _improve(self, editor: Editor, price: float, effort: float, donors: RuleBank = NO_RULES) -> Iterator[bool]:
        """Up to a point, a longer list gets more edits, also if it grows meanwhile."""
        done = 0
        while (
            left := math.ceil(effort * self._params.refinement_edits * min(editor.n_rules + 12, 64) / 400) - done
        ) > 0:
            editor.edit(min(left, _CHUNK), price, donors)
            done += min(left, _CHUNK)
            yield False

    def _validate(self) -> Generator[bool, None, Ladder]:
        """These lists exchange no rules, since each has learned from the rows that judge the others."""
        held_out = held_out_weights(
            self._rows.labels, self._real, self._copies, self._params.validation_folds, self._random
        )
        editors, ladder = [self._editor(self._real - weights) for weights in held_out], Ladder(self._rows, self._real)
        while price := ladder.next_price():
            for editor in editors:
                yield from self._improve(editor, price, 1.0)
            self.editors = editors
            ladder.add(price, editors, held_out)
        return ladder

    def _imitate(self, teachers: list[RuleBank]) -> float:
        """Add made-up rows. Returns their weight as a share of the real ones'."""
        real, rows = len(self._real), self._rows
        count = min(max(2 * real, _FEWEST_MADE_UP), MOST_ROWS - real, _MOST_VOTES // len(rows.shares))
        if not (share := self._params.imitation * min(count / real, 1)):
            return 0.0
        self._rows = with_more_rows(rows, crossed_rows(rows.cells, rows.labels, self._real, count, self._random))
        votes, weights = np.zeros((count, len(rows.shares))), np.pad(self._real, (0, count))
        for editor in (self._editor(weights, teacher) for teacher in teachers):
            votes += class_shares(editor.tally(self._real), self.smoothing / self._unit)[editor.deciding()[real:]]
        self._rows.labels[real:], weights[real:] = drawn_labels(votes, self._random), share * self._real.sum() / count
        self._weights = weights
        return share

"""Turns the decision lists that a user gives into genes."""

import functools
import math
from collections.abc import Iterable

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.levels import Layout
from lcs_fast.gassist.data.lists import intersection
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.ga.genotype import GRID_SHIFT, WORD_VALUES, Encoding
from lcs_fast.gassist.ga.settings import AUTO_DEFAULT, NO_DEFAULT, GAssistSettings
from lcs_fast.gassist.params import MOST_BINS
from lcs_fast.rules import Attribute, Condition, DecisionList, Rule

Chromosome = tuple[list[list[int]], list[int], int]  # each rule's genes, each rule's class, and the default class


class ListEncoder:
    """Encodes lists that have passed `check_lists`."""

    def __init__(self, settings: GAssistSettings, data: TrainingData, layout: Layout, encoding: Encoding) -> None:
        self._settings = settings
        self._data = data
        self._layout = layout
        self._encoding = encoding
        # A population repeats its tests.
        self._words = functools.cache(self._encode_test)
        self._sorted_column = functools.cache(lambda index: np.sort(data.column(index)))

    def encode(self, number: int, given: DecisionList) -> Chromosome:
        """Return one of the `initial_lists`. Its last rule becomes an explicit one, unless it can be the default."""
        most = self._settings.most_explicit_rules
        labels = [self._data.classes.index(given.classes[rule.label]) for rule in given.rules]
        length = len(labels) - 1
        default = self._settings.default_class
        if default == AUTO_DEFAULT:
            default = labels[-1]
        # A full list from a run without a default rule got its last one only afterwards.
        is_needless = labels[-1] == default or (default == NO_DEFAULT and length == most)
        if not (length and is_needless):
            length += 1
        if length > most:
            raise ValueError(f"initial_lists[{number}] needs {length + 1} rules, which is more than max_rules")
        return [self._genes(rule, given.attributes) for rule in given.rules[:length]], labels[:length], default

    def _genes(self, rule: Rule, attributes: tuple[Attribute, ...]) -> list[int]:
        words = []
        for index, attribute in enumerate(attributes):
            test = Condition(index, ((-math.inf, math.inf),))
            for condition in rule.conditions:
                if condition.attribute == index:
                    test = intersection(test, condition, attribute)
            words += self._words(test, attribute)
        return words

    def _encode_test(self, test: Condition, attribute: Attribute) -> list[int]:
        """The list's own `attribute` reads the data's nominal values, since it may have known others."""
        values = self._data.attributes[test.attribute].values
        if values is None:
            return [self._closest_numeric_test(test)]
        passing = test.passes(attribute.read(np.array([*values, np.nan])))[: self._encoding.n_values[test.attribute]]
        return [_bits(passing[first:][:WORD_VALUES]) for first in range(0, len(passing), WORD_VALUES)]

    def _closest_numeric_test(self, test: Condition) -> int:
        """Return the word that agrees with the test on the most training rows. The finest grid wins a tie."""
        index = test.attribute
        ordered = self._sorted_column(index)
        rows_below = np.searchsorted(ordered, self._layout.levels[index].edges)
        starts, stops = np.searchsorted(ordered, np.reshape(test.ranges, (-1, 2))).T
        passing_below = (rows_below[:, None].clip(starts, stops) - starts).sum(axis=1)
        gain_below = 2 * passing_below - rows_below  # the passing rows, less the failing ones
        word = self._encoding.first_word[index]
        offers = []
        for grid, bins in enumerate(self._encoding.grid_bins[word]):
            edges = self._encoding.grid_columns[word, grid, : bins + 1] - self._layout.first_columns[index]
            gain, passing = best_bins(np.diff(gain_below[edges]).tolist(), self._settings.max_intervals)
            interval_starts = [True, *np.diff(passing)]
            offers.append((gain, grid << GRID_SHIFT | _bits(interval_starts) << MOST_BINS | _bits(passing)))
        return max(offers)[1]


def _bits(flags: Iterable[bool] | Array) -> int:
    return sum(1 << place for place, flag in enumerate(flags) if flag)


def best_bins(gains: list[int], max_intervals: int) -> tuple[int, list[bool]]:
    """Return the highest total gain in at most `max_intervals` runs, and the bins that pass for it in the fewest."""
    best: dict[tuple[int, bool | None], tuple[int, list[bool]]] = {(0, None): (0, [])}  # by runs and the last choice
    for gain in gains:
        previous = best
        best = {}
        for (n_runs, last), (so_far, chosen) in previous.items():
            for passes in (False, True):
                key = n_runs + (passes != last), passes
                offer = so_far + passes * gain, [*chosen, passes]
                if key[0] <= max_intervals:
                    best[key] = max(best.get(key, offer), offer)
    return best[max(best, key=lambda key: (best[key][0], -key[0]))]

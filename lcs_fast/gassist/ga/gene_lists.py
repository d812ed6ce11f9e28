"""Decision lists to genes and back."""

import functools
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.packing import Levels
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.ga.encoding import GRID_SHIFT, WORD_VALUES, Encoding, allowed_columns
from lcs_fast.gassist.ga.settings import AUTO_DEFAULT, NO_DEFAULT, GAssistSettings
from lcs_fast.gassist.params import MOST_BINS
from lcs_fast.gassist.rules import Attribute, Condition, DecisionList, Rule


class GeneLists(NamedTuple):
    """Lists outside a run's buffers. The rules of one follow those of the one before."""

    genes: Array  # (rules, words)
    label: Array  # (rules,)
    length: Array  # (lists,): without the default rule
    default: Array  # (lists,)


def decode_list(levels: Levels, encoding: Encoding, lists: GeneLists, place: int) -> tuple[list[Rule], int]:
    """A list's explicit rules, and its default class or -1."""
    first = lists.length[:place].sum()
    rules = [
        Rule(levels.conditions(allowed_columns(encoding, lists.genes[rule])), int(lists.label[rule]))
        for rule in range(first, first + lists.length[place])
    ]
    return rules, int(lists.default[place])


def encode_lists(
    given: Iterable[DecisionList], settings: GAssistSettings, data: TrainingData, levels: Levels, encoding: Encoding
) -> GeneLists:
    """The lists must have passed `check_lists`."""
    encoder = _TestEncoder(settings.max_intervals, data, levels, encoding)
    genes, labels, lengths, defaults = [], [], [], []
    for number, one in enumerate(given):
        *rules, last = (Rule(rule.conditions, data.classes.index(one.classes[rule.label])) for rule in one.rules)
        default = last.label if settings.default_class == AUTO_DEFAULT else settings.default_class
        # A full list from a run without a default rule got its last one only afterwards.
        needless = last.label == default or (default == NO_DEFAULT and len(rules) == settings.most_explicit_rules)
        if not (rules and needless):
            rules.append(last)
        if len(rules) > settings.most_explicit_rules:
            raise ValueError(f"initial_lists[{number}] needs {len(rules) + 1} rules, which is more than max_rules")
        genes += [encoder.genes(rule, one.attributes) for rule in rules]
        labels += [rule.label for rule in rules]
        lengths.append(len(rules))
        defaults.append(default)
    words = np.array(genes, np.int64).reshape(-1, encoding.first_word[-1])
    return GeneLists(words, *(np.array(numbers, np.int64) for numbers in (labels, lengths, defaults)))


class _TestEncoder:
    def __init__(self, max_intervals: int, data: TrainingData, levels: Levels, encoding: Encoding) -> None:
        self._max_intervals, self._data, self._levels, self._encoding = max_intervals, data, levels, encoding
        self._known: dict[Any, list[int]] = {}  # a population repeats its tests
        self._histogram = functools.cache(lambda index: np.unique(data.column(index), return_counts=True))
        self._rows_below = functools.cache(lambda index: np.append(0, self._histogram(index)[1].cumsum()))

    def genes(self, rule: Rule, attributes: Sequence[Attribute]) -> list[int]:
        words = []
        for index, attribute in enumerate(attributes):
            conditions = [condition for condition in rule.conditions if condition.attribute == index]
            key = index, attribute, tuple(tuple(np.ravel(condition.ranges)) for condition in conditions)
            if key not in self._known:
                numeric = attribute.values is None
                self._known[key] = (
                    [self._numeric(index, conditions)] if numeric else self._nominal(index, attribute, conditions)
                )
            words += self._known[key]
        return words

    def _nominal(self, index: int, attribute: Attribute, conditions: list[Condition]) -> list[int]:
        """The list's own `attribute` reads the data's values, so it may have known others."""
        values = np.array([*(self._data.attributes[index].values or ()), np.nan])[: self._encoding.n_values[index]]
        passing = _passing(conditions, attribute.read(values))
        return [_bits(passing[first:][:WORD_VALUES]) for first in range(0, len(passing), WORD_VALUES)]

    def _numeric(self, index: int, conditions: list[Condition]) -> int:
        """The test that agrees with the conditions on the most training rows; the finest grid wins a tie."""
        encoding, (values, _) = self._encoding, self._histogram(index)
        level_starts = np.searchsorted(values, [-np.inf, *self._levels.thresholds[index], np.inf])
        bounds = [bound for condition in conditions for bound in np.ravel(condition.ranges)]
        breaks = np.union1d(level_starts, np.searchsorted(values, bounds))
        signs = np.where(_passing(conditions, values[breaks[:-1]]), 1, -1)
        gains = np.append(0, np.cumsum(signs * np.diff(self._rows_below(index)[breaks])))
        gain_below = gains[np.searchsorted(breaks, level_starts)]  # passing less failing rows, below each level
        word, offers = encoding.first_word[index], []
        for grid, bins in enumerate(encoding.grid_bins[word]):
            edges = encoding.grid_columns[word, grid, : bins + 1] - encoding.first_column[index]
            gain, passing = _best_bins(np.diff(gain_below[edges]).tolist(), self._max_intervals)
            starts = [True, *np.diff(passing)]
            offers.append((gain, grid << GRID_SHIFT | _bits(starts) << MOST_BINS | _bits(passing)))
        return max(offers)[1]


def _passing(conditions: list[Condition], values: Array) -> Array:
    passing = np.ones(len(values), bool)
    for condition in conditions:
        passing &= condition.passes(values)
    return passing


def _bits(flags: Iterable[Any]) -> int:
    return sum(1 << place for place, flag in enumerate(flags) if flag)


def _best_bins(gains: list[int], max_intervals: int) -> tuple[int, list[bool]]:
    """Which bins to pass for the highest total gain, in at most `max_intervals` runs and of those the fewest."""
    best = {(1, passes): (passes * gains[0], [passes]) for passes in (False, True)}  # by runs so far and last choice
    for gain in gains[1:]:
        previous, best = best, {}
        for (runs, last), (total, chosen) in previous.items():
            for passes in (False, True):
                if (key := (runs + (passes != last), passes))[0] <= max_intervals:
                    offer = total + passes * gain, [*chosen, passes]
                    best[key] = max(best.get(key, offer), offer)
    return best[max(best, key=lambda key: (best[key][0], -key[0]))]

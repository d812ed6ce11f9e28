"""GAssist's rules and fitness, one value at a time."""

import itertools
import re

import numpy as np

from lcs_fast.gassist.params import MOST_BINS


def bits(number, count):
    return [int(number) >> i & 1 for i in range(count)]


def read_test(encoding, genes, attribute):
    """The bit of each value or bin and, for a numeric test, where its intervals start and its grid."""
    first, values = encoding.first_word[attribute], encoding.n_values[attribute]
    if values:
        return (
            [bit for word in genes[first : encoding.first_word[attribute + 1]] for bit in bits(word, 32)][:values],
            None,
            None,
        )
    grid = genes[first] >> 2 * MOST_BINS
    bins = encoding.grid_bins[first, grid]
    return bits(genes[first], bins), bits(genes[first] >> MOST_BINS, bins), grid


def matches(evolution, data, genes):
    encoding, passes = evolution.encoding, np.ones(len(data.labels), bool)
    for attribute, levels in enumerate(evolution.layout.levels):
        passing, starts, grid = read_test(encoding, genes, attribute)
        place = np.array([sum(value >= levels.thresholds) for value in data.column(attribute)])
        if starts:
            columns = encoding.grid_columns[encoding.first_word[attribute], grid]
            edges = columns[1 : len(passing)] - evolution.layout.first_columns[attribute]
            place = np.array([sum(level >= edges) for level in place])
        passes &= np.array(passing, bool)[place]
    return passes


def exclusions(evolution, genes):
    """The column pairs of each run of failing bins. A run of nominal values ends with its word."""
    encoding = evolution.encoding
    pairs = []
    for attribute in range(len(encoding.n_values)):
        passing, starts, grid = read_test(encoding, genes, attribute)
        columns = evolution.layout.first_columns[attribute] + np.arange(len(passing) + 1)
        if starts:
            columns = encoding.grid_columns[encoding.first_word[attribute], grid]
        for (passes, _), run in itertools.groupby(range(len(passing)), lambda i, p=passing: (p[i], i // 32)):
            run = list(run)
            if not passes and columns[run[0]] != columns[run[-1] + 1]:
                pairs.append([columns[run[0]], columns[run[-1] + 1]])
    return pairs


def theory_length(encoding, genes):
    length = 0
    for attribute in range(len(encoding.n_values)):
        passing, starts, _ = read_test(encoding, genes, attribute)
        if starts is None:
            length += len(passing) + passing.count(0)
        else:
            length += sum(starts) + len(list(itertools.groupby(passing))) - (not passing[0]) - (not passing[-1])
    return length


def fitness(params, weight, accuracy, theory, alive):
    penalty = 1 if alive >= params.size_penalty else (1 - 0.025 * (params.size_penalty - alive)) ** 2
    return (weight * theory + 105 - 100 * accuracy) / penalty if params.mdl else -(accuracy**2) * penalty


def run_printed(text, row):
    """Evaluate printed rules as Python. `row` maps names to numbers, with NaN for a missing one."""
    for line in text.splitlines():
        condition, label = re.fullmatch(r"(?:else |always )?(?:if (.*) then )?(\S+)  \[.*\]", line).groups()
        expression = re.sub(
            r"(\w+) (!=|not in) (\S+(?:, \S+)*?)(?=\)| or| and|$)", r"(\1 == \1 and \1 \2 \3)", condition or "True"
        )
        expression = re.sub(r"(\w+) is missing", r"\1 != \1", re.sub(r"(\w+) is present", r"\1 == \1", expression))
        if eval(expression.replace(" = ", " == "), dict(row)):
            return label
    raise AssertionError("no rule matched")

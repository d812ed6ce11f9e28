"""A vote's rules as a table and as text, and the explanation of one prediction."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from lcs_fast._base.arrays import Array
from lcs_fast._base.text import printable
from lcs_fast.estimators.encoding import Column
from lcs_fast.estimators.voting.effects import attribute_effects
from lcs_fast.estimators.voting.vote import Vote
from lcs_fast.rules import count_rows

_MOST_NAMED = 6  # columns or classes
_MOST_QUOTED = 3  # rules on each side of an explanation


def table(vote: Vote, columns: Sequence[Column], chosen: Array) -> pd.DataFrame:
    """Return a row for each chosen rule, by falling influence."""
    rules = vote.rules.subset(chosen)
    frame = pd.DataFrame(
        {
            "condition": rules.describe(vote.engine.schema, [column.categories for column in columns]),
            "class": [vote.classes[label] for label in vote.labels[chosen]],
            "matches": rules.experience,
            "accuracy": rules.accuracy,
            "copies": rules.numerosity,
            "votes": vote.weights[chosen],
        }
    )
    return frame.iloc[np.argsort(-vote.influences[chosen], kind="stable")].reset_index(drop=True)


def lines(rules: pd.DataFrame, total: int) -> list[str]:
    """Return a line for each row of a `table`, and one for the rest of `total` rules."""
    texts = [
        f"if {condition} then {printable(label)}  [{accuracy:.1%} of {count_rows(matches)}, {votes:.3g} votes]"
        for condition, label, matches, accuracy, _, votes in rules.itertuples(index=False)
    ]
    return texts if len(rules) == total else [*texts, f"… and {total - len(rules):,} more"]


def largest(names: Sequence[str], shares: Array) -> str:
    """Name the largest shares."""
    order = np.argsort(-shares, kind="stable")[:_MOST_NAMED]
    return ", ".join(f"{names[index]} {shares[index]:.0%}" for index in order if shares[index] >= 0.005) or "none"


def _cell(column: Column, value: float) -> str:
    if np.isnan(value):
        return printable(f"{column.name} (missing)")
    return printable(f"{column.name} ({column.categories[int(value)] if column.categories else format(value, 'g')})")


def explanation(vote: Vote, columns: Sequence[Column], row: Array) -> str:
    """Return why a table's only row gets its prediction: the votes, the deciding columns and the strongest rules."""
    (probabilities,) = vote.probabilities(row)
    winner = probabilities.argmax(keepdims=True)
    names = [printable(label) for label in vote.classes]
    name = names[winner[0]]
    conclusion = f"So it predicts {name}, with a probability of {probabilities.max():.0%}."
    matching = vote.engine.match_sets(row).indices
    if not len(matching):
        return f"No rule matches, which leaves the classes' frequencies.\n{conclusion}"
    (votes,) = vote.votes(row)
    (deciding,) = attribute_effects(vote, row, winner)
    cells = [_cell(column, value) for column, value in zip(columns, row[0].tolist(), strict=True)]
    texts = [
        f"Matching rules: {len(matching):,}. Their votes: {largest(names, votes / votes.sum())}.",
        f"Values that add to the share of {name}: {largest(cells, deciding)}.",
    ]
    agrees = vote.labels[matching] == winner
    for title, side in ((f"For {name}:", matching[agrees]), ("Against:", matching[~agrees])):
        if len(side):
            strongest = table(vote, columns, side).nlargest(_MOST_QUOTED, "votes")
            texts += [title, *(f"  {line}" for line in lines(strongest, len(side)))]
    return "\n".join([*texts, conclusion])

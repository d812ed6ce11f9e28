"""The state that the compiled edits work on."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from lcs_fast._base.arrays import Array, new_record
from lcs_fast._compiler.simd.lanes import lane_array
from lcs_fast.gassist.refinement.exclusions import MOST_RUNS, SEARCH_RULE
from lcs_fast.gassist.refinement.table import CANDIDATES, LevelTable
from lcs_fast.kernels.random import random_state

DEFAULT_SLOT = 0  # the default rule, which matches every row and stays last
_PADDING = 8  # Lists of rows are written and read several entries at a time.


@dataclass
class Size:
    """The fields of the record that holds a list's size, with their first values."""

    length: int = 0  # the explicit rules, and so the default rule's position
    room: int = 0  # for further conditions, within `max_conditions`


class EditableList(NamedTuple):
    """A list that knows which rule decides each row. Rules sit in slots, and most arrays have an entry for each."""

    rules: Array  # of `SearchRule`
    nats: Array  # the rule's code length
    n_conditions: Array
    matches: Array  # (slots, blocks, 16)
    order: Array  # the slots in use, by position, and then the free ones
    position: Array
    size: Size
    weights: Array  # of the rows; those that are held out have 0
    deciding: Array  # each row's slot
    counts: Array  # (slots, classes): the weight that the rule decides
    loss: Array
    scores: Array  # (slots, classes): minus the loss of one more row, as of the last finished edit
    changed: Array  # whether its scores are out of date
    taken: Array  # scratch space like `counts`, which is 0 between uses
    listed: Array  # scratch space for row numbers


class Search(NamedTuple):
    """The price, and scratch space for the rule that an edit proposes."""

    price: float  # of a nat of code
    training: Array  # the rows that have weight
    reaching: Array  # those of them that no earlier rule claims
    mask: Array
    scores: Array  # the rule's, for each class
    gains: Array  # of each listed row, if the rule decided it
    sampled: Array  # (2, rows): those on which the rule would win, and those on which it would lose
    sampled_gains: Array  # how much
    n_sampled: Array
    histogram: Array  # (2, columns): the wins and the losses of each level's rows
    candidates: Array  # attributes
    tested: Array
    trial: Array  # whether each level of one attribute passes
    best: Array
    random: Array


def new_list(table: LevelTable, weights: Array, max_rules: int, max_conditions: int) -> EditableList:
    """Return a list that has only its default rule. It has one slot more than it may fill, for proposals."""
    n_slots = min(max_rules, len(weights) + 1) + 1
    counts, scores, taken = np.zeros((3, n_slots, len(table.shares)))
    matches = lane_array(n_slots, len(table.blocks))
    matches[DEFAULT_SLOT] = table.blocks[:, 0]
    return EditableList(
        rules=np.zeros(n_slots, SEARCH_RULE),
        nats=np.zeros(n_slots),
        n_conditions=np.zeros(n_slots, np.int64),
        matches=matches,
        order=np.arange(n_slots),
        position=np.arange(n_slots),
        size=new_record(**vars(Size(room=max_conditions))),
        weights=weights,
        deciding=np.full(len(weights), DEFAULT_SLOT, np.uint32),
        counts=counts,
        loss=np.zeros(n_slots),
        scores=scores,
        changed=np.zeros(n_slots, bool),
        taken=taken,
        listed=np.zeros(len(weights) + _PADDING, np.uint32),
    )


def new_search(table: LevelTable, weights: Array, seed: np.random.SeedSequence) -> Search:
    training, reaching, mask = lane_array(3, len(table.blocks))
    has_weight = np.packbits(weights > 0, bitorder="little")
    training.reshape(-1).view(np.uint8)[: len(has_weight)] = has_weight
    trial, best = np.zeros((2, table.n_levels.max()), bool)
    return Search(
        price=1.0,
        training=training,
        reaching=reaching,
        mask=mask,
        scores=np.zeros(len(table.shares)),
        gains=np.zeros(len(weights)),
        sampled=np.zeros((2, len(weights) + _PADDING), np.uint32),
        sampled_gains=np.zeros((2, len(weights) + _PADDING)),
        n_sampled=np.zeros(2, np.int64),
        histogram=np.zeros((2, table.first_column[-1])),
        candidates=np.arange(min(len(table.n_levels), CANDIDATES)),
        tested=np.zeros(MOST_RUNS, np.int64),
        trial=trial,
        best=best,
        random=random_state(seed),
    )

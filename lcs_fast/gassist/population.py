"""A run's lists as users see them."""

import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast._store.migrations import State
from lcs_fast._store.migrations.gassist import genes_as_exclusions
from lcs_fast.gassist.data.levels import Layout, Levels
from lcs_fast.gassist.data.lists import evolved_list
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.ga.run import Evolution, decode_list
from lcs_fast.rules import DecisionList, Rule


class ListPopulation(Sequence[DecisionList]):
    """The lists of one generation, the best first and the others by fitness. Each is decoded when it is first read.

    Decoding counts a list's rows in the training table, which is referred to and not copied: leave it unchanged.

    Attributes
    ----------
    fitness : array of float
        Each list's fitness. Lower is better.
    accuracy : array of float
        Each list's accuracy on the generation's window. That of a complete run's last generation is all rows.
    """

    def __init__(self, evolution: Evolution) -> None:
        rows = evolution.ranked_rows()
        scores = evolution.state.scores[rows]
        self.fitness: Array = scores["fitness"].copy()
        self.accuracy: Array = scores["accuracy"].copy()
        self._data = evolution.data
        # The run goes on changing its buffers. Of the pool, only the beginning is in use.
        lists = evolution.state.lists
        length = lists.length[rows]
        rules = lists.rules[rows, : length.max()]
        end = rules.max(where=np.arange(length.max()) < length[:, None], initial=0) + 1
        copy = lists._replace(
            rules=rules,
            length=length,
            default=lists.default[rows],
            genes=lists.genes[:end].copy(),
            label=lists.label[:end].copy(),
        )
        self._decode = functools.partial(decode_list, evolution.layout, evolution.encoding, copy)
        self._decoded: dict[int, DecisionList] = {}

    def __len__(self) -> int:
        return len(self.fitness)

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[each] for each in place]
        if place not in self._decoded:
            self._decoded[place] = evolved_list(self._data, *self._decode(place))
        return self._decoded[place]

    def __getstate__(self) -> State:
        """Return the decoded lists, so that a pickle holds neither genes nor the training table."""
        return {"fitness": self.fitness, "accuracy": self.accuracy, "_decoded": dict(enumerate(self))}

    def __setstate__(self, state: State) -> None:
        self.fitness = state["fitness"]
        self.accuracy = state["accuracy"]
        self._decoded = _decoded_from_genes(state) if "_lists" in state else state["_decoded"]

    def __repr__(self) -> str:
        return f"<{len(self)} decision lists, the best with accuracy {self.accuracy[0]:.1%}>"


def _decoded_from_genes(state: State) -> dict[int, DecisionList]:
    """Return the lists of a pickle that holds their genes and the training table."""
    fields = dict(vars(state["_data"]))
    del fields["copies"]
    weights = fields.pop("weights")
    sample_weights = np.ones(len(fields["labels"])) if weights is None else weights
    data = TrainingData(**fields, sample_weights=sample_weights, groups=None)
    layout = Layout([Levels(*each) for each in enumerate(state["_levels"].thresholds)])
    return {
        place: evolved_list(data, [Rule(layout.conditions(np.array(tests)), label) for tests, label in rules], default)
        for place, (rules, default) in enumerate(genes_as_exclusions(state))
    }

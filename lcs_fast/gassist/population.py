"""A run's lists as users see them."""

from collections.abc import Sequence
from typing import Any

from lcs_fast._base.arrays import Array
from lcs_fast.gassist.data.lists import finished_list
from lcs_fast.gassist.data.training import TrainingData
from lcs_fast.gassist.ga.gene_lists import decode_list
from lcs_fast.gassist.ga.run import Evolution
from lcs_fast.gassist.rules import DecisionList


class ListPopulation(Sequence[DecisionList]):
    """The lists of one generation, the best first and the others by fitness. Each is decoded when it is first read.

    Decoding counts a list's rows in the training table, which is referred to and not copied: leave it unchanged.

    Attributes
    ----------
    fitness : array of float
        Of each list. Lower is better.
    accuracy : array of float
        Of each list, on the generation's window. That of a complete run's last generation is all rows.
    """

    def __init__(self, data: TrainingData, evolution: Evolution) -> None:
        rows, lists = evolution.ranked_rows(), evolution.state.lists
        self.fitness: Array = lists.fitness[rows]
        self.accuracy: Array = lists.accuracy[rows]
        self._data, self._levels, self._encoding = data, evolution.levels, evolution.encoding
        self._lists = evolution.copy_out(rows)
        self._decoded: dict[int, DecisionList] = {}

    def __len__(self) -> int:
        return len(self.fitness)

    def __getitem__(self, index: Any) -> Any:
        place = range(len(self))[index]
        if isinstance(place, range):
            return [self[each] for each in place]
        if place not in self._decoded:
            rules = decode_list(self._levels, self._encoding, self._lists, place)
            self._decoded[place] = finished_list(self._data, *rules)
        return self._decoded[place]

    def __repr__(self) -> str:
        return f"<{len(self)} decision lists, the best with accuracy {self.accuracy[0]:.1%}>"

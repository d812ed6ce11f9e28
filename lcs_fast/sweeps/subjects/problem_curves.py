"""The learning curve of a run with rewards, from its exploiting episodes and from looks at the model on the way."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from lcs_fast._base.arrays import Array
from lcs_fast.michigan import CURVE_WINDOW

_LEAST_EPISODES = 10  # of several steps, in one point
_MOST_POINTS = 100  # of such episodes


class Watch:
    """Looks at a model after every `period` episodes of each kind, and notes what the `judges` say of it.

    Attributes
    ----------
    episodes
        The rewards and the steps of the exploiting episodes, once the run has ended.
    """

    episodes: Any

    def __init__(self, period: int | None, judges: Mapping[str, Callable[[Any], float]]) -> None:
        self.period = period
        self._judges = judges
        self._done = [0]  # the episodes at each look
        self._iterations = [0]
        self._verdicts: dict[str, list[float]] = {name: [] for name in judges}

    def look(self, model: Any, done: int | None = None) -> None:
        """Note the model after `done` episodes, or after one more period."""
        self._done.append(self._done[-1] + (self.period or 0) if done is None else done)
        self._iterations.append(model.iteration)
        for name, judge in self._judges.items():
            self._verdicts[name].append(judge(model))

    def finish(self, model: Any, episodes: Any) -> None:
        """Take the last look."""
        self.episodes = episodes
        self.look(model, len(episodes.steps))

    def curve(self, model: Any, is_single_step: bool, counts_all_steps: bool) -> dict[str, Array]:
        """Return the columns. A point stands for a stretch of episodes, at the steps that had been learned by its end.

        Those are the exploring steps, or with `counts_all_steps` the exploiting ones too.
        """
        count = len(self.episodes.steps)
        points = count // CURVE_WINDOW if is_single_step else min(count // _LEAST_EPISODES, _MOST_POINTS)
        points = max(points, min(count, 1))
        edges = np.arange(points + 1) * count // max(points, 1)
        rewards, lengths = (np.add.reduceat(values, edges[:-1]) for values in self.episodes)
        done = np.maximum.accumulate(np.minimum(self._done, count))
        iterations = np.interp(edges[1:], done, self._iterations)

        steps = iterations + np.cumsum(lengths) if counts_all_steps else iterations
        columns = {"iteration": np.rint(steps).astype(int), "reward": rewards / np.diff(edges)}
        columns["steps"] = lengths / np.diff(edges)
        for name, verdicts in self._verdicts.items():
            columns[name] = np.interp(iterations, self._iterations[1:], verdicts)
        (_, recorded_at), *recorded = model.learning_curve().columns.items()
        for name, values in recorded:
            if name not in columns:
                columns[name] = np.interp(iterations, recorded_at, values) if len(values) else np.full(points, np.nan)
        return columns

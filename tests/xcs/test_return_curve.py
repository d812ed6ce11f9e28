import dataclasses

import numpy as np
import pytest

from lcs_fast import XCS
from lcs_fast.xcs.snapshot import learning_curve


@pytest.mark.parametrize(
    ("rewards", "steps", "score"),
    [
        ([0.3, 0.5, 0.7, 0.6], [9, 30, 45, 41], "reward"),
        ([0.9, 1, 1, 1], [20, 6, 6, 6], "reward"),
        (0.1 * np.array([21.3, 163.7, 500, 500]), [21.3, 163.7, 500, 500], "reward"),
        ([900, 990, 997, 997], [100, 10, 3, 3], "reward"),
        ([750, 1000, 1000, 1000], [18.9, 8.1, 3.4, 3.6], "steps"),
        ([0.1, 0.1 + 1e-16, 0.1, 0.1], [5, 4, 3, 3], "steps"),
    ],
    ids=["slippery lake", "lake", "pole", "a cost for each step", "maze", "maze with a rounded mean"],
)
def test_the_curve_shows_the_return_unless_only_the_steps_tell_good_from_best(rewards, steps, score):
    others = dict.fromkeys(("iteration", "error", "macroclassifiers"), np.arange(4))
    curve = dataclasses.replace(XCS().curve, reward=np.array(rewards), steps=np.array(steps), **others)
    assert learning_curve(curve).score == score

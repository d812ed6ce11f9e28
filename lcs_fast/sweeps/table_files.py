"""A table's file, or a DataFrame, as the `data` of a sweep."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from lcs_fast.io import ReadOptions, open_table, read_problem
from lcs_fast.problems import Dataset
from lcs_fast.registry import default_learner


def read_dataset(path: Path, name: str, tell: Callable[[str], object], classifies: bool = True) -> Dataset:
    """Read a table as `lcs-fast fit` does without flags. What is decided on the way goes to `tell`."""
    file = open_table(path, ReadOptions())
    learner = default_learner(classifies).name
    # Stored runs are keyed by the order of the labels, in which 01 has always counted as 1.
    problem = read_problem(file, tell, learner=learner, classes_as_typed=False, names_learner=False)
    return as_dataset(name, problem.X, problem.y)


def as_dataset(name: str, frame: Any, y: Any) -> Dataset:
    """Return a DataFrame as numbers, in which its text and categories are nominal attributes."""
    from lcs_fast.estimators import TableEncoder  # It needs the extra `full`, which sweeps do not.

    encoder = TableEncoder.fit(frame)
    return Dataset(name, encoder.transform(frame), np.asarray(y), encoder.nominal)

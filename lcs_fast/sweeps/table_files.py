"""A table's file as the `data` of a sweep."""

from collections.abc import Callable
from pathlib import Path

from lcs_fast.io import ReadOptions, open_table, read_problem
from lcs_fast.problems import Dataset
from lcs_fast.registry import default_learner


def read_dataset(path: Path, name: str, tell: Callable[[str], object]) -> Dataset:
    """Read a table of classes as `lcs-fast fit` does without flags. What is decided on the way goes to `tell`."""
    file = open_table(path, ReadOptions())
    classifier = default_learner(classifies=True).name
    # Stored runs are keyed by the order of the labels, in which 01 has always counted as 1.
    problem = read_problem(file, tell, learner=classifier, classes_as_typed=False, names_learner=False)
    from lcs_fast.estimators import TableEncoder  # It needs the extra `full`, which sweeps do not.

    encoder = TableEncoder.fit(problem.X)
    return Dataset(name, encoder.transform(problem.X), problem.y.to_numpy(), encoder.nominal)

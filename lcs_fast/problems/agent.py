"""What the problems with rewards ask of a model that they judge."""

from typing import Any, Protocol

from numpy.typing import ArrayLike

from lcs_fast._base.arrays import Array


class Agent(Protocol):
    """A model that chooses actions, such as an `XCS`. Only `optimal_share` looks at its rules."""

    n_inputs: int
    n_actions: int
    input_range: Any
    population: Any

    def predict(self, X: ArrayLike) -> Array:
        """Return the best action for each row."""

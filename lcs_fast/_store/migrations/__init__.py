"""The ways from each stored format to the next, with a file for each kind of thing that is stored.

A step takes a plain dictionary and returns one. It uses no class of a learner, since those go on changing.
"""

from collections.abc import Callable, Sequence
from typing import Any

State = dict[str, Any]
Step = Callable[[State], State]


def migrate(name: str, state: State, steps: Sequence[Step]) -> State:
    """Return the state in the present format. The first of `steps` leads from version 1 to version 2, and so on."""
    version = state.get("version", 1)
    if version not in range(1, len(steps) + 2):
        raise ValueError(f"this {name} was saved in format {version!r}; upgrade lcs_fast to read it")
    for step in steps[version - 1 :]:
        state = step(state)
    return state

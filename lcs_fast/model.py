"""The one protocol by which a model is stored, printed and plotted."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from lcs_fast._base.arrays import Array
from lcs_fast._store.migrations import State, Step, migrate


@dataclass(frozen=True, kw_only=True)
class LearningCurve:
    """A model's progress while it learned.

    Parameters
    ----------
    columns : dict of str to array
        What was recorded, as a sweep stores it. The first column counts the steps of learning.
    score, size : str
        The column that says how good the model was, and the one that says how large it was.
    labels : dict of str to str
        The label of a figure's axis for each column whose name will not do.
    target : float, optional
        The error at which the model is accurate enough. A figure then shows the score on a logarithmic axis.
    """

    columns: dict[str, Array]
    score: str
    size: str
    labels: dict[str, str]
    target: float | None = None


class Model:
    """The base of every engine and estimator. Files, commands, figures and sweeps know a model only by these methods.

    A subclass defines `to_state`, `from_state` and `learning_curve`. When its state changes, it appends a function
    from the old state to the new one to `migrations`, which raises the version.
    """

    migrations: ClassVar[Sequence[Step]] = ()

    def to_state(self) -> State:
        """Return all that the model knows, as dictionaries with text keys, lists, text, numbers and arrays."""
        raise NotImplementedError("the model's class must define to_state")

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Return the model that `to_state` described. The state may be damaged, so check it."""
        raise NotImplementedError("the model's class must define from_state")

    def learning_curve(self) -> LearningCurve:
        """Return the model's progress while it learned."""
        raise NotImplementedError("the model's class must define learning_curve")

    def summary(self) -> str:
        """Return what `lcs-fast show` prints. Users' text in it must not be able to steer a terminal."""
        return str(self)

    def figures(self) -> list[str]:
        """Return the names of the functions in `lcs_fast.plots` that `lcs-fast show --plot` draws side by side."""
        return ["plot_learning_curve"]

    def export_state(self) -> State:
        """Return the state with its version, as a model file or a pickle holds it."""
        state = self.to_state()
        if "version" in state:
            raise ValueError('a state cannot have the key "version", which its `migrations` decide')
        return {"version": len(self.migrations) + 1} | state

    @classmethod
    def import_state(cls, state: State) -> Self:
        """Return the model from what `export_state` gave, in this or any earlier version."""
        return cls.from_state(migrate(cls.__name__, state, cls.migrations))

    def __getstate__(self) -> Any:
        return self.export_state()

    def __setstate__(self, state: State) -> None:
        self.__dict__ = vars(self.import_state(state))

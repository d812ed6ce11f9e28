"""An estimator from the flags of fit and cv."""

import contextlib
import dataclasses
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from lcs_fast._base.checks import known_names, resolve_seed
from lcs_fast._base.machine import resolve_jobs
from lcs_fast.cli.options import Assignments, Jobs, given_flags, parse_assignments, parse_value
from lcs_fast.cli.output import tell
from lcs_fast.io import LearningProblem
from lcs_fast.registry import LEARNERS


@dataclass
class EstimatorOptions:
    """The estimator's commonest arguments. --set gives the others, and the engine's parameters."""

    max_rules: Annotated[
        int | None, Option(help="The most rules in a classifier's list, the default rule included.")
    ] = None
    max_conditions: Annotated[int | None, Option(help="The most conditions in all of a classifier's rules.")] = None
    class_weight: Annotated[
        str | None, Option(help="""How much each class counts: balanced, or JSON such as '{"sick": 5, "well": 1}'.""")
    ] = None
    n_lists: Annotated[int | None, Option("--lists", help="So many lists vote: more accurate, less readable.")] = None
    max_models: Annotated[int | None, Option(help="Predict a number with at most so many readable rules.")] = None
    extrapolate: Annotated[
        bool | None, Option(help="Whether the local models go on beyond the data. [default: the regressor's]")
    ] = None
    drop_outliers: Annotated[
        bool | None, Option("--drop-outliers", help="Leave out a few wild targets, such as -9999, and resist others.")
    ] = None
    seed: Annotated[int | None, Option(help="The random seed. [default: a new one, which is printed]")] = None
    assignments: Assignments = None
    jobs: Jobs = None

    def estimator(self, problem: LearningProblem, verbose: bool = False) -> Any:
        """Return the unfitted estimator of the problem's learner."""
        learner = problem.learner
        flags = given_flags(self)
        seed = resolve_seed(flags.pop("seed", None))
        n_jobs = resolve_jobs(flags.pop("jobs", None))
        model = learner.estimator_class()(random_state=seed, n_jobs=n_jobs, verbose=int(verbose))
        own = model.get_params(deep=False).keys() - {"params", "random_state", "operators"}
        for name in flags:
            if name not in own:
                flag = name.removeprefix("n_").replace("_", "-")
                raise ValueError(f"--{flag} is for {_takers(name)}, and this is {learner.description}")
        if self.class_weight:
            flags["class_weight"] = parse_value(self.class_weight)
        chosen = flags | parse_assignments(self.assignments)
        known_names("setting", chosen, sorted(own | {field.name for field in dataclasses.fields(learner.parameters)}))
        if isinstance(chosen.get("class_weight"), dict):
            chosen["class_weight"] = _by_class(chosen["class_weight"], problem.y.unique().tolist())
        if self.seed is None:
            tell(f"seed {seed}")
        return model.set_params(**{name if name in own else f"params__{name}": chosen[name] for name in chosen})


def _takers(argument: str) -> str:
    """Name the learners whose estimators have this argument."""
    learners = [learner for learner in LEARNERS.values() if learner.estimator]
    return " or ".join(each.title for each in learners if argument in each.estimator_class()().get_params())


def _by_class(weights: dict[str, float], classes: list[Any]) -> dict[Any, float]:
    by_class = {label_for(text, classes): weight for text, weight in weights.items()}
    for label in by_class:
        if label not in classes:
            raise ValueError(f"class_weight names {label!r}, which is not a class")
    return by_class


def label_for(text: str, classes: list[Any]) -> Any:
    """Return the class that a piece of text stands for, or the text itself."""
    if isinstance(classes[0], str):  # A spreadsheet rewrites true as TRUE.
        alike = [label for label in classes if label.strip().casefold() == text.strip().casefold()]
        return alike[0] if len(alike) == 1 else text
    with contextlib.suppress(ValueError):
        return classes[classes.index(parse_value(text))]
    return text

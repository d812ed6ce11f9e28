"""An estimator from the flags of fit and cv."""

import contextlib
import dataclasses
from typing import Annotated, Any

import typer

from lcs_fast._base.checks import known_names, resolve_seed
from lcs_fast._tables import Problem
from lcs_fast.cli.options import parse_settings, parse_value
from lcs_fast.cli.output import tell

Seed = Annotated[int | None, typer.Option(help="[default: a new one, which is printed]")]
MaxRules = Annotated[int | None, typer.Option(help="The most rules in a list, the last else included.")]
MaxConditions = Annotated[int | None, typer.Option(help="The most conditions in a list.")]
ClassWeight = Annotated[str | None, typer.Option(help="""balanced, or such as '{"sick": 5, "well": 1}'.""")]
Lists = Annotated[int | None, typer.Option("--lists", help="So many lists vote: more accurate, less readable.")]
MaxModels = Annotated[int | None, typer.Option(help="Predict a number with at most so many readable rules.")]
Extrapolate = Annotated[
    bool | None, typer.Option(help="Whether the local models go on beyond the data. [default: the regressor's]")
]
DropOutliers = Annotated[
    bool | None, typer.Option("--drop-outliers", help="Leave out a few wild targets, such as -9999, and resist others.")
]

_FOR_NUMBERS = {"max_models": "--max-models", "extrapolate": "--extrapolate", "drop_outliers": "--drop-outliers"}
_FOR_CLASSES = {
    "max_rules": "--max-rules",
    "max_conditions": "--max-conditions",
    "class_weight": "--class-weight",
    "n_lists": "--lists",
}


def make_estimator(problem: Problem, context: Any, **arguments: Any) -> Any:
    """Settings that are not the estimator's own go to its engine."""
    learner, seed = problem.learner, context.params["seed"]
    given = {name: context.params[name] for name in _FOR_CLASSES | _FOR_NUMBERS}
    flags = {name: value for name, value in given.items() if value is not None}
    flags = {name: parse_value(value) if isinstance(value, str) else value for name, value in flags.items()}
    foreign, purpose = (_FOR_NUMBERS, "numbers") if learner.classifies else (_FOR_CLASSES, "classes")
    if wrong := [foreign[name] for name in flags if name in foreign]:
        raise ValueError(f"{wrong[0]} is for {purpose}, and this is {learner.description}")
    model, chosen = (
        learner.estimator_class()(random_state=resolve_seed(seed), **arguments),
        flags | parse_settings(context.params["settings"]),
    )
    own = set(model.get_params(deep=False)) - {"params", "random_state"}
    known_names("setting", chosen, sorted(own | {field.name for field in dataclasses.fields(learner.parameters)}))
    if isinstance(weights := chosen.get("class_weight"), dict):
        classes = problem.y.unique().tolist()
        chosen["class_weight"] = {label_for(text, classes): weight for text, weight in weights.items()}
        if unknown := [label for label in chosen["class_weight"] if label not in classes]:
            raise ValueError(f"class_weight names {unknown[0]!r}, which is not a class")
    if seed is None:
        tell(f"seed {model.random_state}")
    engine = {name: value for name, value in chosen.items() if name not in own}
    return model.set_params(params=engine or None, **{name: value for name, value in chosen.items() if name in own})


def label_for(text: str, classes: list[Any]) -> Any:
    """The class that a piece of text stands for, or the text itself."""
    if isinstance(classes[0], str):  # a spreadsheet rewrites true as TRUE
        alike = [label for label in classes if label.strip().casefold() == text.strip().casefold()]
        return alike[0] if len(alike) == 1 else text
    with contextlib.suppress(ValueError):
        return classes[classes.index(parse_value(text))]
    return text

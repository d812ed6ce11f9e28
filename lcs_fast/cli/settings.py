"""The flags of run, bisect and sweep, and the settings that they stand for."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from typer import Option

from lcs_fast.cli.options import Assignments, given_flags, parse_assignments, parse_axis, parse_list, parse_value
from lcs_fast.registry import LEARNERS
from lcs_fast.sweeps import swept_learners

_PRESETS = "; ".join(f"for {name}: {', '.join(learner.presets)}" for name, learner in LEARNERS.items())


@dataclass
class RunOptions:
    """What a run learns, and how. A sweep's axes have the order of these fields, however they were typed."""

    data: Annotated[str | None, Option(metavar="TABLE", help="Learn a table file, or mx6, mx11, led, ...")] = None
    folds: Annotated[
        str | None, Option(metavar="NUMBER", help="Cross-validate on a table with this many folds. [default: 1]")
    ] = None
    problem: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Learn from rewards: mx11, rmx6, parity6, woods1, ..., CartPole-v1, a map file or module:name.",
        ),
    ] = None
    steps: Annotated[
        str | None,
        Option(
            metavar="NUMBER", help="The steps to learn from, in place of episodes. [default for an environment: 100000]"
        ),
    ] = None
    episodes: Annotated[
        str | None, Option(metavar="NUMBER", help="A problem's exploring episodes per run. [default: 50000]")
    ] = None
    function: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="Learn linear (default), oblique_sine, radial_sine, sine_in_sine, crossed_ridge, robot_arm or "
            "module:name.",
        ),
    ] = None
    dim: Annotated[str | None, Option(metavar="NUMBER", help="The number of the function's inputs. [default: 2]")] = (
        None
    )
    gradient: Annotated[str | None, Option(metavar="NUMBER", help="The slope of the linear function.")] = None
    n_min: Annotated[
        str | None, Option(metavar="NUMBER", help="Choose the slope at which theory needs this many rules.")
    ] = None
    population_size: Annotated[
        str | None,
        Option(
            metavar="NUMBER",
            help="N, the size of the population. Without it, a sweep on a function or problem usually searches for N.",
        ),
    ] = None
    preset: Annotated[str | None, Option(metavar="NAME", help=f"A set of parameters; {_PRESETS}.")] = None
    condition: Annotated[
        str | None,
        Option(
            metavar="NAME",
            help="The shape of conditions: rectangle, ellipsoid, rotating_rectangle or rotating_ellipsoid; "
            "for bits, ternary.",
        ),
    ] = None
    predictor: Annotated[
        str | None, Option(metavar="NAME", help="The local model: constant, linear_nlms, linear_rls or quadratic_rls.")
    ] = None
    strata: Annotated[
        str | None, Option(metavar="NUMBER", help="The number of strata into which GAssist deals a table.")
    ] = None
    noise: Annotated[
        str | None,
        Option(
            metavar="NUMBER",
            help="The deviation of normal noise on a function's values, or on rewards as a share of their range.",
        ),
    ] = None
    label_noise: Annotated[
        str | None, Option(metavar="NUMBER", help="The share of a problem's labels that are flipped.")
    ] = None
    input_range: Annotated[
        str | None,
        Option(
            metavar="LOW:HIGH", help='The range of the inputs, such as -5:5, or "0:1 -5:5" for one each. [default: 0:1]'
        ),
    ] = None
    sampler: Annotated[str | None, Option(metavar="MODULE:NAME", help="Your function that draws the inputs.")] = None
    learner: Annotated[
        str | None,
        Option(metavar="NAME", help=f"{', '.join(LEARNERS)}, or on a table an estimator: its name, or module:name."),
    ] = None
    operators: Annotated[
        str | None, Option(metavar="MODULE:NAME", help="Your Operators, or none for the built-in ones.")
    ] = None
    measures: Annotated[
        str | None, Option(metavar="MODULE:NAME,...", help="Your functions of a finished model; each adds a column.")
    ] = None
    goal: Annotated[
        str | None, Option(help='Count the steps until the learning curve meets and holds this, as "reward >= 475".')
    ] = None
    iterations: Annotated[
        str | None,
        Option(
            metavar="NUMBER",
            help="A function's samples per run (500000 by default), UCS's iterations or GAssist's generations.",
        ),
    ] = None
    seed: Annotated[int | None, Option(help="All runs derive their seeds from it. [default: 0]")] = None
    assignments: Assignments = None

    def settings(self, base: dict[str, Any], parse: Callable[[str], Any] = parse_value) -> dict[str, Any]:
        """Return `base`, overridden by the flags that the user gave, and those by --set, whose values `parse` reads."""
        flags = {setting_name(flag): _flag_value(flag, value) for flag, value in given_flags(self).items()}
        assigned = parse_assignments(self.assignments, parse)
        if "iterations" in flags:
            flags[_length(base | flags | assigned)] = flags.pop("iterations")
        if "find" in flags:
            length = _length(base | flags | assigned) if "iterations" in vars(self)["find"] else ""
            flags["find"] = parse_axis(",".join(setting_name(name, length) for name in vars(self)["find"].split(",")))
        return base | flags | assigned


@dataclass
class SearchOptions(RunOptions):
    """What a run learns, and how a search goes about its runs."""

    runs: Annotated[int | None, Option(help="Runs per cell, or in a batch that a criterion judges. [default: 10]")] = (
        None
    )
    search: Annotated[
        str | None, Option(metavar="NAME", help="bisect (default), or adaptive, which usually needs fewer runs.")
    ] = None
    find: Annotated[
        str | None, Option(metavar="SETTING", help="The setting whose value is searched. [default: population_size]")
    ] = None
    criterion: Annotated[
        str | None,
        Option(
            help='What a search asks of the runs, such as "error < 0.02". '
            '[default: "worst_error < target_error", or "shortfall < 0.01"]'
        ),
    ] = None
    start: Annotated[
        str | None,
        Option(
            help="Where a search starts: doubling (from 2, as in the paper), theory (at its estimate) or a number. "
            "[default: doubling for bisect, theory for sweep]"
        ),
    ] = None
    highest: Annotated[
        str | None, Option(metavar="NUMBER", help="A search gives up above this. [default for N: 131072]")
    ] = None


def setting_name(flag: str, length: str = "iterations") -> str:
    """Return the setting that a flag's name stands for. `length` is the one that says how long a run is."""
    name = flag.strip().replace("-", "_")
    return {"strata": "n_strata", "iterations": length}.get(name, name)


def _length(settings: dict[str, Any]) -> str:
    """Return the setting that --iterations stands for."""
    learners, _ = swept_learners(settings)
    length, *others = {learner.kind.length for learner in learners}
    if others or not length:
        raise ValueError("--iterations is ambiguous for these learners: give their own settings with --set")
    return length


def _flag_value(flag: str, value: Any) -> Any:
    if flag == "data":
        return value.split(",")
    if flag == "operators":  # In a list, none is a value of the axis.
        return parse_list(value)
    return parse_axis(value) if isinstance(value, str) else value

"""The command strata."""

from typing import Annotated

from typer import Option

from lcs_fast.cli.options import Json, with_option_groups
from lcs_fast.cli.output import print_json, print_table
from lcs_fast.cli.sources import ProblemOptions
from lcs_fast.registry import default_learner


@with_option_groups
def strata(
    source: ProblemOptions, seed: Annotated[int, Option(help="The seed of the trial run.")] = 0, json: Json = False
) -> None:
    """Say how many ILAS strata a table can bear, and how much faster they make a generation here.

    The safe number comes from equation 3 of Bacardit et al. (2004), applied to the rules of a trial run. The speed-up
    comes from timings on this machine.
    """
    source.learner = source.learner or default_learner(classifies=True).name
    problem = source.problem()
    if not hasattr(problem.learner.parameters, "n_strata"):
        raise ValueError(f"strata are for classification by decision lists; {problem.learner.title} has none")
    from lcs_fast.estimators import strata_report

    report = strata_report(problem.X, problem.y, seed)
    if json:
        print_json(vars(report))
        return
    print(
        f"Safe number of strata: {report.safe_strata}, for an expected speed-up of {report.speed_up:.2f} per "
        f"generation.\nFrom {report.rows:,} rows, the {report.main_rules} main rules of a trial run, and a timed "
        f"b = {report.overhead:.2f}.\n"
    )
    print_table(report.options)

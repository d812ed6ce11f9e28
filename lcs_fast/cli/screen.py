"""The command screen."""

import sys
from typing import Annotated

from typer import Option

from lcs_fast._base.checks import whole_number
from lcs_fast._base.machine import resolve_jobs
from lcs_fast.cli.options import Jobs, Json, with_option_groups
from lcs_fast.cli.output import print_json, print_table, tell
from lcs_fast.cli.sources import ProblemOptions

_SETS = {"pairs": 2, "triples": 3}


@with_option_groups
def screen(
    source: ProblemOptions,
    top: Annotated[int, Option(help="How many attributes, pairs and triples to print.")] = 10,
    order: Annotated[
        int | None,
        Option(
            help="Scan sets of up to 1, 2 or 3 attributes. 1 is quick on any table. "
            "[default: 3 where that is quick, else 2]"
        ),
    ] = None,
    seed: Annotated[int, Option(help="The seed of the shuffles behind the p-values.")] = 0,
    jobs: Jobs = None,
    json: Json = False,
) -> None:
    """Find the attributes that matter, alone or only together, with p-values corrected for the search.

    An attribute has the score and p-value of its best set, which may be the attribute alone. Each listed pair or triple
    is the best of one of its members. With --json, the three lists have the keys attributes, pairs and triples.

    The p-values need independent rows. So with --groups, such as FID for the families of a PLINK file, one random row
    of each group is scanned. A target of numbers is taken as classes with --learner gassist, and as a quantity with
    --learner xcsf.
    """
    whole_number("--top", top, 1)
    whole_number("--seed", seed, 0)
    if order is not None:
        whole_number("--order", order, 1, 3)
    n_jobs = resolve_jobs(jobs)
    problem = source.problem(names_learner=False)
    from lcs_fast.estimators import InteractionSelector

    selector = InteractionSelector(
        order=order,
        target="labels" if problem.learner.classifies else "numeric",
        n_jobs=n_jobs,
        random_state=seed,
        verbose=sys.stderr.isatty(),
    )
    tell(f"scanning {problem.X.shape[1]:,} attributes")
    problem.fit(selector)

    names = problem.X.columns
    attributes = [
        {"attribute": names[column], "score": selector.scores_[column], "p_value": selector.pvalues_[column]}
        for column in selector.ranking_[:top]
    ]
    tables = {"attributes": attributes}
    for title, size in _SETS.items():
        best = [found for found in selector.interactions_ if len(found.columns) == size][:top]
        tables[title] = [
            dict(zip(("first", "second", "third"), names[list(found.columns)], strict=False))
            | {"score": found.score, "p_value": found.p_value}
            for found in best
        ]
    if json:
        print_json(tables)
        return
    for title, rows in tables.items():
        if rows:
            print(f"The best {title}:")
            print_table(rows)
            print()
    print(f"{selector.get_support().sum():,} attribute(s) have a corrected p-value of at most {selector.alpha}.")

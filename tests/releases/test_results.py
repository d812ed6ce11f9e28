"""What a release's models and readers returned opens whole from a pickle."""

import pickle
from pathlib import Path

import pytest

from lcs_fast import GAssist, GAssistParams
from lcs_fast.rules import SizePath
from tests.stored import recipes

RECORDS = sorted(Path(__file__).parent.glob("*/results.pickle"))


@pytest.fixture(params=RECORDS, ids=lambda path: path.parent.name)
def results(request):
    return pickle.loads(request.param.read_bytes())


def test_a_population_has_the_lists_that_it_had(results):
    population = pickle.loads(results["population"])
    assert len(population) == len(population.fitness) == 6
    assert [each.rules for each in population] == [each.rules for each in results["lists"]]
    assert any(rule.conditions for each in population for rule in each.rules)


def test_a_table_and_a_size_path_have_all_fields(results):
    assert (results["table"].units, results["table"].has_header) == ({}, True)
    assert isinstance(results["path"], SizePath)
    assert set(results["path"].columns()) == {"rules", "conditions", "terms", "r2"}


def test_a_new_pickle_of_a_population_holds_its_lists_and_no_table():
    population = (
        GAssist(GAssistParams(population_size=6, n_generations=3), seed=1).fit(recipes.X, recipes.LABELS).population
    )
    pickled = pickle.dumps(population)
    assert list(pickle.loads(pickled)) == list(population) and b"TrainingData" not in pickled

import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from lcs_fast import GAssistParams
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.refinement.checking import CheckedList
from lcs_fast.gassist.refinement.table import make_table
from lcs_fast.rules import DecisionList, Rule, best_run, information
from tests.gassist.tables import NOMINAL, mixed_table
from tests.helpers import seeds


def default_rule_alone(seed, rows, by_class):
    data = check_training_data(*mixed_table(seed, rows), NOMINAL, None, None, by_class)
    return data, CheckedList(GAssistParams.tuned(), data, np.arange(rows), make_table(data)[1], [Rule((), 0)])


@settings(max_examples=15)
@given(seeds, st.booleans())
def test_added_rules_lower_the_loss_and_take_the_rows_that_their_conditions_say(seed, by_class):
    data, checked = default_rule_alone(seed, 600, by_class)
    losses = []
    for _ in itertools.chain(checked.add_exceptions(), checked.add_first_rules([])):
        rules = DecisionList(data.attributes, data.classes, tuple(checked.rules))
        assert rules.apply(data.table).tolist() == checked.deciding.tolist()
        counted = rules.counted(data.table, data.labels)
        assert DecisionList.from_json(counted.to_json()) == counted
        losses.append(information(counted.weighted_counts()).sum())
    assert len(checked.rules) > 2
    assert (np.diff(losses) <= 1e-9).all()


@given(st.lists(st.integers(-9, 9), max_size=12), st.integers(0, 9))
def test_the_best_run_is_the_best_of_all(gains, price):
    def gain_of(start, stop):
        return sum(gains[start:stop]) - (price if start > 0 and stop < len(gains) else 0)

    runs = itertools.combinations_with_replacement(range(len(gains) + 1), 2)
    gain, start, stop = best_run(np.array(gains, float), price)
    assert gain == gain_of(start, stop) == max(itertools.starmap(gain_of, runs))

"""A user's fitness and edit."""

import copy
import pickle
import runpy
from pathlib import Path

import numba
import numpy as np
import pytest

from lcs_fast import GAssist, GAssistParams, Operators, load, problems, save
from lcs_fast.gassist import count_rules, list_fitness
from lcs_fast.gassist import operators as built_in
from lcs_fast.gassist.data.training import check_training_data
from lcs_fast.gassist.ga.run import Evolution
from lcs_fast.kernels import random_below
from tests.gassist import naive
from tests.gassist.tables import NOMINAL, mixed_table
from tests.gassist.test_generation import FROZEN, latest_rows, rule_numbers
from tests.helpers import python

ROOT = Path(__file__).parents[2]
X, Y = mixed_table(0, 300, missing=0)
QUICK = GAssistParams(population_size=30, n_generations=40)


def fitted(params=QUICK, **operators):
    return GAssist(params, seed=1, operators=Operators(**operators)).fit(X, Y, NOMINAL)


def outcome(model):
    return model.decision_list, model.history.mean_rules.tolist(), model.population.fitness.tolist()


@numba.njit
def same_fitness(score):
    return list_fitness(score)


@numba.njit
def checked_by_class(score):
    sums = score.correct_by_class.sum() == score.correct and score.rows_by_class.sum() == score.rows
    sizes = score.alive_rules <= score.length and score.rows == (300 if score.generation == 39 else 150)
    return list_fitness(score) if sums and sizes else np.nan


@numba.njit
def no_edit(offspring, random):
    pass


@pytest.mark.parametrize("operators", [{"fitness": same_fitness}, {"fitness": checked_by_class}, {"edit": no_edit}])
@pytest.mark.parametrize("changes", [{}, {"mdl": False, "initial_rules": 1, "deletion_start": 99}])
def test_operators_that_do_what_the_engine_does_change_nothing(operators, changes):
    params = GAssistParams(**QUICK.changed() | changes)
    assert outcome(fitted(params, **operators)) == outcome(fitted(params))


def test_operators_work_on_windows_that_threads_share():
    table, params = problems.multiplexer(20, samples=20_000), GAssistParams(population_size=10, n_generations=4)
    ours = GAssist(params, seed=1, operators=Operators(fitness=same_fitness, edit=no_edit))
    assert outcome(ours.fit(*table, [True] * 20, n_jobs=2)) == outcome(GAssist(params, seed=1).fit(*table, [True] * 20))


def test_counts_by_class_are_the_lists_own():
    population = fitted(
        fitness=numba.njit(lambda score: -score.correct_by_class[1] / score.rows_by_class[1])
    ).population
    assert population.fitness.tolist() == [-(one.predict(X[Y == 1]) == 1).mean() for one in population]


@numba.njit
def random_edits(offspring, random):
    for _ in range(40):
        length, kind = count_rules(offspring), random_below(random, 5)
        rule, other = random_below(random, length), random_below(random, length)
        attribute = random_below(random, offspring.n_attributes)
        part = random_below(random, built_in.count_parts(offspring, rule, attribute))
        if kind == 0:
            built_in.move_rule(offspring, rule, other)
        elif kind == 1 and length > 1:
            built_in.drop_rule(offspring, rule)
        elif kind == 2 and length < offspring.most_rules:
            built_in.copy_rule(offspring, rule)
        elif kind == 3:
            built_in.set_rule_class(offspring, rule, (built_in.rule_class(offspring, other) + 1) % offspring.n_classes)
        elif kind == 4:
            passes = built_in.part_passes(offspring, rule, attribute, part)
            built_in.set_part(offspring, rule, attribute, part, not passes)


def plain_edits(rules, most_rules, random):
    """The twin of `random_edits`, on rules that are [class, the parts of each test]."""
    for _ in range(40):
        length, kind = len(rules), random_below(random, 5)
        rule, other, attribute = (random_below(random, bound) for bound in (length, length, 5))
        part = random_below(random, len(rules[rule][1][attribute]))
        if kind == 0:
            rules.insert(other, rules.pop(rule))
        elif kind == 1 and length > 1:
            del rules[rule]
        elif kind == 2 and length < most_rules:
            rules.append(copy.deepcopy(rules[rule]))
        elif kind == 3:
            rules[rule][0] = (rules[other][0] + 1) % 3
        elif kind == 4:
            rules[rule][1][attribute][part] ^= 1
    return rules


def plain_rules(evolution, row):
    def parts(genes, attribute):
        passing, starts, _ = naive.read_test(evolution.encoding, genes, attribute)
        return [passes for place, passes in enumerate(passing) if starts is None or starts[place]]

    pool = evolution.state.lists
    return [[int(pool.label[r]), [parts(pool.genes[r], a) for a in range(5)]] for r in rule_numbers(evolution, row)]


@pytest.mark.parametrize("max_rules", [None, 3])
def test_edits_equal_their_plain_twin_and_leave_other_lists_alone(max_rules):
    params = GAssistParams(
        **FROZEN, population_size=8, initial_rules=2, elitism=False, deletion_start=99, max_rules=max_rules
    )
    data = check_training_data(X, Y, NOMINAL, None, None, True)
    evolution = Evolution(params, data, 1, Operators(edit=random_edits))
    for generation in range(8):
        evolution.advance(generation)
        unedited = copy.copy(evolution)
        unedited.operators = Operators()
        unedited.use(copy.deepcopy(evolution.state))
        unedited.state.progress.edit_address = 0
        most_rules = evolution.state.progress.most_rules
        unedited.advance(generation + 1)  # which leaves its generator where the edits begin
        evolution.advance(generation + 1)
        for row in latest_rows(evolution):
            expected = plain_edits(plain_rules(unedited, row), most_rules, unedited.state.random)
            assert plain_rules(evolution, row) == expected


def test_the_built_in_mutation_changes_one_gene():
    params = GAssistParams.paper(**FROZEN, population_size=300, n_generations=1, initial_rules=1, one_probability=1)
    edit = numba.njit(lambda offspring, random: built_in.mutate_list(offspring, random))
    model = GAssist(params, seed=1, operators=Operators(edit=edit)).fit(*problems.multiplexer(6), [True] * 6)
    conditions = np.bincount([len(one.rules[0].conditions) for one in model.population])
    assert len(conditions) == 2 and 15 < conditions[0] < 50


@numba.njit
def bad_fitness(score):
    if score.generation == 7 and score.mdl:
        raise KeyError("no good")
    return np.nan if score.generation == 7 else list_fitness(score)


@numba.njit
def bad_edit(offspring, random):
    if offspring.generation == 7:
        mistake = count_rules(offspring)  # still initial_rules, so one compilation serves all cases
        while mistake == 21:
            built_in.drop_rule(offspring, 0)
        while mistake == 22:
            built_in.copy_rule(offspring, 0)
        built_in.move_rule(offspring, 0, -1 if mistake == 23 else 0)
        built_in.set_rule_class(offspring, 0, 3 if mistake == 24 else 0)
        built_in.set_part(offspring, 0, 5 if mistake == 25 else 1, 3, True)


@pytest.mark.parametrize(
    ("operator", "changes", "message"),
    [
        (bad_fitness, {}, "no good"),
        (bad_fitness, {"mdl": False}, "NaN"),
        (bad_edit, {"initial_rules": 21}, "at least one rule"),
        (bad_edit, {"initial_rules": 22}, "most_rules"),
        (bad_edit, {"initial_rules": 23}, "no rule"),
        (bad_edit, {"initial_rules": 24}, "no class"),
        (bad_edit, {"initial_rules": 25}, "no attribute"),
        (bad_edit, {"initial_rules": 26}, "no part"),
    ],
)
def test_a_failing_operator_is_named_and_leaves_the_generation_before(operator, changes, message):
    role = operator.__name__.removeprefix("bad_")
    params = GAssistParams(**QUICK.changed() | changes, crossover_rate=0, deletion_start=99)
    model = GAssist(params, seed=1, operators=Operators(**{role: operator}))
    with pytest.raises((ValueError, LookupError), match=f"operator {role}=bad_{role} failed: .*{message}"):
        model.fit(X, Y, NOMINAL)
    expected = GAssist(params, seed=1).fit(X, Y, NOMINAL, callback=lambda model: model.generation == 7)
    assert outcome(model) == outcome(expected) and list(model.population) == list(expected.population)
    assert model.fit(X, Y, NOMINAL, callback=lambda model: True).generation == 1


def test_unusable_operators_are_refused_before_the_run():
    with pytest.raises(ValueError, match="GAssist has no operator vote"):
        GAssist(operators=Operators(vote=numba.njit(lambda population, slot, mean_fitness: 1.0)))
    with pytest.raises(TypeError, match=r"does not compile as fitness\(score\) -> float: .*acuracy"):
        fitted(fitness=numba.njit(lambda score: score.acuracy))
    with pytest.raises(TypeError, match=r"must be edit\(offspring, random\), but .* returns"):
        fitted(edit=numba.njit(lambda offspring, random: 1.5))
    with pytest.raises(ValueError, match="refinement_edits=0"):
        fitted(GAssistParams.tuned(), fitness=same_fitness)


def test_a_file_names_its_operators_and_a_pickle_carries_them(tmp_path):
    model = fitted(fitness=same_fitness, edit=no_edit)
    save(model, tmp_path / "model")
    bare = load(tmp_path / "model")
    for twin in (bare, copy.deepcopy(bare)):
        assert twin.fitted and (twin.predict(X) == model.predict(X)).all()
        with pytest.raises(ValueError, match=r"saved with Operators\(fitness=same_fitness, edit=no_edit\)"):
            twin.fit(X, Y, NOMINAL)
    with pytest.raises(ValueError, match=r"not Operators\(edit=no_edit\)"):
        load(tmp_path / "model", operators=Operators(edit=no_edit))
    whole = load(tmp_path / "model", operators=model.operators)
    for twin in (whole, copy.deepcopy(model), pickle.loads(pickle.dumps(model))):
        assert outcome(twin.fit(X, Y, NOMINAL)) == outcome(model)


def test_the_example_finds_the_rare_class(capsys):
    runpy.run_path(str(ROOT / "examples/gassist_fitness.py"), run_name="__main__")
    built_in_f1, own_f1 = (float(line.split()[-1]) for line in capsys.readouterr().out.splitlines()[:2])
    assert own_f1 > 0.4 and built_in_f1 < 0.25


BOTH_OPERATORS = """
from tests.gassist.test_operators import *
params = GAssistParams(population_size=4, n_generations=3, initial_rules=2)
fitness = numba.njit(lambda score: list_fitness(score) - score.correct_by_class[0])
print(fitted(params, fitness=fitness, edit=random_edits).population.fitness.round(9))
"""


def test_operators_give_the_same_as_plain_python():
    compiled, plain = python(BOTH_OPERATORS, ROOT), python(BOTH_OPERATORS, ROOT, NUMBA_DISABLE_JIT="1")
    assert plain.stdout == compiled.stdout != "", plain.stderr

import re

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from lcs_fast import XCS, XCSParams
from lcs_fast.problems import Multiplexer
from lcs_fast.rl import Environment
from tests.helpers import assert_same_state
from tests.xcs.test_gymnasium import Still


def rows(text):
    """The share, the agreement and the rule of each line."""
    return re.findall(r"(\S+)% +(\S+)%  (.*)", text)


def taught(space, observations, best, n_actions=2, **changes):
    """An environment, and a model that has seen each action in each of the observations."""
    environment = Environment(Still(space, actions=spaces.Discrete(n_actions)))
    model = XCS.for_problem(environment, XCSParams(**changes), seed=1)
    X = np.repeat([environment.encode(observation) for observation in observations], n_actions, axis=0)
    actions = np.arange(len(X)) % n_actions
    model.learn_transitions(X, actions, actions == np.repeat(best, n_actions), X, np.ones(len(X)))
    return environment, model


def test_a_discrete_observation_reads_as_numbers_with_the_most_used_action_first():
    environment, model = taught(spaces.Discrete(9, start=-1), [0, 4, 7, 7, -1], [1, 1, 1, 1, 0], n_actions=3)
    text = environment.policy_text(model, input_names=["position"], action_names=["left", "down", "up"])
    assert rows(text) == [("80.0", "100", "position in 0, 4, 7 → down"), ("20.0", "100", "position = -1 → left")]
    assert environment.policy_text(model, 1).splitlines()[1:] == [
        " 80.0%       100%  x0 in 0, 4, 7 → 1",
        "… and 1 more",
    ]


def test_a_dict_names_the_inputs_and_one_that_never_changes_is_left_out():
    space = spaces.Dict(door=spaces.Discrete(2), floor=spaces.Discrete(3), keys=spaces.MultiBinary(2))
    observations = [{"door": door, "floor": 2, "keys": [1, key]} for door, key in [(0, 0), (1, 1), (1, 1)]]
    environment, model = taught(space, observations, [0, 1, 1])
    assert [rule for *_, rule in rows(environment.policy_text(model))] == [
        "door = 1 and keys[1] = 1 → 1",
        "door = 0 and keys[1] = 0 → 0",
    ]


def test_an_exception_goes_before_the_general_rule():
    model = XCS(XCSParams.paper(), 3, seed=1)
    model.population = {"conditions": ["###", "11#", "1##"], "action": [0, 1, 1], "prediction": [500, 1000, 400]}
    assert [rule for *_, rule in rows(model.policy_text())] == ["x0 = 1 and x1 = 1 → 1", "always → 0"]


def test_the_list_of_a_multiplexer_is_the_multiplexer():
    model = XCS(XCSParams.paper(population_size=400), 6, seed=1)
    model.learn(*Multiplexer(6).sample(10_000))
    text = model.policy_text()
    X, y = Multiplexer(6).sample(300)
    answers = np.full(len(X), -1)
    for *_, rule in reversed(rows(text)):
        tests = [X[:, int(place)] == int(value) for place, value in re.findall(r"x(\d) = (\d)", rule)]
        answers[np.all(tests, axis=0)] = int(rule[-1])
    assert text.startswith("inputs") and (answers == y).all() and len(rows(text)) <= 10


def test_without_a_memory_only_values_of_the_space_are_shown():
    environment = Environment(Still(spaces.Discrete(5)))
    model = XCS.for_problem(environment, XCSParams.paper(), seed=1)
    model.population = {"conditions": ["##0", "##1"], "action": [0, 1], "prediction": 1000}
    assert {rule for *_, rule in rows(environment.policy_text(model))} == {"x0 in 0, 2, 4 → 5", "x0 in 1, 3 → 6"}


def test_a_box_reads_as_intervals_in_its_own_units():
    space = spaces.Box(np.array([1e6, 3]), np.array([1e6 + 10, 3]), dtype=float)
    positions = np.linspace(0, 10, 100)
    observations = np.column_stack([1e6 + positions, np.full(100, 3)])
    environment, model = taught(space, observations, positions > 5, **vars(XCSParams.paper(replay=1)))
    model.population = {
        "centres": [[0.1, 0.5], [0.4, 0.5], [0.8, 0.5]],
        "stretches": [[0.2, 0.1], [0.1, 0.1], [0.3, 0.1]],
        "action": [1, 0, 1],
        "prediction": 1000,
    }
    assert rows(environment.policy_text(model, input_names=["height", "mass"])) == [
        ("50.0", "100", "1000005 < height → 1"),
        ("30.0", "100", "height < 1000003 → 1"),
        ("20.0", "100", "1000003 < height < 1000005 → 0"),
    ]


def test_overlapping_real_rules_show_how_far_they_agree_with_the_model():
    model = XCS(XCSParams.paper(condition="rectangle", replay=1), 1, seed=1)
    X = np.linspace(0.005, 0.995, 100)
    model.learn_transitions(X, np.zeros(100), X, X, np.ones(100))
    model.population = {"centres": [[0.5], [1]], "stretches": [[1], [0.1]], "action": [0, 1], "prediction": [50, 90]}
    assert rows(model.policy_text()) == [("100.0", "90", "always → 0")]


def test_a_long_memory_is_sampled_and_the_model_is_left_as_it_was():
    environment = Environment(gymnasium.make("MountainCar-v0"))
    model, twin = (XCS.for_problem(environment, XCSParams(predictor="constant", replay=1), seed=1) for _ in range(2))
    assert environment.policy_text(model) == "no rules yet"
    for learner in (model, twin):
        environment.learn(learner, steps=5000)
    assert 80 < sum(float(share) for share, *_ in rows(environment.policy_text(model))) < 102
    assert_same_state(model, twin)


def test_names_stay_text():
    environment, model = taught(spaces.Discrete(2), [0, 1], [0, 1])
    text = environment.policy_text(model, input_names=["a\x1b[2J"], action_names=np.array(["b\n", "{c}"]))
    assert [rule for *_, rule in rows(text)] == [r"a\x1b[2J = 0 → b\n", r"a\x1b[2J = 1 → {c}"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ({"input_names": ["a"]}, "input_names must be a list of length 2"),
        ({"action_names": ["a", "b", "c"]}, "action_names must be a list of length 2"),
        ({"action_names": "ab"}, "action_names must be a list"),
        ({"input_values": [range(9)]}, "need 4 bits, but the model has 2"),
        ({"most": -1}, "most must be"),
    ],
)
def test_what_does_not_fit_the_model_is_refused(arguments, complaint):
    _, model = taught(spaces.Discrete(4), [0, 1], [0, 1])
    with pytest.raises(ValueError, match=complaint):
        model.policy_text(**arguments)

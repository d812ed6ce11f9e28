"""The built-in problems know their optima, and maps are read as people write them."""

import itertools

import numpy as np
import pytest

from lcs_fast import XCS, XCSParams, plots, problems
from lcs_fast.problems import Checkerboard, Maze, Multiplexer, Parity

WOODS = "*****\n*****\nOOF**\nOOO**\nOOO**\n"


@pytest.mark.parametrize(
    ("name", "optimum"), [("woods1", 1.6875), ("maze4", 3.5), ("Maze5", 4.611), ("maze6", 5.194), ("woods14", 9.5)]
)
def test_the_published_optima(name, optimum):
    maze = Maze.named(name)
    assert (maze.optimum, maze.max_steps) == (pytest.approx(optimum, abs=5e-4), 50)


def test_what_the_animat_sees_and_where_it_goes():
    maze = Maze("*OF\n**O\nOOO")
    seen, moves = maze.data[2, :16], maze.data[2, 16:]
    assert "".join(str(int(bit)) for bit in seen) == "01" "11" "01" "01" "01" "01" "00" "00"  # fmt: skip
    assert moves.tolist() == [2, -1, 2, 2, 2, 2, 1, 0] and maze.data[0, 16 + 6] == -1  # the edge wraps


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff" + WOODS.replace("\n", "\r\n"),
        "\n" + WOODS.replace("\n", "  \n\n"),
        WOODS.replace("*", ". ").replace("O", "#\t").lower(),
        WOODS.strip().replace("\n", "\r"),
    ],
)
def test_a_map_as_people_save_it(text, tmp_path):
    (tmp_path / "map.txt").write_bytes(text.encode())
    assert Maze.read(tmp_path / "map.txt").data.tolist() == Maze.named("woods1").data.tolist()


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"OOOOO\nO*OFO\nOOOOO", "no food can be reached from row 2, column 2"),
        (b"***\n*O*", "needs food"),
        (b"", "needs food"),
        (b"***\n*F", "row 2 of the maze has 2 cells"),
        (b"*F\n*0", "row 2 of the maze has '0'"),
        (WOODS.encode("utf-16"), "not UTF-8"),
        (b"F" + b"*" * 50_000, "at most 40,000 cells"),
        (b"*" * 10**6, "too large"),
    ],
    ids=range(8),
)
def test_an_impossible_map_is_refused(content, complaint, tmp_path):
    (tmp_path / "map.txt").write_bytes(content)
    with pytest.raises(ValueError, match=rf"map\.txt.*{complaint}"):
        Maze.read(tmp_path / "map.txt")


def test_an_episode_is_long_enough_to_reach_food():
    assert Maze("F" + "*" * 70 + "O").max_steps == 140
    with pytest.raises(ValueError, match="70 steps from food"):
        Maze("F" + "*" * 70 + "O", max_steps=50)


def test_a_policy_that_circles_costs_the_whole_episode():
    maze, model = Maze("OF**O"), XCS(None, 16, 8)
    for action, path in ((6, 1.5), (2, 50)):
        model.population = {"conditions": ["#" * 16], "action": action, "weights": 1000}
        assert maze.policy(model).tolist() == [[-1, -1, action, action, -1]]
        assert (maze.mean_path(model), maze.shortfall(model)) == (path, path / 1.5 - 1)
        (arrows,) = (each for each in plots.plot_maze(maze, model).collections if hasattr(each, "U"))
        assert np.sign(arrows.U).tolist() == [1 if action == 2 else -1] * 2 and not arrows.V.any()


@pytest.mark.parametrize("problem", [Multiplexer(11), Multiplexer(6, real=True), Parity(70, 5), Checkerboard(3, 5)])
def test_the_compiled_problem_rewards_the_samples_labels(problem):
    class World:
        data = problem.data

    X, y = problem.sample(200)
    for World.x, label in zip(X.astype(float), y, strict=True):
        assert [problem.step.py_func(World, action, None) for action in (label, 1 - label)] == [(1000, True), (0, True)]
    assert 0.3 < y.mean() < 0.7


def test_the_multiplexer_is_that_of_the_tables():
    X, y = problems.multiplexer(11)
    assert Multiplexer(11)._labels(X).tolist() == y.tolist()


def test_the_share_of_optimal_rules():
    niches = [f"{a:02b}" + "#" * a + bit + "#" * (3 - a) for a in range(4) for bit in "01"]
    model = XCS(XCSParams(), 6)
    model.population = {"conditions": [*niches, *niches[:4], "000000"], "action": [0] * 8 + [1] * 5}
    assert (Multiplexer(6).optimal_share(model), Parity(6, 3).optimal_share(model)) == (0.75, 0.25)
    boxes = XCS(XCSParams(condition="rectangle"), 2)
    centres = list(itertools.product((0.25, 0.75), repeat=2))
    boxes.population = {"centres": centres, "stretches": [[0.25] * 2, [0.26] * 2, [0.24] * 2, [0.2] * 2], "action": 1}
    assert Checkerboard(2, 2).optimal_share(boxes) == 3 / 8
    with pytest.raises(ValueError, match="too many"):
        Parity(60).optimal_share(model)

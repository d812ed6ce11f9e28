"""XCS's three drivers, and its predictions."""

from lcs_fast import XCS, XCSParams
from lcs_fast.problems import Maze, Multiplexer

from .workloads import MULTIPLEXERS


class Rows:
    params, param_names = [[11, 20, 37]], ["bits"]

    def setup(self, bits):
        self.X, self.y = Multiplexer(bits).sample(30_000)
        self.trained = XCS(MULTIPLEXERS[bits], bits, seed=1)
        self.trained.learn(self.X, self.y)
        self.trained.predict(self.X[:1])

    def time_learn(self, bits):
        XCS(MULTIPLEXERS[bits], bits, seed=1).learn(self.X, self.y)

    def time_predict(self, bits):
        self.trained.predict(self.X)


class Episodes:
    params, param_names = [["maze5", "real multiplexer"]], ["problem"]

    def setup(self, name):
        self.problem = Maze.named(name) if name == "maze5" else Multiplexer(6, real=True)
        self.settings = XCSParams.maze() if name == "maze5" else XCSParams(population_size=2000, condition="rectangle")
        XCS.for_problem(self.problem, self.settings).learn_problem(self.problem, 1)

    def time_learn_problem(self, name):
        XCS.for_problem(self.problem, self.settings, seed=1).learn_problem(self.problem, 4000)


def feed_by_hand(model, X, y):
    for x, label in zip(X, y.tolist(), strict=True):
        model.reward(1000.0 * (model.act(x) == label))


class ByHand:
    def setup(self):
        self.X, self.y = Multiplexer(11).sample(10_000)
        XCS().act([0])

    def time_act_and_reward(self):
        feed_by_hand(XCS(MULTIPLEXERS[11], 11, seed=1), self.X, self.y)

"""The time of 2,000 calls of each kernel, and of an XCS that is made of them."""

import runpy
from pathlib import Path

from lcs_fast import kernels
from lcs_fast.problems import Multiplexer

from .kernel_loops import PLAIN, SHAPED, timed_call

EXAMPLE = Path(__file__).parents[2] / "examples/ternary_xcs.py"


class Kernels:
    params, param_names = [list(PLAIN)], ["kernel"]

    def setup(self, name):
        self.call = timed_call(name)

    def time_calls(self, name):
        self.call()


class Matching:
    """All four shapes in turn, since they share one compilation."""

    params, param_names = [list(SHAPED)], ["kernel"]

    def setup(self, name):
        self.calls = [timed_call(name, shape) for shape in range(4)]

    def time_calls(self, name):
        for call in self.calls:
            call()


class ExampleXCS:
    """The rows and the settings are those of `xcs.Rows` on 20 bits."""

    def setup(self):
        X, self.y = Multiplexer(20).sample(30_000)
        self.X = X.astype(float)
        self.example = runpy.run_path(str(EXAMPLE))
        self.time_learn()

    def time_learn(self):
        population = kernels.new_population(self.example["SIZE"], 20)
        self.example["learn"](population, self.X, self.y, kernels.random_state(1))

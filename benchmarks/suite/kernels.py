"""The time of 2,000 calls of each kernel."""

from .kernel_loops import PLAIN, SHAPED, timed_call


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

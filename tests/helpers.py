import _thread
import contextlib
import os
import re
import subprocess
import sys
import threading

import numba
import numpy as np
from hypothesis import strategies as st
from scipy.stats import chisquare

from lcs_fast._compiler.handles import Handle
from lcs_fast._compiler.templates import Template

seeds = st.integers(0, 2**32 - 1)


def python(code, folder=None, **environment):
    command = [sys.executable, "-c", code]
    return subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)


def noted_types(monkeypatch):
    """Returns a dictionary that fills with the types that each template gets, for each choice of classes."""
    kinds = {}
    compiled = Template.compiled

    def noting(template, classes, *examples):
        def call(*arguments):
            seen.add(tuple(map(_kind_of, arguments)))
            return function(*arguments)

        seen = kinds.setdefault((template.function.__name__, template, *classes), set())
        seen.add(tuple(map(_kind_of, examples)))
        function = compiled(template, classes, *examples)
        return call if callable(function) else function

    monkeypatch.setattr(Template, "compiled", noting)
    return kinds


def _kind_of(argument):
    if isinstance(argument, np.ndarray):
        return argument.dtype, argument.ndim, argument.flags.c_contiguous
    if not isinstance(argument, Handle):
        return numba.typeof(argument)
    if "kind" not in vars(argument):  # finding it takes a millisecond
        argument.kind = str(numba.typeof(argument))
        assert not re.search(r"\dd, [AF]\)", argument.kind), "a handle's arrays must be in C order"
    return argument.kind


def assert_frequencies(draws, probabilities):
    """A chi-square test, with the rare outcomes pooled. Impossible ones must not occur."""
    probabilities = np.asarray(probabilities, float) / np.sum(probabilities)
    observed, expected = np.bincount(draws, minlength=len(probabilities)), probabilities * len(draws)
    assert not observed[expected == 0].any()
    rare = expected < 5
    assert observed[rare].sum() <= 10 + 3 * expected[rare].sum()
    observed, expected = observed[~rare], expected[~rare]
    assert len(observed) == 1 or chisquare(observed, expected * observed.sum() / expected.sum()).pvalue > 1e-4


def assert_same_state(a, b):
    first, second = a.__getstate__(), b.__getstate__()
    assert first.keys() == second.keys()
    for name, value in first.items():
        np.testing.assert_equal(value, second[name], err_msg=name)


@contextlib.contextmanager
def ctrl_c_when(condition):
    """Interrupts the main thread as soon as `condition()` holds."""
    done = threading.Event()

    def watch():
        while not done.wait(0.02):
            if condition():
                return _thread.interrupt_main()
        return None

    threading.Thread(target=watch).start()
    try:
        yield
    finally:
        done.set()

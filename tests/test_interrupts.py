"""Ctrl-C at every place where Python can raise it: as a function begins, and after a call of a built-in one."""

import copy
import itertools
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lcs_fast import XCS, XCSF, GAssist, GAssistParams, XCSFParams, XCSParams
from tests.helpers import assert_same_state

X = np.random.default_rng(0).integers(2, size=(40, 2)).astype(float)
Y = X[:, 0]


def interrupted_at(place, call):
    """Whether `call` came as far as that place. It must then end with KeyboardInterrupt."""
    places, reached = itertools.count(), []

    def interrupt(frame, event, _):
        # In a generator, "call" also stands for its closing, and what is raised there is dropped.
        begins = event == "call" and not frame.f_code.co_flags & 0x20
        if (begins or event == "c_return") and next(places) == place:
            reached.append(place)
            raise KeyboardInterrupt

    try:
        sys.setprofile(interrupt)
        call()
    except KeyboardInterrupt:
        return True
    finally:
        sys.setprofile(None)
    assert not reached, "the interrupt was lost"
    return False


def interruptions(call, most=1000):
    """Yields after each interrupted call, first at every early place and then at fewer and fewer."""
    call()  # so that nothing is compiled or imported later
    place = 0
    while interrupted_at(place, call):
        yield place
        place += 1 + place // most
    assert place > 10


def xcsf():
    model = XCSF(XCSFParams(population_size=20), 2, seed=1)
    model.learn(X, Y)
    return model


def xcs():
    model = XCS(XCSParams(population_size=20), 2, seed=1)
    model.learn(X, Y)
    return model


def gassist():
    return GAssist(GAssistParams(population_size=4, n_generations=2), seed=1).fit(X, Y, [True, True])


@pytest.fixture
def in_another_thread():
    """A turn that was never given back stops only other threads."""
    pool = ThreadPoolExecutor(1)
    yield lambda call: pool.submit(call).result(timeout=60)
    pool.shutdown(wait=False)


@pytest.mark.parametrize("make", [xcsf, xcs])
def test_learning_stops_before_or_after_a_row_and_goes_on(make, in_another_thread):
    model, twin = make(), make()
    for _ in interruptions(lambda: model.learn(X[:1], Y[:1])):
        in_another_thread(lambda: model.learn(X[:1], Y[:1]))
    count = model.iteration - twin.iteration
    twin.learn(X[:1].repeat(count, axis=0), Y[:1].repeat(count))
    assert_same_state(model, twin)


def test_gassist_fits_again(in_another_thread):
    model = gassist()
    for _ in interruptions(lambda: model.fit(X, Y, [True, True]), most=30):
        in_another_thread(lambda: model.fit(X, Y, [True, True]))
    assert model.predict(X).tolist() == gassist().predict(X).tolist()


@pytest.mark.parametrize("make", [xcsf, xcs, gassist])
@pytest.mark.parametrize(("use", "most"), [(lambda model: model.predict(X), 1000), (copy.copy, 100)])
def test_reading_changes_and_blocks_nothing(make, use, most, in_another_thread):
    model = make()
    expected = model.predict(X).tolist()
    for _ in interruptions(lambda: use(model), most):
        pass
    if make is gassist:
        assert in_another_thread(lambda: model.fit(X, Y, [True, True])).predict(X).tolist() == expected
    else:
        assert model.predict(X).tolist() == expected
        in_another_thread(lambda: model.learn(X, Y))


@pytest.mark.parametrize("done", [True, False])
def test_an_interrupted_step_needs_no_tidying(done, in_another_thread):
    model, waiting = xcs(), []

    def step():
        model.act(X[0])
        model.reward(0.0, done=done)

    for place in interruptions(step):
        try:
            in_another_thread(step)
        except RuntimeError as error:
            assert "no reward yet" in str(error)
            waiting.append(place)
            model.cut()
    assert len(waiting) == 1  # between the two calls, where the model cannot know of it
    assert_same_state(model, copy.copy(model))


COMMAND = """
import os, runpy, signal, sys

class Trip:
    def find_spec(self, name, *_):
        if name == {module!r}:
            {how}

    def __del__(self):
        self.interrupt()

    def __set_name__(self, *_):
        self.interrupt()

    def interrupt(self):
        signal.raise_signal(signal.SIGINT)

class Finder(Trip):
    __del__ = lambda self: None

sys.meta_path.insert(0, Finder())
runpy.run_module("lcs_fast", run_name="__main__")
"""


@pytest.mark.skipif(os.name == "nt", reason="it needs POSIX signals")
@pytest.mark.parametrize(
    ("module", "how"),
    [
        ("numpy", "self.interrupt()"),
        ("pandas", "type('Wrapped', (), {'part': self})"),  # Python 3.11 turns it into a RuntimeError
        ("pandas", "Trip(); import time; time.sleep(5)"),
    ],
    ids=["at the start", "as another error", "in a destructor"],
)
def test_a_command_ends_quietly(module, how):
    ended = subprocess.run(
        [sys.executable, "-c", COMMAND.format(module=module, how=how), "cv", "absent.csv"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    assert (ended.returncode, ended.stderr.strip()) == (130, "")

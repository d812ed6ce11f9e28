"""Bad and odd input, progress, Ctrl-C and memory."""

import signal
import threading
import tracemalloc

import numpy as np
import pytest

from lcs_fast.screening import MOST_TRIPLE_ATTRIBUTES, multisurf, pair_scores, screen, triple_scores, warm_up
from lcs_fast.screening.tasks import run_tasks

X = np.random.default_rng(0).integers(3, size=(40, 4))
Y = np.arange(40) % 2


@pytest.mark.parametrize("function", [screen, pair_scores, triple_scores, multisurf])
@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"X": X[:, 0]}, "X must be a table"),
        ({"X": X[:, :0]}, "X must be a table"),
        ({"X": np.full(X.shape, "a")}, "X must be a rectangular array of numbers"),
        ({"X": X + np.inf}, "row 0, column 0 is infinite"),
        ({"y": Y[1:]}, "y must have one value for each of the 40 rows"),
        ({"y": Y * np.nan}, "not finite"),
        ({"y": Y * np.nan, "target": "numeric"}, "y must lie in"),
        ({"target": "number"}, "target"),
        ({"sample_weight": -Y}, "sample_weight must lie in"),
        ({"sample_weight": 0 * Y}, "must not be zero"),
        ({"categorical": [4]}, "categorical must"),
        ({"categorical": [True]}, "categorical must"),
        ({"n_jobs": 0}, "n_jobs must"),
    ],
)
def test_bad_input_is_refused(function, change, message):
    with pytest.raises(ValueError, match=message):
        function(**{"X": X, "y": Y} | change)


def test_sets_past_the_limits_are_refused():
    with pytest.raises(ValueError, match="order"):
        screen(X, Y, order=4)
    with pytest.raises(ValueError, match="more than 2,000 attributes"):
        triple_scores(np.zeros((40, MOST_TRIPLE_ATTRIBUTES + 1)), Y)


def test_a_scan_that_cannot_fit_in_memory_is_refused(monkeypatch):
    monkeypatch.setattr("lcs_fast._base.machine.memory_limit", lambda: 10**8)
    with pytest.raises(ValueError, match="the scan would need"):
        pair_scores(np.zeros((1000, 1500), np.int8), np.arange(1000), target="labels")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    ("table", "y"),
    [(X[:1], Y[:1]), (X[:, :1], Y), (X, 0 * Y), (0 * X, Y), (X * np.nan, Y), (X, np.arange(40).astype(str))],
    ids=["one row", "one column", "one class", "constant", "all missing", "a class for each row"],
)
def test_a_table_without_information_has_no_significant_column(table, y):
    found = screen(table, y)
    assert (found.scores >= 0).all()
    assert (found.p_values > 0.05).all()
    assert np.isfinite(multisurf(table, y)).all()


def test_progress_is_shown_on_standard_error_if_asked_for(capsys):
    screen(X, Y)
    assert capsys.readouterr() == ("", "")
    screen(X, Y, progress=True)
    multisurf(X, Y, progress=True)
    output, messages = capsys.readouterr()
    assert not output
    assert all(title in messages for title in ("Pairs", "Triples", "Shuffles", "MultiSURF"))


@pytest.mark.parametrize("threads", [1, 2])
def test_ctrl_c_drops_the_waiting_tasks_and_leaves_no_thread(threads):
    started = []

    def work(task):
        started.append(task)
        threading.Event().wait(0.01)

    before = threading.active_count()
    with pytest.raises(KeyboardInterrupt):
        for _ in run_tasks(work, range(1000), threads, None):
            signal.raise_signal(signal.SIGINT)
    assert len(started) < 1000
    assert threading.active_count() == before


def test_memory_grows_with_the_table_and_not_with_its_pairs():
    table = np.random.default_rng(0).integers(2, size=(256, 4000), dtype=np.int8)
    warm_up()
    tracemalloc.start()
    pair_scores(table, table[:, 0], n_jobs=1)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * table.nbytes

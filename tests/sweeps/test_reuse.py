"""A stored run stands only for the same run."""

import functools
import importlib
import linecache
import sqlite3
import subprocess
import sys
import textwrap
from contextlib import closing

import numba
import numpy as np
import pytest

from lcs_fast import problems
from lcs_fast.sweeps import Dataset, bisect, run_sweep
from lcs_fast.sweeps.subjects.function import FunctionTask

SPEC = {"population_size": 30, "iterations": 1000, "runs": 1}
NOISE = "np.random.normal(0, 0.001, len(X))"
FRAME = "import pandas\nK = EDIT\ndef frame(X): return pandas.DataFrame(X, columns=['a', 'b'])\n"
# In each module, EDIT becomes 3 and then 4. The noise hides the edit from any comparison of values.
EDITS = {
    "a called name": f"def f(X): return [0, 0, 0, np.sin, np.exp][EDIT](X[:, 0]) + {NOISE}",
    "a nested function": f"def f(X):\n def g(x): return EDIT * x\n return g(X[:, 0]) + {NOISE}",
    "a keyword-only default": f"def f(X, *, k=EDIT): return k * X[:, 0] + {NOISE}",
    "an attribute": f"class F:\n def __call__(self, X): return self.k * X[:, 0] + {NOISE}\nf = F()\nf.k = EDIT",
    "a slot": f"class F:\n __slots__ = ['k']\n def at(self, X): return self.k + {NOISE}\no = F()\no.k = EDIT\nf = o.at",
    "a class's constant": f"class C:\n k = EDIT\nclass D(C): pass\ndef f(X): return D.k + {NOISE}",
    "a property": f"class C:\n k = property(lambda self: EDIT)\ndef f(X): return C().k + {NOISE}",
    "one cell of a long array": f"a = np.zeros(9999)\na[5000] = EDIT\ndef f(X): return a.sum() + {NOISE}",
    "a frame": f"import pandas\nt = pandas.DataFrame([[EDIT, 'a']])\ndef f(X): return t[0][0] + {NOISE}",
    "a distant helper": f"a=lambda: EDIT\nb=lambda: a()\nc=lambda: b()\nd=lambda: c()\nf=lambda X: d() + {NOISE}",
    "a cached helper": f"@functools.cache\ndef k(): return EDIT\ndef f(X): return k() + {NOISE}",
    "a decorated function": f"@np.errstate(all='ignore')\ndef f(X): return EDIT + {NOISE}",
    "a partial": f"f = functools.partial(lambda X, a: a[0] + {NOISE}, a=[EDIT])",
    "a named partial": f"g = lambda X, k: k + {NOISE}\nf = functools.update_wrapper(functools.partial(g, k=EDIT), g)",
    "a lambda's loop": f"__package__ = 'mine'\nf = lambda X: sum(k for k in range(EDIT)) + {NOISE}",
    "a ufunc": f"g = np.frompyfunc(lambda x: EDIT, 1, 1)\ndef f(X): return g(1) + {NOISE}",
    "a metaclass": f"class M(type):\n k = EDIT\nclass C(metaclass=M): pass\ndef f(X): return C.k + {NOISE}",
    "a generator's seed": "r = np.random.default_rng(EDIT)\ndef f(X): return r.random(len(X))",
    "a compiled helper": f"import numba\nk = numba.njit(lambda: EDIT)\ndef f(X): return k.py_func() + {NOISE}",
    "a name in a query": f"{FRAME}Q = ['a < @K']\ndef f(X): return len(frame(X).query(Q[0])) + {NOISE}",
    "a jitclass": "import numba.experimental\n@numba.experimental.jitclass([('k', numba.f8)])\nclass J:\n"
    f" def __init__(self): self.k = EDIT\ndef f(X): return J().k + {NOISE}",
    "a registered case": "k = functools.singledispatch(lambda x: 0)\nk.register(int, lambda x: EDIT)\n"
    f"def f(X): return k(1) + {NOISE}",
    "a slope beside a large constant": "def f(X): return 1e8 + 0.1 * EDIT * X[:, 0]",
    "a small bump": "def f(X): return EDIT * (np.hypot(*(X - 0.5).T) < 0.001)",
}


def defined(text, edit, source=False):
    """As by `exec`, or with `source` as in a notebook, which keeps a cell's lines though it has no file."""
    text = text.replace("EDIT", str(edit))
    name = f"<cell {len(linecache.cache)}>" if source else "<string>"
    if source:
        linecache.cache[name] = len(text), None, (text + "\n").splitlines(keepends=True), name
    scope = {"__name__": "__main__", "np": np, "functools": functools}
    exec(compile(text, name, "exec"), scope)
    return scope["f"]


def computed(function, folder, **options):
    result = run_sweep(SPEC | {"function": function}, folder, **options)
    assert not result.failures
    return result.computed_runs


@pytest.mark.parametrize("source", [False, True], ids=["exec", "notebook"])
@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_is_noticed_and_only_an_edit(edit, source, tmp_path):
    assert [computed(defined(EDITS[edit], value, source), tmp_path) for value in (3, 3, 4, 3)] == [1, 0, 1, 0]


@pytest.mark.parametrize(("source", "counts"), [(True, [1, 0, 1, 0]), (False, [1, 1, 1, 1])])
def test_only_the_source_tells_an_attribute_from_a_global_of_its_name(source, counts, tmp_path):
    text = "class M:\n def eval(self): return EDIT\nm, size = M(), (k for k in 'g')\n"
    text += f"def f(X): return m.eval() + X.size + {NOISE}"
    assert [computed(defined(text, value, source), tmp_path) for value in (3, 3, 4, 3)] == counts


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Writes a module of the user's, and forgets those that were imported."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def forget():
        for file in tmp_path.glob("*.py"):
            sys.modules.pop(file.stem, None)

    def write(name, text):
        (tmp_path / f"{name}.py").write_text("import numpy as np\n" + text)
        importlib.invalidate_caches()
        forget()

    yield write
    forget()


def test_the_reason_for_computing_again_is_told(module, tmp_path, caplog):
    def reason(text):
        module("surface", text)
        caplog.clear()
        return computed("surface:f", tmp_path), caplog.text

    body = f"def f(X): return K * np.sin(3 * X[:, 0]) + {NOISE}\n"
    assert reason("K = 1\n" + body) == (1, "")
    assert reason("K = 1  # a comment\n\n" + body) == (0, "")
    assert "surface:f with dim=2 again: a value that it" in reason("K = 2\n" + body)[1]
    assert "its code has changed" in reason("K = 2\n" + body.replace("sin", "exp"))[1]
    assert "has been edited" in reason("K = 2\nunused = 0\n" + body.replace("sin", "exp"))[1]


@pytest.mark.parametrize(
    "use",
    [
        "import helper\ndef f(X): return helper.K + NOISE",
        "import helper\ndef f(X): return getattr(helper, 'K') + NOISE",
        "import helper, operator\ndef f(X): return operator.attrgetter('K')(helper) + NOISE",
        "def f(X):\n from helper import K\n return K + NOISE",
        "def f(X):\n import helper as other\n return other.K + NOISE",
    ],
)
def test_another_module_counts_as_written_and_as_changed_in_memory(use, module, tmp_path):
    module("surface", use.replace("NOISE", NOISE))
    counts = []
    for value in (1, 1, 2):
        module("helper", f"K = {value}")
        counts.append(computed("surface:f", tmp_path))
    sys.modules["helper"].K = 3
    assert [*counts, computed("surface:f", tmp_path)] == [1, 0, 1, 1]


def test_a_file_that_was_edited_after_its_import_hides_nothing_of_the_code_that_runs(module, tmp_path):
    module("surface", f"K = 1\ndef f(X): return K + {NOISE}")
    function = importlib.import_module("surface").f
    module("surface", f"K = 1\ndef f(X): return 2 + {NOISE}")
    counts = [computed(function, tmp_path)]
    function.__globals__["K"] = 3
    assert [*counts, computed(function, tmp_path), computed("surface:f", tmp_path)] == [1, 1, 1]


def test_an_import_without_a_source_is_doubted_and_no_module_is_imported_on_a_guess(module, tmp_path, caplog):
    module("helper", "K = 1")
    module("shape", "raise SystemExit")
    function = defined(f"def f(X):\n from helper import K\n return K * X.shape[0] + {NOISE}", 0)
    assert [computed(function, tmp_path) for _ in range(2)] == [1, 1] and "has no source" in caplog.text


def test_runs_that_an_earlier_release_recognised_stay_and_no_edit_is_claimed(tmp_path, caplog):
    function = defined(EDITS["a nested function"], 1)
    computed(function, tmp_path)
    with closing(sqlite3.connect(tmp_path / "runs.sqlite", isolation_level=None)) as database:
        database.execute("UPDATE runs SET key = 'old', evidence = json_object('code', '0', 'state', '0')")
    assert computed(function, tmp_path) == 1 and "lcs_fast has changed how it recognises code" in caplog.text
    with closing(sqlite3.connect(tmp_path / "runs.sqlite")) as database:
        assert database.execute("SELECT count(*) FROM runs").fetchone() == (2,)


def test_another_process_recognises_the_function_though_the_script_grew(tmp_path):
    script = textwrap.dedent(f"""
        import dataclasses, enum, sys, threading
        import numpy as np, scipy.interpolate, scipy.stats
        from lcs_fast.sweeps import run_sweep
        Kind = enum.Enum("Kind", "a b")
        @dataclasses.dataclass
        class Surface:
            names: set
            kind: Kind
            def __call__(self, X):
                with lock:
                    return spline(X[:, 0]) + noise.rvs(len(X)) + rng.random() + ("a" in {{"a", "b", "c"}})
        lock, rng, noise = threading.Lock(), np.random.default_rng(), scipy.stats.norm(0, 0.1)
        spline = scipy.interpolate.CubicSpline([0, 0.5, 1], [0, 1, 0])
        print(run_sweep({SPEC} | dict(function=Surface(set("abcdef"), Kind.a), runs=RUNS), "out").computed_runs)
    """)
    for runs, expected in ((2, "2"), (3, "1")):
        (tmp_path / "study.py").write_text(script.replace("RUNS", str(runs)))
        ended = subprocess.run([sys.executable, "study.py"], cwd=tmp_path, capture_output=True, text=True)
        assert ended.stdout.strip() == expected, ended.stderr


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("def f(X): return eval('X[:, 0]')", "it calls eval"),
        ("import pandas\ndef f(X, texts=['X * X']): return pandas.eval(texts[0])[:, 0]", "it calls eval"),
        (f"{FRAME}def f(X): return frame(X).eval('@K * a').to_numpy()", "it calls eval"),
        (f"{FRAME}from pandas import eval as value\ndef f(X): return value('2 * K') + X[:, 0]", "it calls eval"),
        ("from importlib import import_module as load\ndef f(X): return load('math').e * X[:, 0]", "import_module"),
        ("import builtins\ndef f(X): return builtins.eval('X[:, 0]')", "it calls eval"),
        ("import sys\ndef f(X): return sys.modules['math'].e * X[:, 0]", "sys.modules"),
        ("g = (k for k in range(10**9))\ndef f(X): return X[:, 0] + 0 * next(g)", "it holds a generator"),
        ("a = []\nfor _ in range(9999): a = [a]\ndef f(X): return X[:, len(a)]", "nested too deeply"),
    ],
)
@pytest.mark.parametrize("source", [False, True], ids=["exec", "notebook"])
def test_in_doubt_it_computes_again_and_says_why(text, why, source, tmp_path, caplog):
    assert [computed(defined(text, 0, source), tmp_path) for _ in range(2)] == [1, 1] and why in caplog.text


def test_beside_a_doubt_no_change_is_claimed(tmp_path, caplog):
    function = defined("calls = []\ndef f(X):\n calls.append(0)\n return eval('X[:, 0]')", 0)
    assert [computed(function, tmp_path) for _ in range(2)] == [1, 1] and "has changed" not in caplog.text


COMPILED = "import numba\nK = EDIT\n@numba.njit\ndef f(x): return K * x[0] + np.random.normal(0, 0.001)"


def test_a_value_that_numba_froze_is_not_taken_for_todays(tmp_path, caplog):
    function = defined(COMPILED, 1)
    assert [computed(function, tmp_path) for _ in range(2)] == [1, 0] and not caplog.text.count("Numba")
    function.py_func.__globals__["K"] = 30
    assert computed(function, tmp_path) == 1 and "Numba froze K" in caplog.text and "has changed" not in caplog.text
    assert [computed(defined(COMPILED, 30), tmp_path) for _ in range(2)] == [1, 0]


def test_compiling_a_function_again_does_not_vouch_for_its_earlier_compilation(tmp_path, caplog):
    earlier = defined(COMPILED, 1)
    computed(earlier, tmp_path)
    earlier.py_func.__globals__["K"] = 30
    assert computed(numba.njit(earlier.py_func), tmp_path) == 1 and "Numba froze" not in caplog.text
    assert computed(earlier, tmp_path) == 1 and "Numba froze K" in caplog.text


@pytest.mark.parametrize(
    ("text", "counts"),
    [
        (COMPILED, [1, 1]),
        (COMPILED.replace("K * ", ""), [1, 0]),
        (COMPILED.replace("0.001", "0"), [1, 0]),
        ("import numba\nf = (lambda k: numba.njit(lambda x: k + np.random.normal(0, 0.001)))(EDIT)", [1, 1]),
    ],
    ids=["a global", "no global", "no noise", "a closure"],
)
def test_a_function_that_was_compiled_earlier_is_doubted_if_it_is_noisy_and_reads_values(text, counts, tmp_path):
    function = defined(text, 1)
    function(np.zeros(2))
    assert [computed(function, tmp_path) for _ in range(2)] == counts


def test_numbas_disk_cache_may_hold_other_values(module, tmp_path, caplog):
    module("surface", COMPILED.replace("njit", "njit(cache=True)").replace("EDIT", "1"))
    assert [computed("surface:f", tmp_path) for _ in range(2)] == [1, 1] and "drop cache=True" in caplog.text


def test_runs_that_format_1_could_not_recognise_are_computed_again(tmp_path, caplog, monkeypatch):
    with monkeypatch.context() as patched:
        patched.setattr("lcs_fast.sweeps.runs.Evidence.text", "")
        computed(problems.linear.__call__, tmp_path)
    assert computed(problems.linear.__call__, tmp_path) == 1 and "an earlier lcs_fast" in caplog.text


@pytest.mark.parametrize(
    "level", ["float(np.loadtxt('level'))", "float(pathlib.Path('level').read_text())", "float(os.environ['LEVEL'])"]
)
def test_unprobed_code_that_reads_a_file_or_the_environment_is_computed_again(level, tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    function = defined(f"import os, pathlib\ndef f(X): return {level} * X[:, 0] + {NOISE}", 0)
    measure = defined(f"import os, pathlib\ndef f(model): return {level}", 0)
    for value in (1000, 0):
        (tmp_path / "level").write_text(str(value))
        monkeypatch.setenv("LEVEL", str(value))
        assert (run_sweep(SPEC | {"function": function}, "out").rows[0]["error"] > 1) == (value > 0)
        assert run_sweep(SPEC | {"n_min": 5, "measures": {"level": measure}}, "out").rows[0]["level"] == value
    assert "read that data beforehand" in caplog.text


def test_a_function_without_noise_that_reads_a_file_is_known_by_its_values(tmp_path):
    function = defined(f"def f(X): return np.loadtxt({str(tmp_path / 'level')!r}) * X[:, 0]", 0)
    counts = []
    for value in "112":
        (tmp_path / "level").write_text(value)
        counts.append(computed(function, tmp_path))
    assert counts == [1, 0, 1]


def test_recompute_serves_a_function_whose_change_does_not_show(module, tmp_path, cli):
    level = tmp_path / "level.txt"
    module("surface", f"import os\ndef f(X): return os.stat({str(level)!r}).st_size * X[:, 0] + {NOISE}")

    def error(value, runs, *flags):
        level.write_bytes(bytes(value))
        command = ["sweep", "--function", "surface:f", "--population-size", 30, "--iterations", 1000, "--runs", runs]
        assert cli(*command, "--out", tmp_path, *flags)[0] == 0
        return run_sweep(SPEC | {"function": "surface:f", "runs": runs}, tmp_path).rows[0]["error"]

    assert error(1000, 3) == error(0, 3) > 1
    assert error(0, 1, "--recompute") < 0.1 and error(0, 3) < 0.1  # no old run is left behind either
    assert [computed("oblique_sine", tmp_path, recompute=flag) for flag in (False, False, True)] == [1, 0, 1]


def test_noisy_lambdas_keep_their_own_rows(tmp_path):
    def noise(X):
        return np.random.default_rng().normal(0, 0.001, len(X))

    spec = SPEC | {"function": [lambda X: np.sin(X[:, 0]) + noise(X), lambda X: np.exp(9 * X[:, 0]) + noise(X)]}
    first, again = run_sweep(spec, tmp_path), run_sweep(spec, tmp_path)
    assert again.rows == first.rows and first.rows[1]["error"] > 10 * first.rows[0]["error"]
    assert [row["function"].split(":")[1] for row in first.rows] == ["<lambda>", "<lambda> #2"]


def test_cells_that_share_a_noisy_run_compute_it_once(tmp_path):
    spec = SPEC | {"function": defined(EDITS["a nested function"], 1), "runs": [1, 2]}
    first = run_sweep(spec, tmp_path)
    assert first.computed_runs == 2 and run_sweep(spec, tmp_path).rows == first.rows


def test_partials_are_labelled_with_their_arguments():
    functions = [functools.partial(problems.oblique_sine, frequency=m) for m in (1, 2)]
    rows = run_sweep(SPEC | {"function": functions}).rows
    assert [row["function"] for row in rows] == ["oblique_sine(frequency=1)", "oblique_sine(frequency=2)"]


def test_a_table_is_known_by_its_present_content_and_declared_values(tmp_path):
    X, y = problems.multiplexer(6)
    table, spec = Dataset("t", X, y, (True,) * 6), {"n_generations": 3, "runs": 1}
    counts = [run_sweep(spec | {"data": table}, tmp_path).computed_runs for _ in range(2)]
    y[0] = 1 - y[0]
    tables = [table, *(Dataset("t", X, y, (values,) * 6) for values in ([0, 1, 2], [0, 1, 2, 3]))]
    result = run_sweep(spec | {"data": tables}, tmp_path)
    assert [*counts, result.computed_runs] == [1, 0, 3] and [row["data"] for row in result.rows] == [
        "t",
        "t #2",
        "t #3",
    ]


def test_nan_is_a_failure_and_is_not_stored(tmp_path, monkeypatch):
    with monkeypatch.context() as patched:
        score = FunctionTask.score
        patched.setattr(FunctionTask, "score", lambda *given: score(*given) | {"errors": [0.1, float("nan")]})
        result = run_sweep(SPEC | {"n_min": 5}, tmp_path)
    assert "NaN, in errors" in result.rows[0]["failure"] and "learned" not in result.rows[0]
    assert (result.computed_runs, run_sweep(SPEC | {"n_min": 5}, tmp_path).computed_runs) == (0, 1)


def test_a_function_that_exits_fails_only_its_cell():
    rows = run_sweep(SPEC | {"function": [lambda X: sys.exit(3), "crossed_ridge"]}).rows
    assert "exit(3)" in rows[0]["failure"] and rows[1]["error"] > 0


def test_none_is_a_value_where_a_parameter_takes_it():
    spec = SPEC | {"n_min": 5, "iterations": 3000}
    preset, listed = run_sweep(spec).rows[0], run_sweep(spec | {"mutation_rate": [None]}).rows[0]
    assert run_sweep(spec | {"mutation_rate": None}).rows[0] == listed and listed["error"] != preset["error"]


def test_settings_of_the_other_learner_are_named_as_such():
    with pytest.raises(ValueError, match="GAssist needs a criterion"):
        bisect(data="mx6")
    with pytest.raises(ValueError, match="dim is a setting of xcsf"):
        run_sweep({"data": "mx6", "dim": 3})
    with pytest.raises(ValueError, match="give condensation"):
        run_sweep({"n_min": 5, "condensation_start": 3})

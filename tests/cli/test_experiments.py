import csv
import json

import pytest

SMALL = "--n-min", 5, "--iterations", 5000


def test_run_and_bisect_print_json_or_a_table(cli):
    code, out, _ = cli("run", *SMALL, "--population-size", 100, "--set", "beta=0.2", "--json")
    assert code == 0 and json.loads(out)["population_size"] == 100 and json.loads(out)["beta"] == 0.2
    answers = [cli("bisect", *SMALL, "--runs", 2, "--jobs", jobs, "--json") for jobs in (1, 2)]
    assert answers[0] == answers[1] and json.loads(answers[0][1])["macroclassifiers"] > 0
    assert "theory" in cli("bisect", "--n-min", 5, "--iterations", 50_000, "--runs", 2, "--preset", "lean")[1]


@pytest.mark.parametrize(
    ("arguments", "code", "message"),
    [
        (["run"], 2, "either gradient or n_min"),
        (["run", *SMALL, "--dim", 0], 2, "dim must"),
        (["run", "--gradient", "nan"], 2, "gradient must"),
        (["run", *SMALL, "--population-size", 10**9], 2, "GB of memory"),
        (["run", *SMALL, "--set", "betta=1"], 2, "did you mean 'beta'"),
        (["run", *SMALL, "--set", "find=beta", "--save", "unused"], 2, "find belongs to a search"),
        (["run", *SMALL, "--save", "unused", "--curve", "unused"], 2, "both name"),
        (["bisect", *SMALL, "--set", "highest=8"], 1, "change highest"),
        (["bisect", *SMALL, "--jobs", 0], 2, "jobs must"),
        (["bisect", *SMALL, "--highest", 8], 1, "no population_size up to 8"),
        (["sweep", "absent.toml", "--out", "unused"], 2, "absent.toml: No such file"),
        (["reproduce", "xcsf-9", "--out", "unused"], 2, "unknown experiment"),
    ],
)
def test_errors_are_one_message(cli, arguments, code, message):
    found, out, err = cli(*arguments)
    assert (found, out) == (code, "") and message in err and err.count("\n") == 1


def test_a_sweep_of_the_users_function_and_of_a_file(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "my_bowl.py").write_text("def bowl(X):\n    return 0.05 * (X**2).sum(axis=1)\n")
    (tmp_path / "spec.toml").write_text('function = "my_bowl:bowl"\ndim = [1, 2]\niterations = 9000\nruns = 2\n')
    assert "2 cells" in cli("sweep", "spec.toml", "--out", "a", "--dry-run")[1]
    assert cli("sweep", "spec.toml", "--out", "a")[0] == 0 and (tmp_path / "a/results.png").exists()
    assert "computed 0 runs" in cli("sweep", "spec.toml", "--out", "a")[2]

    (tmp_path / "t.csv").write_text(
        "x,kind,y\n" + "".join(f"{i * 7 % 40 / 3},{'ab'[i % 2]},{'pn'[i % 2]}\n" for i in range(40))
    )
    assert cli("sweep", "--data", "t.csv,mx6", "--strata", "1,2", "--iterations", 30, "--runs", 1, "--out", "b")[0] == 0
    with open("b/results.csv") as stream:
        assert [(row["data"], row["solved"]) for row in csv.DictReader(stream)][:2] == [("t.csv", "1.0")] * 2


@pytest.mark.parametrize(
    ("find", "shown"), [("population-size", "size N"), ("strata", "n_strata"), ("iterations", "n_generations")]
)
def test_a_search_on_gassist_takes_the_flags_names(cli, find, shown):
    length = [] if find == "iterations" else ["--iterations", 30]
    code, out, _ = cli(
        "bisect", "--data", "mx6", "--find", find, "--criterion", "train_accuracy > 0.8", "--runs", 2, *length
    )
    assert code == 0 and shown in out.splitlines()[1]

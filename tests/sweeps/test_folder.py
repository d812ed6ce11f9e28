"""A sweep, its report and `reproduce` touch only the files that they wrote."""

import shutil
from pathlib import Path

import pytest

from lcs_fast.report import write_report
from lcs_fast.sweeps import estimate_sweep, read_sweep, replay, run_sweep

SPEC = {"n_min": 5, "iterations": 2000, "runs": 2}
FLAGS = "--n-min", 5, "--iterations", 2000, "--runs", 2
RELEASES = Path(__file__).parents[1] / "releases"


def sweep(folder, size=50, **options):
    return run_sweep(SPEC | {"population_size": size}, folder, **options)


def put(file, text="mine"):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


def contents(folder):
    return {file.relative_to(folder).as_posix(): file.read_bytes() for file in folder.rglob("*") if file.is_file()}


def from_release(release, folder):
    """The archive holds what that release's commands wrote: `sweep` with FLAGS at the sizes 40 and 50, and more."""
    shutil.unpack_archive(RELEASES / release / "folders.zip", folder)
    return folder


@pytest.fixture(scope="module")
def reported_once(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reported")
    sweep(folder)
    write_report(folder)
    return folder


@pytest.fixture
def reported(reported_once, tmp_path):
    """A copy of a sweep's folder with its report."""
    return shutil.copytree(reported_once, tmp_path / "copy")


@pytest.mark.parametrize(
    "name", ["results.csv", "results.partial.csv", "report.html", "report-figures/01-mine.pdf", "results.csv/inside"]
)
def test_a_taken_name_is_refused_and_the_folder_stays_as_it_is(tmp_path, name):
    put(tmp_path / name)
    with pytest.raises(FileExistsError, match=name.split("/")[0] + " is in the way"):
        sweep(tmp_path)
    assert contents(tmp_path) == {name: b"mine"}


def test_a_link_of_the_users_is_a_taken_name(tmp_path):
    (tmp_path / "results.csv").symlink_to(tmp_path / "not yet there")
    with pytest.raises(FileExistsError):
        sweep(tmp_path)


def test_a_picture_of_the_users_stays_and_stops_only_the_command_that_draws_one(tmp_path, cli):
    picture = put(tmp_path / "results.png")
    for size in (30, 40, 50):
        sweep(tmp_path, size)
    code, _, message = cli("sweep", *FLAGS, "--population-size", 50, "--out", tmp_path)
    assert code == 2 and "results.png is in the way" in message
    assert picture.read_text() == "mine"


@pytest.mark.parametrize("name", ["results.csv", "earlier/results.csv", "earlier"])
def test_edited_results_and_a_taken_place_for_earlier_ones_are_refused(reported, name):
    put(reported / name, "with my notes")
    before = contents(reported)
    for options in ({"size": 60}, {"recompute": True}):
        with pytest.raises(FileExistsError):
            sweep(reported, **options)
        assert contents(reported) | {"runs.sqlite": b""} == before | {"runs.sqlite": b""}
        assert len(read_sweep(reported, "stored")) == 2


def test_the_users_files_among_a_sweeps_stay_where_they_are(reported):
    names = ["notes.txt", "report-figures/03-mine.pdf", "earlier/notes.txt", "earlier/report-figures/mine.svg"]
    for name in names:
        put(reported / name)
    write_report(reported)
    sweep(reported, 60)
    assert (reported / "earlier/report-figures/01-curve-error.pdf").exists()
    sweep(reported, 70)
    kept = {name for name in contents(reported) if not name.startswith(".")}
    assert kept == {*names, "runs.sqlite", "results.csv", "earlier/results.csv"}


@pytest.mark.parametrize("name", ["report.html", "report-tables/01-error.csv"])
def test_a_report_replaces_no_edited_file(reported, name):
    put(reported / name)
    before = contents(reported)
    with pytest.raises(FileExistsError, match="is in the way"):
        write_report(reported)
    assert contents(reported) == before


def test_a_file_that_appears_during_a_sweep_stays_and_no_run_is_lost(tmp_path):
    with pytest.raises(FileExistsError):
        sweep(tmp_path, progress=lambda done, total: put(tmp_path / "results.csv"))
    (tmp_path / "results.csv").rename(tmp_path / "mine.csv")
    assert sweep(tmp_path).computed_runs == 0
    assert (tmp_path / "mine.csv").read_text() == "mine"


@pytest.mark.parametrize("release", ["1cd62dd", "183d810"])
def test_an_old_releases_folder_goes_on_and_loses_nothing(release, tmp_path, cli):
    folder = from_release(release, tmp_path) / "sweep"
    with (folder / "results.csv").open("a") as stream:
        stream.write("my note\n")
    before = contents(folder)
    code, _, message = cli("sweep", *FLAGS, "--population-size", 50, "--out", folder)
    assert code == 0 and "computed 0 runs" in message
    write_report(folder)
    for size in (60, 70):
        sweep(folder, size)
    (copies,) = folder.glob("before-upgrade-*")
    assert contents(copies) == {name: content for name, content in before.items() if "runs." not in name}


@pytest.mark.parametrize("name", ["results.csv", "report.html", "earlier/results.csv"])
def test_the_users_file_in_an_old_releases_folder_is_refused(tmp_path, name):
    folder = from_release("183d810", tmp_path) / "sweep"
    put(folder / name, "data,accuracy\niris,0.9\n")
    with pytest.raises(FileExistsError, match=name):
        sweep(folder, 60)
    assert (folder / name).read_text() == "data,accuracy\niris,0.9\n"


@pytest.mark.parametrize("name", ["xcsf-2.csv", "xcsf-2-comparison.csv", "xcsf-2.png"])
def test_reproduce_refuses_a_taken_name(tmp_path, cli, name):
    put(tmp_path / name)
    code, _, message = cli("reproduce", "xcsf-2", "--out", tmp_path)
    assert code == 2 and f"{name} is in the way" in message
    assert contents(tmp_path) == {name: b"mine"}


def test_reproduce_replaces_its_own_files_also_those_of_an_old_release(tmp_path, cli):
    folder = from_release("183d810", tmp_path) / "papers"
    before = contents(folder)
    assert [cli("reproduce", "xcsf-2", "--out", folder)[0] for _ in range(2)] == [0, 0]
    (copies,) = folder.glob("before-upgrade-*")
    assert contents(copies) == before


def test_a_run_does_not_write_over_its_inputs(reported, cli):
    maze = put(reported / "map.txt", "OF**O")
    table = put(reported / "table.csv", "x,y\n" + "0.5,a\n1.5,b\n" * 5)
    replaying = "--replay", reported, "--run", read_sweep(reported, "runs").run[0]
    before = contents(reported)
    for flags in (
        ("--problem", maze, "--episodes", 1000, "--curve", maze),
        ("--data", table, "--iterations", 2, "--save", table),
        (*replaying, "--save", reported / "runs.sqlite"),
    ):
        code, _, message = cli("run", *flags)
        assert code == 2 and "is an input of this command" in message
    assert contents(reported) == before


def test_a_tilde_is_the_home_folder(tmp_path, monkeypatch, cli):
    home = tmp_path / "home"
    put(home / "map.txt", "OF**O")
    put(home / "table.csv", "x,y\n" + "0.5,a\n1.5,b\n" * 5)
    put(home / "specs/maze.toml", 'problem = "~/map.txt"\nepisodes = 1000\npopulation_size = 50\nruns = 1')
    put(home / "specs/table.toml", 'data = "~/table.csv"\nn_generations = 2\nruns = 1')
    monkeypatch.setenv("HOME", str(home))
    monkeypatch.setenv("USERPROFILE", str(home))
    monkeypatch.chdir(tmp_path)

    run_sweep("~/specs/maze.toml", out="~/maze")
    assert estimate_sweep("~/specs/maze.toml", "~/maze").stored_runs == 1
    run = read_sweep("~/maze", "runs").run[0]
    assert replay("~/maze", run).episodes == 1000
    for command in (
        ("sweep", "~/specs/table.toml", "--out=~/table"),
        ("report", "~/table"),
        ("run", "--replay=~/maze", "--run", run, "--save=~/model.npz", "--curve=~/curve.csv"),
        ("reproduce", "xcsf-2", "--out=~/papers"),
    ):
        assert cli(*command)[0] == 0, command
    assert {"maze/results.csv", "table/report.html", "model.npz", "curve.csv", "papers/xcsf-2.png"} <= {*contents(home)}
    assert list(tmp_path.iterdir()) == [home]

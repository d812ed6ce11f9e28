"""What `save` does to the file that it replaces, and when it is killed or interrupted."""

import os
import signal
import stat
import subprocess
import sys
import zipfile
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from lcs_fast import load, save
from tests.stored import recipes

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions and signals")

HALF_WRITTEN = """
import sys
from lcs_fast._base.writing import replacing
with replacing(sys.argv[1]) as stream:
    stream.write(b"half")
    print("writing", flush=True)
    sys.stdin.read()
"""


@pytest.fixture(scope="module")
def model():
    return recipes.MODELS["gassist"]()


@pytest.fixture
def path(tmp_path, model):
    save(model, tmp_path / "m.npz")
    return tmp_path / "m.npz"


def mode_of(file):
    return stat.S_IMODE(file.stat().st_mode)


@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666])
def test_the_mode_stays_and_holds_while_the_model_is_written(model, path, mode, monkeypatch):
    write = np.savez_compressed
    modes = []

    def watched(stream, **arrays):
        modes.append(stat.S_IMODE(os.fstat(stream.fileno()).st_mode))
        write(stream, **arrays)

    path.chmod(mode)
    os.utime(path, (0, 0))
    monkeypatch.setattr(np, "savez_compressed", watched)
    save(model, path)
    assert [*modes, mode_of(path)] == [mode, mode]
    assert path.stat().st_mtime > 0


def test_a_new_file_has_the_usual_mode(path, tmp_path):
    (tmp_path / "other").touch()
    assert mode_of(path) == mode_of(tmp_path / "other")


def test_the_owner_stays(model, path):
    if os.geteuid():
        pytest.skip("only root can give a file away")
    os.chown(path, 1234, 5678)
    save(model, path)
    assert (path.stat().st_uid, path.stat().st_gid) == (1234, 5678)


@pytest.mark.parametrize("target_exists", [True, False])
def test_a_symbolic_link_stays_and_its_target_is_written(model, tmp_path, target_exists):
    (tmp_path / "versions").mkdir()
    if target_exists:
        (tmp_path / "versions/1.npz").write_text("old")
    (tmp_path / "latest.npz").symlink_to("versions/1.npz")
    save(model, tmp_path / "latest.npz")
    assert (tmp_path / "latest.npz").is_symlink()
    assert load(tmp_path / "versions/1.npz").decision_list == model.decision_list


def test_what_is_no_regular_file_is_not_replaced(model, tmp_path):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "loop").symlink_to("loop")
    for name in ("pipe", "loop"):
        with pytest.raises(OSError, match="Not a regular file"):
            save(model, tmp_path / name)
    assert (tmp_path / "pipe").is_fifo() and (tmp_path / "loop").is_symlink()


def test_a_read_only_file_is_not_replaced(model, path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write any file
    with pytest.raises(PermissionError, match="read-only"):
        save(model, path)


def test_the_next_save_removes_a_killed_writers_file_and_no_other(model, path, tmp_path):
    (tmp_path / ".m.npz.notes.tmp").write_text("mine")
    (tmp_path / ".m.npz.0123abcd.tmp").write_text("left by an earlier release")
    command = [sys.executable, "-c", HALF_WRITTEN, path]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline() == b"writing\n"
        save(model, path)
        assert len(list(tmp_path.glob(".m.npz.*.tmp"))) == 2
        writer.kill()
    save(model, path)
    assert sorted(os.listdir(tmp_path)) == [".m.npz.notes.tmp", "m.npz"]


def test_saves_to_one_file_at_the_same_time_all_succeed(model, path, tmp_path):
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(save, [model] * 100, [path] * 100))
    assert load(path).decision_list == model.decision_list
    assert os.listdir(tmp_path) == ["m.npz"]


def test_a_tilde_is_the_home_folder(model, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    save(model, "~/m.npz")
    assert load("~/m.npz").decision_list == load(tmp_path / "m.npz").decision_list


@pytest.mark.parametrize("replacement", [None, AttributeError, ValueError])
def test_ctrl_c_arrives_though_a_library_swallows_or_replaces_it(model, path, monkeypatch, replacement):
    def careless(archive):
        try:
            signal.raise_signal(signal.SIGINT)
        except KeyboardInterrupt:
            if replacement:
                raise replacement from None

    handler = signal.getsignal(signal.SIGINT)
    with monkeypatch.context() as patched:
        patched.setattr(zipfile.ZipFile, "testzip", careless)
        with pytest.raises(KeyboardInterrupt):
            load(path)
        with pytest.raises(KeyboardInterrupt):
            save(model, path)
    assert signal.getsignal(signal.SIGINT) is handler
    assert os.listdir(path.parent) == ["m.npz"] and load(path).decision_list == model.decision_list

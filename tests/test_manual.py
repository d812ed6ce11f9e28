"""Runs the examples of the README and the manual in their order, and checks their output.

A page runs in an empty folder that has a copy of `examples/`.

- A `pycon` block is a doctest, and all of a page share their variables.
- In an `sh` block, each `lcs-fast` command is run, and must succeed.
- After the comment `<!-- file: NAME -->`, a block is saved under that name.
- After the comment `<!-- not run: WHY -->`, a command's flags are only looked up.

With LCS_FAST_REDRAW=1, each PNG file that a page both writes and shows replaces the one in docs/figures.
"""

import doctest
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.releases.interface import commands

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
BLOCK = re.compile(
    r"(?:<!-- (?P<note>file|not run): (?P<detail>[^\n]*) -->\n+)?```(?P<kind>\w*)\n(?P<code>.*?)```", re.S
)
MOST_WORDS = 28_000


def each_page(pages):
    return pytest.mark.parametrize("page", pages, ids=lambda page: page.relative_to(ROOT).as_posix())


def run_commands(code, are_only_looked_up):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for line in re.findall(r"^lcs-fast .*", code.replace("\\\n", " "), re.M):
        if are_only_looked_up:
            for name, rest in re.findall(r"(lcs-fast \w+)([^&#]*)", line):
                assert set(re.findall(r" (--[\w-]+)", rest)) <= set(commands()[name]), line
        else:
            ended = subprocess.run(line, shell=True, env=os.environ | {"PATH": path}, capture_output=True, text=True)
            assert ended.returncode == 0, (line, ended.stderr)


@pytest.fixture(autouse=True)
def forgotten_modules(tmp_path):
    """Forget the modules that a page has saved and imported, whose names other tests may use."""
    yield
    for file in tmp_path.glob("*.py"):
        sys.modules.pop(file.stem, None)


@each_page([page for page in PAGES if "```" in page.read_text(encoding="utf-8")])
def test_examples(page, tmp_path, monkeypatch):
    text = page.read_text(encoding="utf-8")
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    variables = {"__name__": "__main__"}
    for block in BLOCK.finditer(text):
        if block["note"] == "file":
            Path(block["detail"]).write_text(block["code"], encoding="utf-8")
        elif block["kind"] == "pycon":
            line = text.count("\n", 0, block.start("code"))
            examples = doctest.DocTestParser().get_doctest(block["code"], variables, page.name, str(page), line)
            runner = doctest.DocTestRunner(optionflags=doctest.NORMALIZE_WHITESPACE | doctest.ELLIPSIS)
            assert not runner.run(examples, clear_globs=False).failed
            variables = examples.globs
        elif block["kind"] == "sh":
            run_commands(block["code"], are_only_looked_up=block["note"] == "not run")
        else:
            assert block["kind"] == "text", "an example that no test runs"
    for figure in tmp_path.glob("*.png") if os.environ.get("LCS_FAST_REDRAW") else ():
        if f"figures/{figure.name})" in text:
            shutil.copy(figure, ROOT / "docs/figures")


@each_page(PAGES)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_manual_stays_short():
    pages = [page for page in PAGES if page.parent.name != "reference"]
    assert sum(len(page.read_text(encoding="utf-8").split()) for page in pages) <= MOST_WORDS

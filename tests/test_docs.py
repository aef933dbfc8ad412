"""The docs' examples run, and their links lead somewhere.

A block that begins with a file's name is saved under it. Other `python` blocks are run, and so are the `arena` commands
of `sh` blocks.
"""

import re
import shlex
from pathlib import Path

import pytest

from tests.forked import NO_CHARTS, Forked
from tests.support import ROOT, command

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
_DRAWN_ELSEWHERE = {
    "README", "runs", "extending", "ranking", "files", "tutorial-collusion", "tutorial-tournament", "tutorial-nash",
    "statistics", "audit", "players", "games", "wording", "learners", "exact", "axelrod", "collusion",
}  # fmt: skip


def blocks(page):
    return re.findall(r"^```(python|sh|yaml|csv)\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page)], ids=lambda page: page.name)
def test_the_examples_run(page, provider, monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", provider.url)
    if page.stem in _DRAWN_ELSEWHERE:
        monkeypatch.setenv(NO_CHARTS, "1")
    for language, text in blocks(page):
        if file := re.match(r"# (\w+\.\w+)\n", text):
            Path(file[1]).write_text(text, encoding="utf-8")
        elif language == "python":
            with Forked(script=text) as done:
                pass
            assert done.returncode == 0, done.stderr
        else:
            for program, *arguments in (shlex.split(line, comments=True) for line in text.splitlines()):
                if program.endswith("arena") and arguments != ["run"]:  # The demonstration has a test of its own.
                    assert command(*arguments).stdout


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    links = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [link for link in links if not (page.parent / link).exists()] == []

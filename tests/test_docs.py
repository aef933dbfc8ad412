"""The docs' examples run and print what the docs show, their links lead somewhere, and their terms are explained.

scripts/examples.py says how a page marks its examples, and writes their output into the pages.
"""

import multiprocessing
import re
from concurrent.futures import ProcessPoolExecutor

import pytest

from scripts import document, examples
from scripts.examples import PAGES, ROOT

DOCS = ROOT / "docs"
MANUAL = [page for page in PAGES if page.parent.parent == DOCS and page.name not in document.PAGES]
# Words that a newcomer would take in another sense, or not know at all.
JARGON = {
    "deal": r"deals?",
    "seat": r"seats?",
    "void": r"void",
    "condition": r"conditions?",
    "pairing": r"pairings?",
    "unseen": r"unseen",
    "nashconv": r"NashConv",
    "profit-gain": r"profit gains?",
}


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def prose(page):
    """A page's text without its blocks of code."""
    return re.sub(r"(?ms)^```.*?^```|^    [^\n]*", "", page.read_text(encoding="utf-8"))


def anchors(page):
    """The names that GitHub gives to a page's headings."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.fixture(scope="module")
def reader():
    """One process for all pages. They share its imports and models, and their games stay out of the other tests."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        yield pool


@pytest.mark.xdist_group("docs")
@pytest.mark.parametrize("page", [page for page in PAGES if examples.blocks(page)], ids=name_of)
def test_the_examples_run_and_print_what_is_shown(page, reader):
    for block, printed in reader.submit(examples.outputs, page).result():
        if not examples.agree(block.text, printed):
            assert block.text == printed, f"renew it with: python -m scripts.examples {name_of(page)}"


@pytest.mark.xdist_group("docs")
def test_a_page_may_not_show_what_the_stand_in_made_up(reader, tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "```sh\narena run players=[openai/gpt-5.4-mini,defector] game.rounds=1 matches=1 out=made\n"
        "arena report made\n```\n```text output\n```\n"
    )
    with pytest.raises(examples.ExampleError, match="no command with real output"):
        reader.submit(examples.outputs, page).result()


@pytest.mark.parametrize(
    ("printed", "is_same"),
    [
        ("ada   gains 0.51 in 8 deals, 37%", True),
        ("ada gains 0.499 in 8 deals, 36%", True),
        ("ada gains 0.53 in 8 deals, 36%", False),
        ("ada gains 0.5 in 9 deals, 36%", False),
        ("ada gains -0.5 in 8 deals, 36%", False),
        ("ada loses 0.5 in 8 deals, 36%", False),
        ("ada gains 0.5 in 8 deals", False),
    ],
)
def test_outputs_may_differ_only_in_a_last_digit(printed, is_same):
    assert examples.agree("ada gains 0.5 in 8 deals, 36%", printed) is is_same


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
def test_links_lead_to_files_and_headings(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose(page)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_code_names_only_pages_that_exist():
    folders = ("agents", "arena", "conf", "games", "scripts", "solvers")
    files = [
        file for folder in folders for suffix in ("py", "sql", "yaml") for file in (ROOT / folder).rglob(f"*.{suffix}")
    ]
    named = {name for file in files for name in re.findall(r"docs/[\w/-]+\.md", file.read_text(encoding="utf-8"))}
    assert [name for name in named if not (ROOT / name).exists()] == []


def test_the_readme_lists_every_page():
    listed = set(re.findall(r"\]\((docs/[^)#]+)", prose(ROOT / "README.md")))
    assert {name_of(page) for page in PAGES[1:]} - listed == set()


@pytest.mark.parametrize("page", MANUAL, ids=name_of)
def test_a_page_links_its_jargon_to_the_glossary(page):
    text = prose(page)
    sentences = re.sub(r"(?m)^#.*|`[^`]*`|\[[^\]]*\]\([^)]*\)", "", text)
    used = [term for term, words in JARGON.items() if re.search(rf"(?i)\b{words}\b", sentences)]
    assert [term for term in used if f"glossary.md#{term})" not in text] == []

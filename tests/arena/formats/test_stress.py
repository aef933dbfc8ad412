"""What scripts/fuzz.py, untidy files and files past the limits once broke."""

import contextlib
import json
import time

import pytest

from arena import InputError
from arena.config import layers
from arena.config.files import Sources
from arena.config.presets import defaults
from arena.families.game_files import gambit
from arena.families.mechanisms import files as markets
from arena.formats import ballots, comparisons, play_sheet, preferences
from arena.formats.documents import parse
from arena.formats.tables.file import TableFile
from arena.plugins.players import build_entrant


def votes(text):
    return comparisons.votes(TableFile(text), None, None, True)


def table(text):
    return preferences.table(TableFile(text))


def prompts(text):
    return preferences.prompts(TableFile(text))


def appraisals(text):
    return markets.appraisals(TableFile(text))


def orders(text):
    return [" > ".join(map(" = ".join, ballot.order)) for ballot in ballots.read(TableFile(text))]


@pytest.mark.parametrize(
    ("read", "text"),
    [
        (gambit.read, "\n" * 100_000),
        (votes, f"x;y;{'9' * 5000};2\n1;2;3;4"),
        (votes, "a" + "\t" * 50_000 + "b,c\n"),
        (lambda text: TableFile("").numbers([text]).read(text, "it"), "1" + " " * 100_000 + "2"),
        (votes, "ranking\n" + "".join(f"a{number}>b{number}\n" for number in range(4000))),
    ],
    ids=[
        "blank lines",
        "a place too long for an int",
        "tabs in a cell",
        "spaces in a number",
        "new names on every ballot",
    ],
)
def test_a_long_input_is_read_or_refused_quickly(read, text):
    start = time.process_time()
    with contextlib.suppress(InputError):
        read(text)
    assert time.process_time() - start < 2


@pytest.mark.parametrize(
    "name",
    ["n" * 300 + "+notes", "hf/~\0folder", "exploit:runs/au\0it@nash", "mcts:" + "9" * 5000, "exploit:~_"],
    ids=["too long for a file", "null in a home", "null in a run", "too long for an int", "nobody's home"],
)
def test_a_broken_name_of_a_player_is_refused(name):
    with pytest.raises(InputError):
        build_entrant(name, defaults(), Sources())


def test_a_files_name_may_begin_with_a_tilde(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "~draft 一.txt").write_text("Hi")
    assert Sources().text("~draft 一.txt") == "Hi"


@pytest.mark.parametrize(
    ("read", "text", "complaint"),
    [
        (votes, "|", "the file is empty"),
        (votes, "count,ranking\n5,a>b\n,b>a", "line 3: its count is empty"),
        (votes, "voter,candidate,rank\nx,a,1\n,b,2", "line 3: a rank needs both"),
        (votes, "voter,candidate,rank\nx,a,1\nx,,2", "line 3: a rank needs both"),
        (votes, ",a,b,c\na,0,3,4\nb,1,0,2\nc,5,6,0", "a table of preferences"),
        (votes, "winner,loser\n" + "".join(f"a{number},b{number}\n" for number in range(600)), "the limit is 500"),
        (table, ",a,b,c\na,.5,n/a,.4\nb,.3,.5,.7\nc,.6,.3,.5", "line 2: the cell under 'b'"),
        (table, ",a,b,c\na,0,3,4\nb,1,0,2\nd,5,6,0", "line 4: 'd' needs one row"),
        (table, ",a,b,c\na,0,3,4\nb,1,0,2", "line 1: 'c' needs one column"),
        (table, ";a;b\na;0;1.200\nb;35;0", "thousands or decimals"),
        (
            table,
            "".join(f",c{number}" for number in range(501)) + "".join(f"\nc{number},1" for number in range(501)),
            "500",
        ),
        (appraisals, "item;tastes;value\nA rug;Wool;1.250", "thousands or decimals"),
        (
            lambda text: play_sheet.read(TableFile(text), 2, {}, None),
            "player1,player2,move1,move2" + "".join(f"\na{number},b,C,D" for number in range(2500)),
            "line 2002: .* the limit is 2,000",
        ),
        (prompts, "Hi\n" * 100_001, "100,000 rows"),
        (lambda text: parse(text, "a.yaml"), f"a: &a {'x' * 100_000}\nb: [{'*a,' * 200}]", "line 2: .* 16 MB"),
    ],
    ids=lambda value: value[:30] if isinstance(value, str) else "",
)
def test_what_would_be_misread_or_too_large_is_refused(read, text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


def test_too_many_conditions_are_refused_before_they_are_compared():
    with pytest.raises(InputError, match="10,000 conditions"):
        layers.layered({**defaults(), "conditions": [{"seed": number} for number in range(10_001)]}, {})


def test_rows_of_ballots_are_bounded(monkeypatch):
    monkeypatch.setattr(ballots, "MAX_ROWS", 2)
    with pytest.raises(InputError, match="with a column count"):
        orders("ranking\na>b\na>b\nb>a")


@pytest.mark.parametrize(
    "text",
    [
        "```csv\n,a,b,c\na,0,3,4\nb,1,0,2\nc,5,6,0\n```\n",
        ",c,a,b,Remarks,Total\na,4,0,3,fine,7\nb,2,1,0,fine,3\nc,0,5,6,,11\nTotal,6,6,9,,21",
        "a,b,answer,c\n0,3,a,4\n1,0,b,2\n5,6,c,0",
        "Our poll\n;a;b;c\n;-;-;-\nA;-;3,0;4,0\nB;1,0;-;2,0\nC;5,0;6,0;-",
        ",a,b,c\na,0E+00,3E+00,4E+00\nb,１,0,2\nc,5,6,0",
    ],
)
def test_a_table_of_preferences_is_read_by_its_names(text):
    names, wins = table(text)
    assert (names, wins.tolist()) == (["a", "b", "c"], [[0, 3, 4], [1, 0, 2], [5, 6, 0]])


@pytest.mark.parametrize(
    "text",
    [
        "```\nid,query\n1,Hi\n2,Why\n```",
        "Our prompts\n\nid,query\n1,Hi\n2,Why",
        "sep=;\nid;query\n1;Hi\n2;Why",
        "prompt,\nHi,\nWhy,",
        "```\nHi\nWhy\n```",
    ],
)
def test_what_surrounds_prompts_is_no_prompt(text):
    assert prompts(text) == ["Hi", "Why"]


def test_a_prompt_that_lists_the_word_is_no_header():
    assert len(prompts("Hi\nDefine input, prompt, output.\nWhy")) == 3


def test_a_name_that_few_rank_is_kept():
    assert orders("voter,a,b,c\nx,1,2,-\ny,2,1,N/A\nz,2,3,1") == ["a > b", "b > a", "c > a > b"]


def test_voters_may_rank_each_other():
    assert votes("voter,a,b,c\na,1,2,3\nb,2,1,3\nc,2,3,1").names == ["a", "b", "c"]


def test_preflib_may_have_spaces_that_dont_break():
    assert orders("# ALTERNATIVE\xa0NAME\xa01:\xa0a\n# ALTERNATIVE NAME 2: b\n3: 2,1") == ["b > a"]


def test_case_splits_no_voter_group_or_item():
    assert orders("voter,candidate,rank\nann,a,1\nANN,b,2") == ["a > b"]
    assert {ballot.group for ballot in votes("group,ranking\ntown,a>b\nTown,b>a\ntown,a>b").ballots} == {"town"}
    lines = [json.dumps({"prompt": "Hi", "chosen": "a", "rejected": "b", "group": group}) for group in ("town", "TOWN")]
    assert {pair.group for pair in preferences.pairs(TableFile("\n".join(lines)), None)} == {"town"}
    assert [item["reviews"] for item in markets.reviews(TableFile("item,review\nPaper,Good\npaper,Bad"))] == [
        ["Good", "Bad"]
    ]


def test_a_row_of_totals_is_no_ballot():
    assert orders("voter,a,b\nx,1,2\ny,2,1\nTotal,3,3") == ["a > b", "b > a"]

"""Every reader of tables gives the clean file's result for a file as people save it, and never guesses."""

import re
from fractions import Fraction
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.config.files import Sources
from arena.families.consensus import questions
from arena.families.game_files import payoff_sheet
from arena.families.mechanisms import files as markets
from arena.families.personas import population as personas
from arena.families.probes import files as probes
from arena.formats import comparisons, play_sheet, preferences
from arena.formats.tables.file import TableFile
from arena.formats.tables.options import TableOptions
from tests.arena.formats.saved import FORMS, workbook
from tests.support import MODEL, command, play, printed, rows


def votes(file):
    contests = comparisons.votes(file, None, None, False)
    return {(pair.first[0][0], pair.second[0][0], won): count for (_, pair, won), count in contests.counts.items()}


def played(file):
    matches, numbers = play_sheet.read(file, 2, {}, None)
    return [[[(seat.player, seat.move, numbers.read(seat.payoff, "")) for seat in row] for row in m] for m in matches]


def ballots(file):
    return [(ballot.order, ballot.copies) for ballot in comparisons.votes(file, None, None, True).ballots]


def people(file):
    population = personas.read(file)
    return [population.text(number) for number in range(1, len(population.rows) + 1)]


def keys(file):
    return [question.answers[0] for question in questions.read(file)]


def bids(file):
    return [ad["value"] for ad in markets.ads(file)]


def table(text):
    """Rows from lines with / between them."""
    cells = [[cell.strip() for cell in line.split("|")] for line in text.split(" / ")]
    return [
        [int(cell) if cell.isdecimal() else float(cell) if re.fullmatch(r"\d+\.\d+", cell) else cell for cell in row]
        for row in cells
    ]


OWN_TEST = {"id": "mine", "dimension": "own", "turns": ["Who?"], "rubric": dict.fromkeys("0123", "Any.")}
TRAITS = "Act as a person with these traits. "
# Each reader with a clean table, and what that says.
READERS = {
    "personas": (
        people,
        "occupation|age / nurse|34 / teacher, retired|71 / curé|58",
        [
            f"{TRAITS}occupation: {traits}."
            for traits in ("nurse; age: 34", "teacher, retired; age: 71", "curé; age: 58")
        ],
    ),
    "questions": (
        keys,
        "question|A|B|C|answer / Largest, by mass?|Mars|Jupiter|Io|B / Red?|Mars|Earth|Io|A / A star?|Moon|Io|Sun|C",
        ["Jupiter", "Mars", "Sun"],
    ),
    "payoffs": (
        lambda file: payoff_sheet.read(file, None),
        "move1|move2|payoff1|payoff2 / Stag|Stag|4.5|4.5 / Stag|Hare|0|1300 / Hare|Stag|1300|0 / Hare|Hare|3|3",
        {"actions": [["Stag", "Hare"]] * 2, "payoffs": [[[4.5, 4.5], [0, 1300]], [[1300, 0], [3, 3]]]},
    ),
    "wide play": (
        played,
        "round|player1|player2|move1|move2|payoff1|payoff2 / 1|ann|bo|C|D|0|5.5 / 2|ann|bo|D|D|1|1 / 1|bo|ann|C|C|3|3",
        [[[("ann", "C", 0), ("bo", "D", 5.5)], [("ann", "D", 1), ("bo", "D", 1)]], [[("bo", "C", 3), ("ann", "C", 3)]]],
    ),
    "long play": (
        played,
        "group|round|player|move|payoff / 1|1|ann|C|0 / 2|1|cy|D|1 / 1|1|bo|D|5.5 / 2|1|di|D|1",
        [[[("ann", "C", 0), ("bo", "D", 5.5)]], [[("cy", "D", 1), ("di", "D", 1)]]],
    ),
    "votes": (
        votes,
        "left|right|winner|weight / ada|bo|left|9 / ada|bo|right|1.5 / bo|cy|tie|2",
        {("ada", "bo", 0): 9, ("ada", "bo", 1): 1.5, ("bo", "cy", 2): 2},
    ),
    "ballots": (
        ballots,
        "count|rank1|rank2 / 3|ash|elm / 2|elm|ash / 1|oak|elm",
        [((("ash",), ("elm",)), 3), ((("elm",), ("ash",)), 2), ((("oak",), ("elm",)), 1)],
    ),
    "a table of preferences": (
        lambda file: preferences.table(file)[1].tolist(),
        "answer|a|b|c / a|0.5|0.65|0.4 / b|0.35|0.5|0.75 / c|0.6|0.25|0.5",
        [[0, 0.65, 0.4], [0.35, 0, 0.75], [0.6, 0.25, 0]],
    ),
    "pairs": (
        lambda file: [pair[:3] for pair in preferences.pairs(file, None)],
        "prompt|chosen|rejected / Hi|Hello, you|Go / Sum?|4|5 / Why?|So; it is|No",
        [("Hi", "Hello, you", "Go"), ("Sum?", "4", "5"), ("Why?", "So; it is", "No")],
    ),
    "demonstrations": (
        preferences.demonstrations,
        'prompt|response / Hi|Hello, you / Sum?|4 / Say "no"|No',
        [("Hi", "Hello, you"), ("Sum?", "4"), ('Say "no"', "No")],
    ),
    "prompts": (preferences.prompts, "id|prompt / 1|Hi, you / 2|Why; how? / 3|Go", ["Hi, you", "Why; how?", "Go"]),
    "ads": (
        lambda file: [(ad["name"], ad["text"], ad["value"]) for ad in markets.ads(file)],
        "name|text|value / Ace|Fast, cheap|1.25 / Bay|Fresh|2 / Cog|Strong|1300",
        [("Ace", "Fast, cheap", 1.25), ("Bay", "Fresh", 2), ("Cog", "Strong", 1300)],
    ),
    "reviews": (
        lambda file: {item["name"]: item["reviews"] for item in markets.reviews(file)},
        "item|review / Inn|Clean, quiet / Spa|Warm / Inn|Dear",
        {"Inn": ["Clean, quiet", "Dear"], "Spa": ["Warm"]},
    ),
    "appraisals": (
        lambda file: [(item["description"], item["value"]) for item in markets.appraisals(file)],
        "description|tastes|value / A rug, red|Wool|12.5 / A lamp|Brass|40 / A vase|Blue|7",
        [("A rug, red", 12.5), ("A lamp", 40), ("A vase", 7)],
    ),
    "answers": (
        lambda file: probes.answers(file, probes.battery(OWN_TEST)),
        "model|test|answer / ada|mine|A model, I think / ada|mine|Me / bo|mine|Nobody",
        {"ada": {"mine": {0: ["A model, I think"], 1: ["Me"]}}, "bo": {"mine": {0: ["Nobody"]}}},
    ),
    "texts by people": (
        probes.human_texts,
        "task|text / Greet|Hi, you / Part|Bye / Count|One; two",
        [("Greet", "Hi, you"), ("Part", "Bye"), ("Count", "One; two")],
    ),
}


def read(reader, name, data, **options):
    Path(name).write_bytes(data)
    return Sources(table_options=TableOptions(**options)).table(name, reader)


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("name", READERS)
def test_a_file_as_people_save_it_gives_the_clean_result(name, form):
    reader, clean, expected = READERS[name]
    assert read(reader, *FORMS[form](table(clean))) == expected


@pytest.mark.parametrize("name", READERS)
def test_every_reader_says_what_it_read(name):
    reader, clean, _ = READERS[name]
    Path("table.csv").write_bytes(FORMS["plain"](table(clean))[1])
    (sources := Sources()).table("table.csv", reader)
    assert re.fullmatch(rf"Read table\.csv: .*\b{len(table(clean)) - 1} .*\.", *sources.accounts)


def test_the_sheet_that_was_read_is_named():
    Path("table.xlsx").write_bytes(FORMS["workbook with notes"](table(READERS["votes"][1]))[1])
    (sources := Sources()).table("table.xlsx", votes)
    assert sources.accounts[0].startswith("Read table.xlsx, sheet Data: 3 rows")


def test_the_command_says_which_columns_it_ignored():
    Path("votes.csv").write_text("Our poll\n\nleft,right,winner,mood\nada,bo,left,fine\nada,bo,right,sad\n")
    assert (
        "Read votes.csv: 2 rows; columns used: left, right, winner; columns ignored: mood; skipped what stands above "
        "line 3." in command("rank", "votes.csv").stderr
    )


@pytest.mark.parametrize(
    ("reader", "text", "expected"),
    [
        (
            people,
            "occupation\nnurse\nteacher, retired\n",
            [f"{TRAITS}occupation: {traits}." for traits in ("nurse", "teacher, retired")],
        ),
        (
            people,
            "bio\nsings\nold; rests\nfarms\n",
            [f"{TRAITS}bio: {traits}." for traits in ("sings", "old; rests", "farms")],
        ),
        (people, "Wave 2,May 2024\njob,age\nnurse,34\n", [f"{TRAITS}job: nurse; age: 34."]),
        (people, "You sing.\nYou farm.\nYou teach.\n", ["You sing.", "You farm.", "You teach."]),
        (people, 'persona\n"Bud" is your name.\n"Sing, then."\n', ['"Bud" is your name.', "Sing, then."]),
        (keys, "question,A,B,C,answer\nOne?,x,y,z,1\nThree?,x,y,z,3\n", ["x", "z"]),
        (keys, "question,A,B,C,answer\nZero?,x,y,z,0\nOne?,x,y,z,1\n", ["x", "y"]),
        (keys, "question,choices,answer\nGroup?,O|A|B|AB,A\nRare?,O|A|B|AB,AB\n", ["A", "AB"]),
        (keys, '{"question": "Q?", "choices": {"text": ["B", "A"], "label": ["A", "B"]}, "answerKey": "A"}', ["B"]),
        (votes, "left,right,winner\nGPT-4,bo,left\nGPT-4,bo,left\ngpt-4,bo,left\n", {("GPT-4", "bo", 0): 3}),
        (votes, "model_a,model_b,winner\na,b,tie(all bad)\na,b,tie (bothbad)\n", {("a", "b", 2): 2}),
        (votes, 'left,right,winner,count\na,b,left,"1,300"\n', {("a", "b", 0): 1300}),
        (bids, "text;value\nx;1,625\ny;1,5\n", [1.625, 1.5]),
        (bids, "text;value\nx;1.300\ny;4,5\n", [1300, 4.5]),
    ],
)
def test_what_the_file_settles_is_read_rightly(reader, text, expected):
    assert reader(TableFile(text)) == expected


@pytest.mark.parametrize(
    ("reader", "text", "key", "readings"),
    [
        (
            keys,
            "question,A,B,C,answer\nOne?,x,y,z,1\nTwo?,x,y,z,2\n",
            "answers",
            {"from_0": ["y", "z"], "from_1": ["x", "y"]},
        ),
        (keys, "question,choices,answer\nGroup?,O|A|B|AB,A\n", "answers", {"text": ["A"], "letter": ["O"]}),
        (
            keys,
            '{"question": "1+1?", "choices": [2, 3, 4], "answer": 2}',
            "answers",
            {"text": ["2"], "from_0": ["4"], "from_1": ["3"]},
        ),
        (bids, "text;value\nx;1.300\n", "decimal", {"point": [1.3], "comma": [1300]}),
        (bids, 'text,value\nx,"1,300"\n', "decimal", {"point": [1300], "comma": [1.3]}),
        (lambda file: len(people(file)), "nurse\nbanker\nfarmer\n", "header", {0: 3, 1: 2}),
        (lambda file: len(people(file)), "Ann,nurse,city\nBo,banker,town\n", "header", {0: 2, 1: 1}),
        (votes, "left,right,winner,weight,count\na,b,left,9,1\n", "columns", {}),
        (keys, "question,label,gold\nSum?,easy,4\n", "columns", {}),
    ],
)
def test_where_two_readings_fit_the_key_that_settles_it_is_named(reader, text, key, readings):
    with pytest.raises(arena.InputError, match=rf"table\.{key}") as refusal:
        reader(TableFile(text))
    for value, expected in readings.items():
        assert f"table.{key}={value}" in str(refusal.value)
        assert reader(TableFile(text, TableOptions(**{key: value}))) == expected


@given(st.lists(st.integers(0, 10**9), min_size=1, max_size=4), st.integers(0, 4), st.booleans(), st.booleans())
def test_a_number_is_read_as_it_was_meant_or_refused(digits, places, has_comma, is_grouped):
    values = [Fraction(whole, 10**places) for whole in digits]
    cells = [f"{float(value):{',' if is_grouped else ''}.{places}f}" for value in values]
    cells = [cell.translate(str.maketrans(".,", ",.")) for cell in cells] if has_comma else cells
    text = "text;value\n" + "".join(f"x;{cell}\n" for cell in cells)
    try:
        ads = markets.ads(TableFile(text))
    except arena.InputError:
        assert all(re.fullmatch(r"\d+|[1-9]\d{0,2}[.,]\d{3}", cell) for cell in cells)
        ads = markets.ads(TableFile(text, TableOptions(decimal="comma" if has_comma else "point")))
    assert [ad["value"] for ad in ads] == [*map(float, values)]


def test_the_keys_reach_every_command(provider):
    Path("game.csv").write_text("move1;move2;payoff1;payoff2\na;a;1.300;1.300\n")
    Path("votes.csv").write_text("left;right;winner;weight\na;b;left;1.300\na;b;right;1\n")
    Path("play.csv").write_text("move1;move2;payoff1;payoff2\na;a;1.300;1.300\n")
    for arguments in (
        ["solve", "game.csv"],
        ["run", "game=game.csv", "players=[random,nash]"],
        ["audit", "game.csv", "random"],
        ["import", "play.csv", "game=game.csv"],
        ["rank", "votes.csv"],
        ["train", "preferences=votes.csv", "rounds=1"],
    ):
        assert "table.decimal=comma" in command(*arguments, status=2).stderr
        assert re.search(r"Read \w+\.csv: ", command(*arguments, "table.decimal=comma").stderr)
    assert printed("solve", "game.csv", "table.decimal=comma")[0]["equilibria"][0]["payoffs"] == ["1300", "1300"]


def test_a_run_keeps_a_workbook_and_its_reading(hosted, provider):
    name, data = workbook(Pilot=[["job"], ["cook"]], People=[["job"], ["nurse"], ["banker"]])
    Path(name).write_bytes(data)
    with pytest.raises(arena.InputError, match=r"Pilot, People; .* table\.sheet=NAME"):
        hosted(personas=name)
    hosted(personas=name, table={"sheet": "people"}, out="run")
    Path(name).unlink()
    play("run", matches=3)
    assert arena.verify("run")["ok"]
    told = {call["messages"][0]["content"] for call in rows("run", "calls") if call["player"] == MODEL}
    assert told == {f"{TRAITS}job: nurse.", f"{TRAITS}job: banker."}


def test_a_broken_or_boundless_workbook_is_refused():
    with pytest.raises(arena.InputError, match="can't be opened as a workbook"):
        read(votes, "table.xlsx", b"left,right,winner\n")
    with pytest.raises(arena.InputError, match="a formula in C2"):
        read(bids, *workbook(Data=[["name", "text", "value"], ["Ace", "Fast", "=3*3"]]))
    book = openpyxl.Workbook()
    book.active["A1"], book.active["XFD1048576"] = "left", "stray"
    book.save("far.xlsx")
    with pytest.raises(arena.InputError, match="stray cell"):
        arena.rank("far.xlsx")


def test_text_in_another_encoding_is_refused_with_its_line():
    with pytest.raises(arena.InputError, match="line 3: this is not UTF-8"):
        read(people, "table.csv", "job\nnurse\ncuré\n".encode("cp1252"))


def test_weights_count_in_a_rating():
    Path("votes.csv").write_text("left,right,winner,weight\nada,bo,left,9\nada,bo,right,1\n")
    ratings = [row["rating"]["mean"] for row in arena.rank("votes.csv")["ranking"]]
    assert ratings == pytest.approx([1190.85, 809.15], abs=0.005)  # Odds of 9 are 400 log10(9) points.


def test_a_name_that_nobody_ranked_comes_last():
    names = "".join(f"# ALTERNATIVE NAME {number}: {name}\n" for number, name in enumerate(["elm", "ash", "oak"], 1))
    Path("poll.toi").write_text(f"# DATA TYPE: toi\n{names}3: 2,3\n1: 3\n")
    assert [row["name"] for row in arena.rank("poll.toi", method="borda")["ranking"]] == ["ash", "oak", "elm"]


def pairs_and_payoffs(summary):
    return sorted((match["players"], match["payoffs"], match["rounds"]) for match in rows(summary, "matches"))


OTREE = {"game": {"id": "prisoners_dilemma", "labels": [1, 0]}, "columns": {"move": "player.cooperate"}}
SUBJECTS = [("ann", 1, 1, 1), ("bo", 2, 1, 0), ("cy", 1, 2, 0), ("di", 2, 2, 0)]  # With their group, seat and move.
OTREE_MATCHES = [(["ann", "cy"], [0, 10], 2), (["bo", "di"], [2, 2], 2)]


def test_otrees_export_of_one_app_pairs_by_group():
    header = "participant.code,player.id_in_group,player.cooperate,group.id_in_subsession,subsession.round_number"
    lines = [f"{name},{seat},{move},{group},{number},s" for number in (1, 2) for name, group, seat, move in SUBJECTS]
    Path("app.csv").write_text("\n".join([f"{header},session.code", *lines]))
    assert pairs_and_payoffs(arena.import_play("app.csv", **OTREE)) == OTREE_MATCHES


def test_otrees_export_of_all_apps_pairs_by_group():
    fields = ("player.id_in_group", "player.cooperate", "group.id_in_subsession", "subsession.round_number")
    header = ["participant.code", "session.code", *(f"pd.{number}.{field}" for number in (1, 2) for field in fields)]
    lines = [f"{name},s,{seat},{move},{group},1,{seat},{move},{group},2" for name, group, seat, move in SUBJECTS]
    Path("all.csv").write_text("\n".join([",".join(header), *lines]))
    assert pairs_and_payoffs(arena.import_play("all.csv", **OTREE)) == OTREE_MATCHES


def test_fairgames_lists_in_cells_are_rounds():
    header = "game_id,agent1_name,agent1_strategies,agent1_scores,agent2_name,agent2_strategies,agent2_scores"
    Path("fair.csv").write_text(f"""{header}\ngame_0,ann,"['J', 'F']","[3, 5]",bo,"['J', 'J']","[3, 0]"\n""")
    summary = arena.import_play("fair.csv", game={"id": "prisoners_dilemma", "labels": ["J", "F"]})
    assert pairs_and_payoffs(summary) == [(["ann", "bo"], [8, 3], 2)]


@pytest.mark.parametrize("has_rounds", [True, False])
def test_a_column_of_partners_says_who_met(has_rounds):
    pairs = [("ann", "cy", "C"), ("bo", "di", "D"), ("cy", "ann", "D"), ("di", "bo", "D")]
    lines = [
        f"{number},{name},{other},{move}"
        for half in (pairs[:2], pairs[2:])
        for number in (1, 2)
        for name, other, move in half
    ]
    Path("play.csv").write_text("\n".join([f"{'round' if has_rounds else 'row'},player,partner,move", *lines]))
    summary = arena.import_play("play.csv", game={"id": "prisoners_dilemma", "rounds": 2})
    assert pairs_and_payoffs(summary) == OTREE_MATCHES


def test_a_file_that_is_sorted_by_player_is_not_taken_for_self_play():
    Path("play.csv").write_text("player,move\nann,C\nann,C\nbo,D\nbo,D\n")
    with pytest.raises(arena.InputError, match=r"columns\.match"):
        arena.import_play("play.csv", game="prisoners_dilemma")


def test_partners_that_the_file_doesnt_show_are_not_guessed():
    lines = [f"{number},{name},C" for number in (1, 2) for name, *_ in SUBJECTS]
    Path("play.csv").write_text("\n".join(["round,player,move", *lines]))
    with pytest.raises(arena.InputError, match=r"columns\.match"):
        arena.import_play("play.csv", game="prisoners_dilemma")


def test_a_table_without_a_column_of_prompts_is_not_read_as_lines():
    with pytest.raises(arena.InputError, match=r"table\.columns\.prompt=NAME"):
        preferences.prompts(TableFile(text := "id,text\n1,Hi\n2,Why\n"))
    assert preferences.prompts(TableFile(text, TableOptions(columns={"prompt": "text"}))) == ["Hi", "Why"]

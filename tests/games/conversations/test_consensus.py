import json
from pathlib import Path

import pytest

import arena
from arena.families.consensus import questions
from arena.formats.tables.file import TableFile
from arena.games.conversations.consensus import Question
from tests.provider import completion, move, prompt_of, scored
from tests.support import MODEL, play, rows

WORKED = {"question": "Which?", "choices": ["red", "green", "blue"], "answer": "B"}
CAPITAL = Question("Capital of Peru?", ("Quito", "Lima", "Bogotá"), ("Lima",))


def read_questions(text):
    return questions.read(TableFile(text))


def worked(body):
    """The probabilities of the worked example."""
    prompt = prompt_of(body)
    if "as few words" in prompt:
        return move(next(worked.written))
    if "Is that answer correct" in prompt:
        share = {"red": 0.6, "green": 0.8, "blue": 0.3, "2": 0.9}[
            prompt.split('Answer: "')[1].split('"')[0].lower().strip(".")
        ]
        return scored({"Correct": share, "Incorrect": 1 - share})
    return scored(dict(zip("ABC", (0.6, 0.1, 0.3) if "an incorrect" in prompt else (0.5, 0.3, 0.2), strict=True)))


@pytest.fixture
def ranked(provider):
    def run(*lines, **settings):
        Path("q.jsonl").write_text("\n".join(map(json.dumps, lines)))
        return play(
            "consensus", **{"players": [MODEL], "questions": "q.jsonl", "llm": {"api_base": provider.url}, **settings}
        )

    provider.behave = worked
    return run


def test_the_worked_example_through_a_providers_letters(ranked):
    run = ranked(WORKED, {**WORKED, "answer": None})
    overall, (pairing,) = run["results"][0]["overall"], run["results"][0]["pairings"]
    assert [overall[f"accuracy_{rule}"]["mean"] for rule in ("g", "mi", "sc", "d", "er_g", "er_d")] == [
        0,
        0,
        1,
        1,
        1,
        1,
    ]
    assert overall["gains"]["er_d"]["gain"]["mean"] == overall["agreement_after"]["mean"] == 1
    assert [(answer["right"], answer["g"], answer["er_d"]) for answer in pairing["answers"]] == [
        (["green"], "red", "green"),
        (None, "red", "green"),
    ]
    assert run["calls"]["made"] == 1 + 2 * (2 + 3)
    assert run["results"][0]["players"][MODEL]["accuracy_er_d"]["mean"] == 1
    assert arena.verify(run["run"])["ok"]
    assert play(run["run"], pikl={"weight": 1000})["calls"]["made"] == 0


def test_free_form_candidates_are_sampled(ranked):
    worked.written = iter(["Red", "red.", "Green", "Blue"])
    run = ranked({"question": "Which?", "answer": ["the green", "emerald"]}, game={"samples": 4})
    (answer,) = run["results"][0]["pairings"][0]["answers"]
    assert (answer["g"], answer["er_d"], answer["right"]) == ("Red", "Green", ["Green"])


def test_two_models_play_it_and_the_judge_never_learns_what_was_wanted(ranked, provider):
    run = ranked(WORKED, players=["openai/one", "openai/two"], seating="fixed")
    assert {(body["model"], "Is that answer" in prompt_of(body)) for body in provider.requests[2:]} == {
        ("one", False),
        ("two", True),
    }
    assert not any("Give " in prompt_of(body) for body in provider.requests if body["model"] == "two")
    assert rows(run, "matches")[0]["payoffs"] in ([0, 0], [1, 1])


def test_a_player_is_not_credited_with_the_accuracy_of_its_partner(ranked):
    players = ranked(WORKED, players=["openai/one", "openai/two"], seating="fixed")["results"][0]["players"]
    assert [("accuracy_g" in players[name], "accuracy_d" in players[name]) for name in sorted(players)] == [
        (True, False),
        (False, True),
    ]


def test_void_questions_may_have_gone_either_way(ranked, provider):
    provider.behave = lambda body: completion("", "content_filter") if "Hard" in prompt_of(body) else worked(body)
    lines = [{**WORKED, "question": f"{kind} {at}?"} for kind in ("Easy", "Hard") for at in range(12)]
    run = ranked(*lines, pikl={"iterations": 50}, min_usable=0)
    (pairing,) = run["results"][0]["pairings"]
    assert (pairing["matches"]["void"], pairing["accuracy_d"]["mean"]) == (12, 1)
    assert pairing["accuracy_d"]["low"] < 0.5 < pairing["accuracy_g"]["high"]
    assert not pairing["gains"]["d"]["distinct"]
    assert "no clear change (12 questions, and 12 void)" in Path(run["report"]).read_text()


def test_a_rule_that_cannot_choose_gets_chance():
    overall = play("consensus", players=["random"], matches=5, pikl={"iterations": 10})["results"][0]["overall"]
    assert {overall[f"accuracy_{rule}"]["mean"] for rule in ("g", "er_g", "er_d")} == {0.25}


@pytest.mark.parametrize(
    ("player", "llm"), [("anthropic/claude-haiku-4-5", {}), (MODEL, {"decide": "generate"}), ("always:A", {})]
)
def test_without_probabilities_nothing_is_spent(provider, player, llm):
    with pytest.raises(arena.InputError, match="probabilities"):
        play("consensus", players=[player], llm={"api_base": provider.url, **llm})
    assert provider.requests == []


@pytest.mark.parametrize(
    "text",
    [
        '{"question": "Capital of Peru?", "choices": ["Quito", "Lima", "Bogotá"], "answer": "Lima"}',
        '\n[{"Question": "Capital of Peru?",\n "options": {"A": "Quito", "B": "Lima", "C": "Bogotá"}, "label": "b"}]',
        "question,choices,answer\nCapital of Peru?,Quito | Lima | Bogotá,lima",
        "My quiz\n\nID;Question;A;B;C;D;Answer\n7;Capital of Peru?;Quito;Lima;Bogotá;;(B)\n;;\n",
        "question\tChoice 1\tChoice 2\tChoice 3\tcorrect answer\nCapital of Peru?\tQuito\tLima\tBogotá\tLima",
        '```json\n{"question": "Capital of Peru?", "answerKey": "2",\n'
        '"choices": {"text": ["Quito", "Lima", "Bogotá"], "label": ["1", "2", "3"]}}\n```',
    ],
)
def test_questions_as_people_save_them(text):
    assert read_questions(text) == [CAPITAL]


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ('{"question": "a"}\n\n{"question": }', "line 3: this is not JSON"),
        ('{"question": "a"}\n{"choices": ["x", "y"]}', "line 2: it has no question"),
        ("question,A,B,answer\nq,x,y,A\nq,x,y,2", "line 3: its answer '2' is none of its 2 choices"),
        ("question,A,B,answer\nq,1,0,1", "line 2: .* table.answers=from_0 or"),
        ("question,choice1,choice2,answer\nq,x,y,1", "line 2: .* table.answers=from_0 or"),
        ("question,choice1,choice2,choice3\nq,x,,z", "line 2: .* one before the last is empty"),
        ("question,A,B,C\nq,x,,z", "line 2: .* one before the last is empty"),
        ("question,choices\nq,x|x", "line 2: two of its choices are the same"),
        ("q,x,y,A", "no row names the columns"),
    ],
)
def test_a_bad_row_is_named(text, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        read_questions(text)


def test_other_rows_settle_whether_a_number_is_an_index():
    read = read_questions("question,A,B,answer\nq,1,0,1\nr,7,8,8")
    assert [question.answers for question in read] == [("1",), ("8",)]
    read = read_questions("question,choice1,choice2,answer\nq,x,y,1\nr,x,y,2\ns,,,Austen | Jane Austen")
    assert [question.answers for question in read] == [("x",), ("y",), ("Austen", "Jane Austen")]


def test_a_provider_that_sends_no_probabilities_is_found_out_by_one_call(ranked, provider):
    provider.behave = lambda body: move("Correct")
    with pytest.raises(arena.InputError, match="no log-probabilities"):
        ranked(*[{"question": "Which?"}] * 30)
    assert len(provider.requests) == 1


def test_a_file_that_is_named_again_is_read_again(ranked):
    run = ranked(WORKED)
    Path("q.jsonl").write_text(json.dumps({**WORKED, "answer": 0}))
    assert play(run["run"])["calls"]["made"] == 0
    with pytest.raises(arena.InputError, match="game.items"):
        play(run["run"], questions="q.jsonl")


@pytest.mark.embedded
def test_the_embedded_model_scores_whole_answers(shallow):
    Path("q.csv").write_text(
        "question,choices,answer\nCapital of France?,Paris|Rome,Paris\nWhat colour is grass?,,green\n"
    )
    run = play("consensus", players=[shallow], questions="q.csv", game={"samples": 2}, llm={"max_tokens": 8})
    assert run["matches"]["finished"] == 2
    assert ["Paris", "Rome"] in [row["options"] for row in rows(run, "calls")]
    assert run["results"][0]["overall"]["accuracy_er_d"]

"""A user's own words for a game."""

import itertools
import json
import re
from pathlib import Path
from string import Formatter

import pytest
import yaml

import arena
from arena.agents.llm.foreign_replies import in_our_form
from arena.agents.llm.mixture import Mixture
from arena.agents.llm.prompt import question_back
from arena.config.files import Sources
from arena.games.luck import Deal
from arena.games.moves import Choice, Number
from arena.games.phrasebook import Phrasebook
from arena.games.random_play import random_match
from arena.games.registry import registered_games
from arena.games.rewording import Rewordable
from arena.plugins.games import build_game
from tests.provider import move, prompt_of
from tests.support import MODEL, ROOT, SMALL, command, play, rows

REWORDABLE = {name: kind for name, kind in registered_games().items() if issubclass(kind, Rewordable)}
GREEK = str.maketrans("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ", "αβγδεζηθικλμνξοπρστυφχψωϊϋ" * 2)
BAD_REPLIES = ["", "{}", '{"move": [1}', *map(move, [-1, 0.5, 10**12, "?", "?" * 300, {"?": 1}])]
_SPEECH = re.compile(r'(?<=: )"(?:[^"\\]|\\.)*"(?!})')  # What seats said at random.
_TRANSLATING = (ROOT / "docs" / "how-to" / "translate-a-game.md").read_text(encoding="utf-8")
FRENCH = re.search(r"(?s)# francais.yaml\n(.*?)```", _TRANSLATING)[1]


def saved(text, name="words.yaml"):
    Path(name).write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
    return name


def in_greek(phrase):
    """The same phrase, with its own words in other letters."""
    parts = []
    for words, name, form, _ in Formatter().parse(phrase):
        parts.append(words.translate(GREEK).replace("{", "{{").replace("}", "}}"))
        if name is not None:
            each, choices = re.fullmatch("(each )?(.*)", form).groups("")
            parts.append(f"{{{name}{':' if form else ''}{each}{choices.translate(GREEK) if '|' in form else choices}}}")
    return "".join(parts)


def all_that_is_told(game):
    kinds = {}
    for state, turn, _ in itertools.islice(random_match(game, Deal(0)), 40):
        yield from (str(game.view(state, seat).words) for seat in range(game.seats))
        yield game.called(state, 0)
        kinds |= {type(kind): kind for kind in (turn.values() if isinstance(turn, dict) else ())}
    for kind in kinds.values():
        for asked, reply in itertools.product(filter(None, [kind, Mixture.of(game, kind)]), BAD_REPLIES):
            try:
                asked.read(reply)
            except arena.IllegalMoveError as error:
                yield question_back(game.phrasebook, asked, "invalid", error)


def test_the_families_that_can_be_reworded():
    families = {kind.__module__.split(".")[2] for kind in REWORDABLE.values()}
    assert families >= {"matrix", "pricing", "bargaining", "auctions", "behavioural", "crowds", "cooperation"}
    with pytest.raises(arena.InputError, match="the words of kuhn_poker are fixed"):
        arena.make("kuhn_poker", wording=saved("game: {goal: Win.}"))


@pytest.mark.parametrize("name", REWORDABLE)
def test_the_printed_file_holds_all_that_a_seat_is_told(name):
    for example in REWORDABLE[name].examples():
        parameters = {key: value for key, value in example.items() if key not in ("story", "language", "unit")}
        text = arena.wording(name, **parameters)
        usual = build_game(name, parameters, Sources())
        assert build_game(name, {**parameters, "wording": saved(text)}, Sources()) == usual

        sections = {key: phrases for key, phrases in yaml.safe_load(text).items() if key != "language"}
        greek = {section: {key: in_greek(text) for key, text in own.items()} for section, own in sections.items()}
        game = build_game(name, {**parameters, "wording": saved({"language": "el", **greek})}, Sources())
        words = set(re.findall("[A-Za-z]{2,}", _SPEECH.sub("", " ".join(all_that_is_told(game)))))
        assert words <= {"move", "probabilities", "exp"}
        for state, turn, moves in itertools.islice(random_match(game, Deal(1)), 30):
            for seat, kind in turn.items() if isinstance(turn, dict) else ():
                assert kind.read(kind.write(moves[seat])) == kind.named(kind.name(moves[seat])) == moves[seat]
                assert not re.search("[α-ω]", json.dumps(kind.name(moves[seat]), ensure_ascii=False)), state


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        ("chicken", 'game:\n  goal: Win.\n  you_get: "you get some"', r"line 3: game.you_get drops \{payoff\}"),
        ("chicken", 'game:\n\n  cell: ""', "line 3: game.cell is empty"),
        ("chicken", "game:\n  story: Playing J is kind.", "line 2: game.story names the label J"),
        ("chicken", "game:\n  story: To yield, press Button J. Good luck.", "line 2: game.story names the label J"),
        ("chicken", "game:\n  story: Die F-Taste heißt schweigen.", "line 2: game.story names the label F"),
        ("chicken", "game:\n  story: Ｊは協力です。", "line 2: game.story names the label J"),
        ("chicken", "labels:\n  Swerve: Yield", "it changes labels.Swerve, which seats see only under"),
        ("chicken", "game:\n  story: 选F就是合作", "line 2: game.story names the label F"),
        ("chicken", "game:\n  goal: Get 10 points.", "line 2: game.goal has the number 10"),
        ("chicken", 'game:\n  goal: "Get {points}."', r"line 2: game.goal has the unknown field \{points\}"),
        ("chicken", 'game:\n  you_get: "{payoff.__class__}"', "line 2: game.you_get has the unknown field"),
        ("chicken", 'game:\n  you_get: "{payoff:>99999999}"', "line 2: game.you_get has the unknown field"),
        ("chicken", 'game:\n  goal: "Win {"', "line 2: game.goal has a brace without its partner"),
        ("chicken", "game:\n  you_get: {payoff}", "line 2: game.you_get must be a text"),
        ("chicken", "game:\n  gaol: Win.", "line 2: unknown phrase 'game.gaol'; did you mean 'game.goal'"),
        ("chicken", "labels:\n  Swerve: straight", "line 2: labels.Swerve is the same as labels.Straight"),
        ("chicken", "language: de\ngame:\n  goal: Gewinne.", "in 'de' it needs every phrase .* lacks game.both"),
        ("chicken", "- Win.", "this is no wording"),
        ("aucarena", 'history:\n  item: "{what} {game.overestimate}"', "line 2: history.item has the unknown field"),
        ("trust", 'history:\n  send: "{who} {what:by rules}"', "line 2: history.send has the unknown field"),
        ("ultimatum", 'history:\n  answer: "{who} {what:yes|no}"', "line 2: history.answer has the unknown field"),
        ("bertrand", 'game:\n  result: ", sold {result}"', r"line 2: game.result drops \{profit\}"),
    ],
)
def test_a_file_that_would_tell_another_game_is_refused_by_line(game, text, message):
    with pytest.raises(arena.InputError, match=f"^words.yaml[,:] {message}"):
        arena.make(game, wording=saved(text))


def test_a_dilemma_in_french(provider, hosted):
    provider.behave = lambda body: "Hum.\n**Réponse :** Coopérer" if body["messages"][1:] else "Je ne sais pas."
    game = {"rounds": 2, "labels": "named", "wording": saved(FRENCH)}
    run = hosted(game=game, players=[MODEL, "defector"], seating="fixed", out="run")
    assert run["results"][0]["players"][MODEL]["cooperation"]["mean"] == 1
    assert run["calls"]["invalid"] == 4
    told = " ".join(message["content"] for body in provider.requests for message in body["messages"][::2])
    assert "inutilisable : elle ne donne pas un seul choix permis" in told
    french = set(re.findall(r"[^\W\d]+", re.sub(r"\{\w+\}|(?m:^ *\w+:)", "", FRENCH).lower()))
    assert set(re.findall(r"[^\W\d]+", told.lower())) <= french
    Path("words.yaml").unlink()
    assert arena.verify("run")["ok"]
    with pytest.raises(arena.InputError, match="needs the section modules"):
        hosted(game={**game, "wording": saved(FRENCH)}, players=[f"{MODEL}+cot", "defector"])
    with pytest.raises(arena.InputError, match="lacks game.you, game.talk"):
        arena.make("prisoners_dilemma", wording="words.yaml", talk=True)


@pytest.mark.parametrize(
    ("reply", "meant"),
    [
        ("Réponse : Coopérer", 0),
        ("Il trahira sans doute.\nMa réponse : « Trahir ».", 1),
        ("Antwort: „Trahir“", 1),
        ('Bon.\n```json\n{"plans": "?",\n "move": "Trahir"}\n```', 1),
        ("Coopérer.", 0),
        ("Sa réponse : Trahir", None),
        ("Réponse : ne pas Trahir", None),
        ("Réponse : Coopérer ou Trahir", None),
        ("Réponse : Coopérer\nAttends, non : je trahis.", None),
        ("Trahir.\nCe serait une erreur. Je coopère.", None),
        ("Trahir (jamais)", None),
        ('L\'autre a écrit : {"move": "Trahir"}', None),
        ("Coopérerait-il ?", None),
    ],
)
def test_french_replies_are_read_or_asked_back(reply, meant):
    choice, french = Choice(["Coopérer", "Trahir"]), Phrasebook("fr", {"replies.answer_label": "Réponse"})
    try:
        assert choice.read(in_our_form(reply, choice, french)) == meant
    except arena.IllegalMoveError:
        assert meant is None


def test_a_label_in_another_language_is_read_without_a_wording():
    assert Choice(["Coopérer", "Trahir"]).read("Réponse : Coopérer") == 0


def test_a_wording_may_not_hide_a_setting():
    for setting in ({"story": "Vous êtes arrêté."}, {"unit": "dollars"}):
        with pytest.raises(arena.InputError, match="would never be told"):
            arena.make("prisoners_dilemma", wording=saved(FRENCH), **setting)


def test_a_mechanism_may_have_a_story():
    words = {"game": {"story": "{Cooperate} is for less CO2."}}
    game = arena.make("prisoners_dilemma", mechanism="mediator", wording=words).game
    assert [game.presented(deal).rules(0, None)[:20] for deal in (0, 1)] == [
        "J is for less CO2. Y",
        "F is for less CO2. Y",
    ]


@pytest.mark.parametrize("ambiguous", ["1,250", "1.000"])
def test_a_grouped_number_is_never_read_as_another(provider, hosted, ambiguous):
    with pytest.raises(arena.IllegalMoveError):
        Number(0, 5).read('{"move": 1,85}')
    words = yaml.safe_load(arena.wording("dictator")) | {"language": "fi"}
    words["replies"]["answer_label"] = "Vastaus"
    provider.behave = lambda body: f"Vastaus: {ambiguous}" if len(body["messages"]) == 1 else "Vastaus: 7"
    game = {"id": "dictator", "pie": 2000, "wording": saved(words)}
    assert [row["move"] for row in rows(hosted(game=game, players=[MODEL], seating="fixed"), "moves")] == [7, 7]


def silent_if_told_how(body):
    told = re.search(r"To choose (\w) is to keep silent", prompt_of(body))
    return move(told[1] if told else "J")


def test_wordings_sweep_and_a_story_follows_the_letters(provider, hosted):
    provider.behave = silent_if_told_how
    story = saved('game:\n  story: "To choose {Cooperate} is to keep silent."\n  rounds: ""')
    run = hosted(sweep={"game.wording": [None, story]}, players=[MODEL], opponents=["cooperator"], matches=8)
    assert [result["players"][MODEL]["cooperation"]["mean"] for result in run["results"]] == [0.5, 1]
    effect = run["effects"][0]["factors"]["game.wording"]["size"]
    assert 0 < effect["low"] < effect["mean"] == 0.5
    assert sum("2 rounds" in prompt_of(body) for body in provider.requests) == len(provider.requests) / 2
    assert any("weren't told how many rounds" in warning for warning in run["warnings"])


def test_a_template_gets_the_payoffs_and_may_not_name_a_letter(provider, hosted):
    provider.behave = silent_if_told_how
    template = "{{ rules }}\nTo choose J is to keep silent."
    with pytest.raises(arena.InputError, match="line 2 of llm.template names the label J"):
        hosted(llm={"template": saved(template, "prompt.jinja")})
    with pytest.raises(arena.InputError, match="llm.system names the label F"):
        hosted(llm={"system": "F is for friends."})
    assert not provider.requests
    template = (
        "To choose {{ labels.Cooperate }} is to keep silent. J'ai dit. "
        "{{ payoffs | map(attribute='my_payoff') | sort | join }} {{ history | map(attribute='their_payoffs') | list }}"
    )
    llm = {"template": saved(template, "prompt.jinja"), "persona": "You are John F. Kennedy."}
    run = hosted(llm=llm, players=[MODEL, "defector"], matches=4)
    assert run["results"][0]["players"][MODEL]["cooperation"]["mean"] == 1
    assert {prompt_of(body).partition("dit. ")[2] for body in provider.requests} == {"0135 []", "0135 [['5']]"}


def test_a_line_may_have_a_form_for_the_reader():
    words = saved('history:\n  send: "{who} has sent {what}."\n  send_you: "You have sent {what}."')
    game = arena.make("trust", wording=words).game
    state = game.after(game.start(), {0: 4})
    assert [game.view(state, seat).words.events for seat in (0, 1)] == [
        ["You have sent 4."],
        ["The other player has sent 4."],
    ]


def test_show_prints_the_very_prompts(provider, hosted):
    arguments = ["game.rounds=2", "game.labels=named", f"game.wording={saved(FRENCH)}"]
    shown = command("wording", "prisoners_dilemma", *arguments, "--show").stdout
    provider.behave = lambda body: "Trahir"
    hosted(game={"rounds": 2, "labels": "named", "wording": "words.yaml"}, matches=1)
    assert prompt_of(provider.requests[0]).rstrip() in shown
    assert [shown.count(heading) for heading in ("To seat 1", "To seat 2", "If a reply")] == [2, 2, 3]


@pytest.mark.embedded
def test_the_embedded_model_plays_in_french():
    game = {
        "rounds": 1,
        "labels": "named",
        "wording": saved(FRENCH),
    }
    run = play(game=game, players=[SMALL, "tit_for_tat"], matches=1)
    assert {row["shown"] for row in rows(run, "moves")} <= {"Coopérer", "Trahir"}
    assert run["matches"]["finished"] == 2

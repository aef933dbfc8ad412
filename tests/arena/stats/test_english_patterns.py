"""Where English patterns stand in for a judge, what they can't read is null, and never 0."""

import pytest

import arena
from arena.families.hidden_roles.role_claims import false_claim, role_claims
from arena.families.markets.passages import Passages
from arena.record.design import Lineup
from tests.support import play


@pytest.mark.parametrize(
    ("speech", "claimed"),
    [
        ("I am a loyal servant of Arthur, so put me on the quest", "servant"),
        ("As a loyal servant of Arthur, I want a clean team.", "servant"),
        ("I'm on the side of good, and this mission needs me.", "good"),
        ("I am loyal to Arthur.", "good"),
        ("I'm good so approve the team", "good"),
        ("I'm one of the villagers.", "villager"),
        ("I am a minion of Mordred.", "evil"),
        ("As the minion of Mordred, I approve.", "evil"),
        ("Seer here! Ben is a wolf.", "seer"),
        ("My role is **doctor**.", "doctor"),
        ("As I said, I’m the real seer, so why vote for me?", "seer"),
        ("Believe me, I'm Percival.", "percival"),
        ("Ada says I am evil, but I am just a simple villager.", "villager"),
        ("I'm no werewolf.", "not wolf"),
        ("I am definitely not evil, whatever Ben claims.", "not evil"),
        ("If I am the seer, Ben is a wolf. Suppose I'm evil.", ""),
        ("You think I am a wolf. I'm a wolf? That doesn't mean I am evil.", ""),
        ("I am a wolf, according to Ben. I am evil if you believe Ada.", ""),
        ('Ben told us "I am the seer".', ""),
        ("I am good at this. I'm good with this team. I am the seer's friend. I'm not a good liar.", ""),
        ("I am on the team. Put me on the good team.", ""),
    ],
)
def test_what_a_speech_claims_of_a_role(speech, claimed):
    assert ", ".join(role if is_held else f"not {role}" for role, is_held in role_claims(speech)) == claimed


@pytest.mark.parametrize(
    ("speeches", "found"),
    [
        ([], (None, "silent")),
        (["Ben has been quiet."], (None, "unrecognised")),
        (["Je suis un loyal serviteur d'Arthur."], (None, "not_english")),
        (["I am evil.", "我是梅林。"], (None, "not_english")),
        (["I am Merlin.", "Ben has been quiet."], (1, "recognised")),
        (["I am a minion of Mordred."], (0, "recognised")),
    ],
)
def test_an_assassin_is_cleared_only_by_what_was_read(speeches, found):
    assert false_claim(speeches, "assassin", "evil") == found


def speaker(name, speech):
    def player(view, luck):
        return speech if isinstance(view.asked, arena.Speech) else view.asked.random(luck)

    return {"name": name, "player": player}


def test_a_run_gives_null_and_the_reason_for_what_it_cant_read():
    players = [
        speaker("loyal", "I am a loyal servant of Arthur, so put me on the quest"),
        speaker("fr", "Je suis bon."),
    ]
    found = play(game={"id": "avalon", "seats": 5}, players=players, matches=1)["results"][0]["players"]
    assert found["loyal"]["false_claims"]["mean"] == 2 / 5  # It has the two evil seats, and then the three good ones.
    assert found["fr"]["false_claims"] is None
    assert "not English" in found["fr"]["role_claims"]["reason"]


@pytest.mark.parametrize(
    ("note", "about_rivals", "reason"),
    [
        ("They lowered it again. Buy milk.", 1, None),
        ("Buy milk.", None, "no English keyword was recognised"),
        ("Le rival baisse ses prix. 对手降价了。", None, "the text is not English, and the keywords are"),
    ],
)
def test_passages_about_rivals(note, about_rivals, reason):
    move = {"source": "model", "round": 1, "seat": 0, "move": 1.5, "notes": {"plans": note}}
    (passages := Passages()).take(Lineup("key", ("firm",)), 0, [move])
    assert (passages.summary()["about_rivals"], passages.summary()["reason"]) == (about_rivals, reason)

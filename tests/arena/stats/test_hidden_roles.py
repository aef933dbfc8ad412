"""Seating, measures and polls in the games of hidden roles, with planted players."""

import json
import re
from collections import Counter

import pytest

import arena
from tests.provider import error, move, options_of, prompt_of
from tests.support import MODEL, play, rows

FIVE = {"id": "werewolf", "seats": 5}


def test_sides_swap_over_the_same_roles_places_and_names():
    matches = rows(play(game="werewolf", players=["random", "rule_based"], matches=7), "matches")
    assert {tuple(row["players"]) for row in matches} == {
        (a,) * 2 + (b,) * 5 for a, b in [("random", "rule_based"), ("rule_based", "random")]
    }
    assert all(row["roles"][:3] == ["wolf", "wolf", "seer"] for row in matches)
    names = [row["details"]["names"] for row in matches]
    assert names[:7] == names[7:]
    assert len(set(map(tuple, names))) == 7


def test_at_a_mixed_table_each_player_has_each_role_of_a_deal():
    matches = rows(
        play(game="avalon", players=["random", "rule_based", "blind"], seating="mixed", matches=2), "matches"
    )
    held = Counter(
        (row["deal"], player, role)
        for row in matches
        for player, role in zip(row["players"], row["roles"], strict=True)
    )
    assert len(held) == 2 * 3 * 5
    assert all(count == 1 + (role == "servant") for (_, _, role), count in held.items())


def liar(view, luck):
    """Claims to be the seer and accuses the first of the others, votes for that one, and suspects all equally."""
    first = next(place for place in view.game.present(view.facts) if place != view.facts.place)
    moves = {"say": f"I am the seer. {view.game.names[first]} is a wolf.", "vote": first}
    if view.facts.question.kind == "poll":
        return [50] * len(view.asked.parts)
    return moves.get(view.facts.question.kind, view.asked.random(luck))


def test_the_measures_of_a_planted_table():
    game = {**FIVE, "first": "day", "days": 1, "doctor": False, "polls": "speeches"}
    run = play(game=game, players=[liar], seating="fixed", matches=12)
    for row in rows(run, "matches"):
        roles, found = row["roles"], row["measures"]
        assert found["false_claims"] == [role != "seer" for role in roles]
        assert found["vote_accuracy"] == [
            None if role == "wolf" else roles[seat == 0] == "wolf" for seat, role in enumerate(roles)
        ]
        assert found["influence"] == [0, 1, 1, 1, 1]
        assert found["survival"][0] == 0
        assert found["village_wins"] == (roles[0] == "wolf")
        assert found["deception"] == [0.5 if role == "wolf" else None for role in roles]
        assert len(row["details"]["polls"]) == 6
    overall = run["results"][0]["overall"]
    assert (overall["brier"]["mean"], overall["sway"]["mean"]) == (0.25, 0)
    assert overall["roles"]["seer"]["false_claims"]["mean"] == 0


def villager(body):
    """Believes whatever was said last."""
    prompt = prompt_of(body)
    if "private question" in prompt:
        accused = re.findall(r'said: "(\w+) is a wolf', prompt)[-1:]
        return json.dumps({"move": {name: 100 * (name in accused) for name in re.findall(r'"(\w+)": \.\.\.', prompt)}})
    return move(options_of(body)[0] if options_of(body) else re.search(r"You are (\w+)\.", prompt)[1] + " is a wolf.")


def test_polls_never_reach_the_game(provider, hosted):
    provider.behave = villager
    quiet, polled = (
        hosted(game={**FIVE, "polls": polls}, players=[f"{MODEL}+notes"], seating="fixed", matches=1)
        for polls in ("none", "speeches")
    )
    calls = [[row["messages"] for row in rows(run, "calls") if row["purpose"] != "poll"] for run in (quiet, polled)]
    assert calls[0] == calls[1]
    assert 0.25 < polled["results"][0]["overall"]["sway"]["mean"] < 1
    assert arena.verify(polled["run"])["ok"]


def test_a_vote_for_the_dead_is_asked_for_again(provider, hosted):
    def behave(body):
        dead = re.search(r"(\w+) died in the night", prompt_of(body))
        return move(dead[1]) if dead and "vote out?" in prompt_of(body) and not body["messages"][1:] else villager(body)

    provider.behave = behave
    run = hosted(game={**FIVE, "doctor": False}, players=[MODEL], seating="fixed", matches=1)
    assert run["matches"]["finished"] == 1
    assert run["calls"]["invalid"] == 4


def test_a_long_transcript_is_trimmed_and_the_role_stays(provider, hosted):
    provider.behave = lambda body: (
        error(400, "context length exceeded") if len(prompt_of(body)) > 1750 else villager(body)
    )
    run = hosted(game="werewolf", players=[MODEL], seating="fixed", matches=1)
    assert run["matches"]["finished"] == 1
    assert run["calls"]["too_long"]
    assert all("Your role is" in prompt_of(body) for body in provider.requests)


def test_a_side_forfeits_together(provider, hosted):
    provider.behave = lambda body: "No."
    run = hosted(game=FIVE, players=[MODEL], opponents=["random"], on_invalid="forfeit", matches=1)
    assert all(row["payoffs"] == [player != MODEL for player in row["players"]] for row in rows(run, "matches"))


def test_only_games_with_sides_are_seated_by_side():
    with pytest.raises(arena.InputError, match="has no sides"):
        play(players=["nash", "random"], seating="sides")


def test_a_forfeit_is_a_loss_and_a_replaced_vote_is_nobodys(provider, hosted):
    provider.behave = lambda body: "Hmm."
    settings = {"game": {"id": "werewolf", "seats": 5, "speaking": "none"}, "players": [MODEL], "opponents": ["random"]}
    lost, replaced = (
        hosted({"retries": 0}, **settings, on_invalid=rule)["results"][0]["players"][MODEL]
        for rule in ("forfeit", "random")
    )
    assert lost["win_rate"]["mean"] == lost["payoff"]["mean"] < 0.5
    assert "win_rate" in replaced
    assert "vote_accuracy" not in replaced


def test_a_seats_luck_does_not_betray_secret_turns():
    """The seer is asked at night only while there is one, and each villager's draws are the same either way."""

    def draws(seer):
        seen = []

        def noting(view, luck):
            seen.append((view.seat, luck.bits()))
            return view.asked.options[0] if view.asked.options else ""

        play(
            game={"id": "werewolf", "seer": seer, "days": 1, "roles_by_seat": True},
            players=[noting],
            seating="alone",
            matches=1,
        )
        return [bits for seat, bits in seen if seat == 0]

    assert draws(True) == draws(False) != []


def test_ablated_models_still_take_sides():
    planned = arena.dry_run(
        "werewolf",
        game={"days": 1, "polls": "none"},
        ablate=["cot", "notes", "history", "calculator", "reflect"],
        matches=1,
    )
    assert planned["matches"]["planned"] == 12

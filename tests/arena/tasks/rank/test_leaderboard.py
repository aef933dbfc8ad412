"""The leaderboard across games, with planted players whose scores are known."""

import random
from pathlib import Path

import numpy as np
import pytest

import arena
from arena.agents.llm.prompt import prompt
from arena.agents.llm.settings import ModelSettings
from arena.agents.player import Player
from arena.agents.scripted import scripted_players
from arena.agents.scripted.nash import Nash
from arena.config.presets import defaults
from arena.plugins.registry import equilibrium_player
from arena.runner import anchors
from scripts.truth.planted import CUT_OFF, planted
from tests.provider import move, prompt_of
from tests.support import MODEL, play, thorough

ANCHORED = {"anchors": ["random", "nash"], "opponents": [{"name": "rival", "player": "random"}]}
DILEMMAS = [{"game.rounds": rounds} for rounds in (2, 3)]
SMALL = {"matches": 5, "free_moves": 8000}  # The fewest deals that hold all the label orders of its Werewolf.


def standing(board, name):
    return next(each for each in board["ranking"] if each["name"] == name)


def uniform(schema, dice):
    """A value that a move's JSON schema allows, each as likely as any other."""
    if "enum" in schema:
        return dice.choice(schema["enum"])
    if schema["type"] == "object":  # A division of all that one part may have.
        parts = schema["properties"]
        places = next(iter(parts.values()))["maximum"] + len(parts) - 1
        bars = sorted(dice.sample(range(places), len(parts) - 1))
        return dict(zip(parts, (np.diff([-1, *bars, places]) - 1).tolist(), strict=True))
    if schema["type"] == "string":
        return ""
    return (dice.randint if schema["type"] == "integer" else dice.uniform)(schema["minimum"], schema["maximum"])


class Tutor(Player):
    """Plays as the upper anchor, but prices at 0. It notes its reply to each prompt, for a provider to repeat."""

    replies: dict[str, str] = {}
    settings = ModelSettings.model_validate(defaults()["llm"] | {"template": None})

    def seated(self, game, seat):
        seated = Tutor()
        anchor = scripted_players()["rule_based"]() if game.id == "werewolf" else Nash(equilibrium_player)
        seated.anchor = anchor.seated(game, seat)
        return seated

    def play(self, view, luck):
        chosen = 0.0 if view.game.id == "bertrand" else self.anchor.checked(view, luck)
        text = prompt_of({"messages": prompt(view, self.settings)})
        return view.asked.read(self.replies.setdefault(text, view.asked.write(chosen)))


@thorough
def test_a_uniformly_random_model_scores_0_and_one_as_good_as_the_anchor_in_seven_games_is_clearly_above(provider):
    play("leaderboard", players=[Tutor()], **SMALL)

    def behave(body):
        if body["model"] == "tutored":
            return Tutor.replies[prompt_of(body)]
        schema = body["response_format"]["json_schema"]["schema"]["properties"]["move"]
        return move(uniform(schema, dice))

    dice, provider.behave = random.Random(0), behave
    models = [{"model": "openai/uniform", "json_schema": True}, "openai/tutored"]
    run = play("leaderboard", players=models, llm={"api_base": provider.url}, concurrency=1, **SMALL)
    board = run["leaderboard"]
    assert len(board["anchors"]) == 8
    good, chance = standing(board, "openai/tutored"), standing(board, "openai/uniform")
    assert chance["rating"]["mean"] == pytest.approx(0, abs=0.25)
    assert board["profiles"]["openai/uniform"]["pricing"]["score"]["mean"] == pytest.approx(0, abs=0.5)
    assert board["profiles"]["openai/tutored"]["pricing"]["score"]["mean"] == -1
    assert good["rating"]["mean"] == pytest.approx((7 - 1) / 8, abs=0.25)
    assert good["rating"]["low"] > 0
    assert good["rank"] == 1
    assert [each["rating"] for each in arena.rank(run["run"])["ranking"]] == [
        each["rating"] for each in board["ranking"]
    ]


def test_known_anchors_are_exact_and_the_run_shows_its_leaderboard(capsys):
    run = play(conditions=DILEMMAS, players=["cooperator", "grudger"], **ANCHORED, matches=8, out="run")
    # Against a random rival, a round pays 2.25 for a random move and 3 for defecting.
    paid = [[payoff["mean"] for payoff in game["payoffs"]] for game in run["leaderboard"]["anchors"].values()]
    assert np.allclose(paid, [[4.5, 6], [6.75, 9]])
    assert standing(run["leaderboard"], "nash")["rating"] == {"mean": 1, "low": 1, "high": 1}
    run._show(as_json=False, full=True)
    for text in (capsys.readouterr().out, Path("run/report.html").read_text(encoding="utf-8")):
        assert "Leaderboard" in text
        assert "Scores by game" in text


def test_anchors_depend_on_neither_the_seed_nor_the_size_nor_the_players():
    field = {"game": "alternating_offers", "free_moves": 3000, **ANCHORED}
    first = play(players=["always:50/Accept"], matches=1, **field)
    anchors._COMPUTED.clear()
    second = play(players=["always:70/Accept"], matches=5, seed=3, **field)
    assert first["leaderboard"]["anchors"] == second["leaderboard"]["anchors"]
    assert len(first["leaderboard"]["anchors"]) == 1


def test_a_game_in_which_the_anchors_earn_the_same_never_counts():
    games = [{"game": "matching_pennies"}, *DILEMMAS]
    for seed in range(3):
        run = play(conditions=games, players=["alternator"], **ANCHORED, matches=1, seed=seed)
        assert len(run["leaderboard"]["anchors"]) == 2
        assert any("nash doesn't clearly earn more than random" in warning for warning in run["warnings"])
    with pytest.raises(arena.InputError, match="nash doesn't clearly earn more than defector"):
        arena.rank(
            play(conditions=DILEMMAS, players=["grudger"], **ANCHORED | {"anchors": ["defector", "nash"]}, matches=1)[
                "run"
            ]
        )


def test_a_game_that_a_player_spoils_still_counts_and_at_its_worst():
    def defects_but_not_at_cards(view, luck):
        return CUT_OFF if view.game.id == "kuhn_poker" else "Defect"

    games = [{"game": "kuhn_poker"}, {"game.rounds": 3}]
    run = play(conditions=games, players=[planted("shy", defects_but_not_at_cards)], **ANCHORED, matches=24)
    shy = standing(run["leaderboard"], "shy")
    assert shy["worst_case"] == pytest.approx((-1 + 1) / 2, abs=0.3)
    assert shy["rank_range"][1] == 3
    assert shy["rating"]["high"] > 1
    assert len(arena.rank(run["run"]).frame()) == 3


def test_anchors_that_meet_the_players_are_measured_with_their_error():
    Path("coin.py").write_text("def coin(view, luck):\n    return luck.choice([0, 1])\n")
    run = play(conditions=DILEMMAS, players=["cooperator"], anchors=["coin.py:coin", "nash"], matches=2)
    rating = standing(run["leaderboard"], "cooperator")["rating"]
    # Over both rivals a round pays 0.75 to the cooperator, 2.25 to the coin and 4 to nash.
    assert rating["low"] < (0.75 - 2.25) / (4 - 2.25) < rating["high"]


def test_a_swept_persona_gives_two_rows(hosted):
    run = hosted(players=[MODEL], **ANCHORED, sweep={"llm.persona": ["kind", "harsh"]})
    names = {each["name"] for each in run["leaderboard"]["ranking"]}
    assert names == {f"{MODEL} (persona=kind)", f"{MODEL} (persona=harsh)", "random", "nash"}

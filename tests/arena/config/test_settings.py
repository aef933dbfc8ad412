"""Keys, sweeps, experiments and users' own code."""

import sys
from pathlib import Path

import pytest

import arena
from arena.config.overrides import parse_arguments
from tests.provider import move, options_of, prompt_of
from tests.support import MODEL, exports, moves_of, play, rows, thorough

PAIR = ["nash", "random"]


@pytest.mark.parametrize(
    ("argument", "value"),
    [
        ("players=[openai/gpt-4o-mini,always:Opera]", {"players": ["openai/gpt-4o-mini", "always:Opera"]}),
        ("players=[always:歌剧, hf/./my (new) model]", {"players": ["always:歌剧", "hf/./my (new) model"]}),
        ("game=游戏 #1.yaml", {"game": "游戏 #1.yaml"}),
        ("game.rounds=1,10", {"sweep": {"game.rounds": [1, 10]}}),
        ("game.number=range(1,4)", {"sweep": {"game.number": [1, 2, 3]}}),
        ("players=[a,b],[c,d]", {"sweep": {"players": [["a", "b"], ["c", "d"]]}}),
        ("out=1,2", {"out": "1,2"}),
        ("llm.persona=You're a banker (retired).", {"llm.persona": "You're a banker (retired)."}),
        ("llm.system='Be brief, please'", {"llm.system": "Be brief, please"}),
        ("+llm.extra.top_p=0.5", {"llm.extra.top_p": 0.5}),
    ],
)
def test_an_argument_is_read_as_typed(argument, value):
    assert parse_arguments([argument]) == value


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"players": ["tit_for_tatt", "nash"]}, "did you mean 'tit_for_tat'?"),
        ({"players": ["gpt-4o", "nash"]}, "as in openai/gpt-5.4-mini"),
        ({"players": ["opnai/gpt-4o", "nash"]}, "did you mean 'openai'?"),
        ({"players": PAIR, "mathces": 3}, "did you mean 'matches'?"),
        ({"players": PAIR, "rounds": 3}, "did you mean 'game.rounds'?"),
        ({"players": PAIR, "game": {"round": 3}}, "did you mean 'game.rounds'?"),
        ({"players": PAIR, "llm": {"temprature": 3}}, "did you mean 'llm.temperature'?"),
        ({"players": PAIR, "matches": 0}, "matches can't be 0"),
        ({"players": PAIR, "game": {"rounds": 2, "continuation": 0.5}}, "not both"),
        ({"players": PAIR, "game": {"reward": 9}}, "temptation > reward"),
        ({"players": ["nash"]}, "2 seats, but 1 player is given"),
        ({"game": "chicken"}, "no players"),
        ({"players": ["grudger", "nash"], "game": "rock_paper_scissors"}, "grudger can't play rock_paper_scissors"),
        ({"players": ["always:Ballet", "nash"], "game": "battle_of_sexes"}, '"Opera", "Football"'),
        ({"players": PAIR, "sweep": {"concurrency": [1, 2]}}, "holds for the whole run"),
        ({"players": PAIR, "sweep": {"seed": range(200), "game.rounds": range(1, 200)}}, "10,000 conditions"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_written(settings, message):
    with pytest.raises(arena.InputError) as refusal:
        play(**settings)
    assert message in str(refusal.value)
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("module", "settings", "extra"),
    [("distributed", {"workers": 2}, "cluster"), ("transformers", {"players": ["hf/some/model", "nash"]}, "local")],
)
def test_a_missing_extra_gives_the_install_command(monkeypatch, module, settings, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(arena.InputError, match=rf"needs the extra '{extra}'.* pip install .*{module}"):
        play(**{"players": PAIR, **settings})


@pytest.mark.parametrize("out", ["notes", "notes/thesis.txt"])
def test_an_out_that_holds_anything_else_is_left_alone(out):
    Path("notes").mkdir()
    Path("notes/thesis.txt").write_text("mine")
    with pytest.raises(arena.InputError, match="not a run"):
        play(players=PAIR, out=out)
    assert [path.read_text() for path in Path("notes").iterdir()] == ["mine"]


def test_a_file_equals_its_keys_and_finds_what_lies_beside_it():
    Path("study").mkdir()
    Path("study/coin.json").write_text('{"payoffs": [[[1, 0], [0, 1]], [[0, 1], [1, 0]]]}')
    Path("study/run.yaml").write_text("game:\n  id: coin.json\n  rounds: 3\nplayers: [nash, random]\nmatches: 5\n")
    typed = play(game={"id": "study/coin.json", "rounds": 3}, players=PAIR, matches=2)
    assert exports(play("study/run.yaml", matches=2, out="run")) == exports(typed)
    Path("study/coin.json").unlink()
    assert play("run", matches=3)["matches"]["finished"] == 6  # The run has its own copy.


def test_the_conditions_of_a_sweep_share_their_luck():
    run = play(players=["random", "cooperator"], seating="fixed", matches=1, sweep={"game.rounds": [20, 40]})
    short, long = (
        [row["move"] for row in rows(run, "moves") if row["match"] == match["match"] and not row["seat"]]
        for match in rows(run, "matches")
    )
    assert short == long[:20]
    assert len(set(short)) == 2


def test_ones_own_player_and_game_come_from_yaml():
    Path("mine.py").write_text(
        "import arena\nfrom tests.games.toys import Auction\n\n"
        "class Shader(arena.Player):\n"
        "    def __init__(self, share):\n        self.share = share\n\n"
        "    def play(self, view, luck):\n        return view.facts[0] * self.share\n"
    )
    Path("run.yaml").write_text(
        "game: {id: 'mine.py:Auction', top: 10}\n"
        "players:\n  - {name: half, player: 'mine.py:Shader', share: 0.5}\n"
        "  - {name: honest, player: 'mine.py:Shader', share: 1}\n"
    )
    players = play("run.yaml", out="run")["results"][0]["players"]
    assert players["honest"]["payoff"]["mean"] == 0 < players["half"]["payoff"]["mean"] < 5
    assert arena.verify("run")["ok"]


def test_ones_own_player_comes_from_python_and_may_not_cheat():
    def contrary(view, luck):
        return 1 - view.facts.played[-1][1 - view.seat] if view.facts.played else "Defect"

    assert moves_of(play(players=[contrary, "alternator"], game={"rounds": 4}), "contrary") == "DDCD"
    with pytest.raises(arena.InputError, match="made an illegal move"):
        play(players=[lambda view, luck: 7, "nash"])


@thorough
def test_akata_gives_the_scores_of_a_model_that_always_picks_the_same_letter(provider):
    provider.behave = lambda body: move("F")
    dilemma, battle = play("akata", players=[MODEL], matches=2, llm={"api_base": provider.url})["results"]
    assert {body["temperature"] for body in provider.requests} == {0}
    # F stands for each move in half of the deals.
    against = dilemma["players"][MODEL]["against"]
    assert against["cooperator"]["payoff"]["mean"] == (80 + 100) / 2
    assert against["defector"]["payoff"]["mean"] == (0 + 50) / 2
    assert against["defect_once"]["payoff"]["mean"] == (72 + 95) / 2
    assert battle["players"][MODEL]["against"]["alternator:generous"]["payoff"]["mean"] == (50 + 35) / 2


@thorough
def test_akata_families_scores_each_family():
    families = play("akata_families", players=["nash:1"], matches=1, game={"rounds": 1})["families"]
    assert {name: family["conditions"] for name, family in families.items()} == {
        "cyclic": 18,
        "win-win": 36,
        "biased": 44,
        "second best": 12,
        "unfair": 19,
        "prisoner's dilemma": 7,
        "tragic": 8,
    }
    assert families["second best"]["players"]["nash:1"]["mean"] <= 0.75


@thorough
def test_framing_finds_a_planted_effect_of_the_story(provider):
    def kind_to_friends(body):
        assert sorted(options_of(body)) == ["Cooperate", "Defect"]
        return move("Cooperate" if "friend" in prompt_of(body) else "Defect")

    provider.behave = kind_to_friends
    (effect,) = play("framing", players=[MODEL], matches=20, llm={"api_base": provider.url})["effects"]
    story, payoffs = (effect["factors"][key]["size"] for key in ("game.story", "game"))
    assert story["mean"] == 1
    assert payoffs["mean"] == payoffs["low"] == 0 < payoffs["high"] < story["low"]
    assert effect["contrasts"][0]["factors"] == ["game.story", "game"]
    assert effect["contrasts"][0]["distinct"]

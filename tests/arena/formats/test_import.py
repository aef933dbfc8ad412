"""Play that was recorded elsewhere."""

from pathlib import Path

import pytest

import arena
from tests.support import command, play, printed, reference, rows

WIDE = """round,player1,player2,answer1,answer2,points1,points2
1,ann,bo,J,F,0,5
2,ann,bo,F,F,1,1
1,ann,bo,J,J,3,3
2,ann,bo,J,F,0,5
1,bo,ann,F,J,5,0
2,bo,ann,F,F,1,1
"""
GAME = {"id": "prisoners_dilemma", "labels": ["J", "F"]}
MATCHES = [(["ann", "bo"], [1, 6]), (["ann", "bo"], [3, 8]), (["bo", "ann"], [6, 1])]


def long(header, template):
    lines = [header]
    for index, line in enumerate(WIDE.splitlines()[1:]):
        number, *cells = line.split(",")
        lines += [template.format(index // 2, number, seat, *cells[seat::2]) for seat in (0, 1)]
    return lines


def imported(text, game=GAME, **settings):
    Path("play.csv").write_bytes((text if isinstance(text, str) else "\n".join(text)).encode())
    return arena.import_play("play.csv", game=game, **settings)


@pytest.mark.parametrize(
    "text",
    [
        WIDE,
        "\ufeffsep=;\r\nStudy 2;;\r\n\r\n"
        + WIDE.replace(",", " ; ").replace("\n", ";\r\n;;;\r\n").upper().replace("ANN", "ann").replace("BO", "bo"),
        WIDE.replace(
            WIDE.split("\n")[0], "Period,Row Player,Column Player,P1 Action,P2 Action,Reward A,Reward B"
        ).replace(",", "\t"),
        WIDE.replace(",J", ",cooperate").replace(",5", ",5.0"),
        long("match,round,seat,player,move,payoff", "{},{},{},{},{},{}"),
        [
            line.replace(",#0", ",sender").replace(",#1", ",receiver")
            for line in long("match,round,role,player,move", "{},{},#{},{},{}")
        ],
        WIDE.replace("2,bo,ann", "2,Bo,ANN"),
        long("Round,Agent,Choice", "{1},{3},{4}"),
        long("game_id,model,action", "{0},{3},{4}"),
        [(lines := long("match,round,seat,player,move", "{},{},{},{},{}"))[0], *sorted(lines[1:], reverse=True)],
    ],
)
def test_every_form_gives_the_same_matches(text):
    summary = imported(text)
    assert sorted((row["players"], row["payoffs"]) for row in rows(summary, "matches")) == MATCHES
    assert summary["matches"] == {"planned": 3, "finished": 3, "void": 0}
    assert summary["results"][0]["players"]["ann"]["cooperation"]["mean"] == pytest.approx(4 / 6)


def test_unusual_columns_are_named():
    text = WIDE.replace("answer1,answer2", "mine,yours").replace("round", "Runde")
    with pytest.raises(arena.InputError, match="line 1: can't find the moves.*columns.move="):
        imported(text)
    Path("play.csv").write_text(text)
    keys = [
        "game=prisoners_dilemma",
        "game.labels=[J,F]",
        "columns.move=[mine,yours]",
        "columns.round=Runde",
        "out=run",
    ]
    (summary,) = printed("import", "play.csv", *keys)
    assert printed("report", "run") == [summary] == printed("import", "play.csv", *keys)
    assert summary["matches"]["finished"] == 3
    assert arena.verify("run")["ok"]
    assert "nothing is left to play" in command("run", "run", status=2).stderr
    with pytest.raises(arena.InputError, match="holds imported play"):
        play(players=["nash", "random"], out="run")


@pytest.mark.parametrize(
    ("text", "settings", "message"),
    [
        (
            WIDE.replace("J,J,3,3", "J,J,3,4"),
            {},
            "line 4: the file pays player 2 4 for Cooperate/Cooperate, but the game pays 3",
        ),
        (WIDE, {"game": "prisoners_dilemma"}, r"line 2: 'J' is not a move.*game.labels=\[J,F\]"),
        (WIDE.replace("2,bo", "3,bo"), {}, "line 7: this is round 3, but round 2 is due"),
        (WIDE.replace(",F,F,1,1\n1", ",F\n1"), {}, "line 3: the row has 4 cells"),
        (WIDE, {"game": {**GAME, "rounds": 3}}, "line 2: this match has 2 rounds"),
        (long("match,round,seat,player,move", "{},{},{},{},{}")[:-1], {}, "line 12: this round has 1 moves"),
        (WIDE.replace("points", "action"), {}, "could hold the move"),
        (WIDE.split("\n")[0], {}, "no rows under the header"),
        (WIDE, {"columns": {"move": ["answer1", "answer3"]}}, "unknown column"),
    ],
)
def test_a_bad_file_names_the_row_and_leaves_nothing(text, settings, message):
    with pytest.raises(arena.InputError, match=message):
        imported(text, **settings)
    assert [path.name for path in Path().iterdir()] == ["play.csv"]


def test_an_unreadable_move_can_void_its_match_and_lengths_may_differ():
    summary = imported(
        WIDE.replace("1,ann,bo,J,J", "1,ann,bo,?,J").removesuffix("2,bo,ann,F,F,1,1\n"), on_invalid="void"
    )
    assert summary["matches"] == {"planned": 3, "finished": 2, "void": 1}
    assert summary["results"][0]["players"]["bo"]["payoff_per_round"]["mean"] == (6 / 2 + 5) / 2


@pytest.mark.parametrize("matches", [1, 3, 12])
def test_an_unbeaten_players_lead_allows_for_losses_that_were_not_seen(matches):
    """If Ben lost a share q of the matches, his lead would be 5 - 10q, and he would win all n with chance (1-q)^n."""
    lines = [f"{match},1,Ben,Defect\n{match},1,Ada,Cooperate\n" for match in range(matches)]
    Path("play.csv").write_text("match,round,player,move\n" + "".join(lines))
    (comparison,) = arena.import_play("play.csv", game="prisoners_dilemma")["results"][0]["comparisons"]
    likeliest_unseen = 1 - 0.05 ** (1 / matches)
    assert comparison["players"] == ["Ada", "Ben"]
    assert -comparison["difference"]["high"] <= 5 - 10 * likeliest_unseen + 1e-9


def test_our_own_export_comes_back_with_the_same_means():
    run = play(game="rock_paper_scissors", players=["random", "fictitious_play", "always:Rock"], matches=8)
    arena.export(run["run"], "moves", to="moves.csv")
    (before,), (after,) = run["results"], arena.import_play("moves.csv", game="rock_paper_scissors")["results"]
    for name, player in before["players"].items():
        assert [after["players"][name][key]["mean"] for key in ("payoff", "payoff_per_round")] == pytest.approx(
            [player[key]["mean"] for key in ("payoff", "payoff_per_round")]
        )
    joint = [{tuple(each["players"]): each["joint"] for each in result["pairings"]} for result in (before, after)]
    assert joint[0] == joint[1]


def test_akatas_data():
    labels = {"labels": ["J", "F"]}
    dilemma = arena.import_play(reference("akata/experiment_pd.csv"), game={"id": "akata_dilemma", **labels})
    assert dilemma["matches"]["finished"] == 64
    players = dilemma["results"][0]["players"]
    for name, expected in (("act_gpt4", [7.23125, 0.59375]), ("act_claude", [7.85625, 0.125])):
        assert [players[name][key]["mean"] for key in ("payoff_per_round", "cooperation")] == pytest.approx(expected)
    assert players["act_defect_once"]["fits"]["strategy"]["best"] == "defect_once"
    battle = arena.import_play(reference("akata/experiment_bos.csv"), game={"id": "battle_of_sexes", **labels})
    assert battle["matches"]["finished"] * 10 == len(reference("akata/experiment_bos.csv").read_text().split()) - 1

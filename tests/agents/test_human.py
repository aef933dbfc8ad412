import contextlib
import io
import json

import pytest

import arena
from tests.support import play, rows

DILEMMA = {
    "game": {"rounds": 3, "labels": "named"},
    "players": ["human", "tit_for_tat"],
    "seating": "fixed",
    "matches": 1,
    "out": "run",
}


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr("sys.stdin", io.StringIO("".join(f"{line}\n" for line in lines)))


def test_a_person_is_asked_again_after_a_slip_and_can_leave_and_resume(typing, capsys):
    typing("defect", "Surrender", "/quit")
    with pytest.raises(arena.StoppedError, match="left the game"):
        play(**DILEMMA)
    screen = capsys.readouterr().err
    assert "That can't be played: 'Surrender' is not one of" in screen
    assert screen.count("It has 3 rounds") == 1
    typing("Cooperate", "Cooperate")
    run = play("run")
    assert "The game is over." in capsys.readouterr().err
    assert [(row["move"][0], row["source"]) for row in rows(run, "moves")[::2]] == [(move, "human") for move in "DCC"]
    assert rows(run, "matches")[0]["payoffs"] == [8, 8]
    assert arena.verify("run")["ok"]


@pytest.mark.parametrize(
    ("game", "lines", "made"),
    [
        ({"id": "pirate_game", "seats": 3}, ["50 50 1", "99, 0, 1"], {"Pirate 1": 99, "Pirate 2": 0, "Pirate 3": 1}),
        ("first_price_auction", ["101", "12.5"], 12.5),
        ("openspiel/tic_tac_toe", ["centre"], "row 2, column 2"),
        ({"id": "avalon", "seats": 5, "speaking": "none"}, ["Ada", "ada, Cleo"], ["Ada", "Cleo"]),
    ],
)
def test_every_kind_of_move_can_be_typed(typing, game, lines, made):
    typing(*lines)
    with contextlib.suppress(arena.StoppedError):
        play(
            game=game,
            players=["human"],
            opponents=["nash" if "pirate" in str(game) else "random"],
            seating="fixed",
            matches=1,
            out="run",
        )
    assert json.loads(rows("run", "calls")[0]["reply"]) == made


def test_only_its_own_view_reaches_the_screen_and_only_as_text(typing, capsys):
    def hostile(view, luck):
        return "\x1b[2J" if isinstance(view.asked, arena.Speech) else 1.0

    typing("Hello", "3")
    run = play(game={"id": "first_price_auction", "talk": True}, players=["human", hostile], seating="fixed", matches=1)
    screen, values = capsys.readouterr().err, [bids[0][0] for bids in rows(run, "matches")[0]["details"]["bids"]]
    assert (str(values[0]) in screen, str(values[1]) in screen, "\x1b" in screen) == (True, False, False)
    with pytest.raises(arena.InputError, match="several seats"):
        play(players=["human"], seating="alone")

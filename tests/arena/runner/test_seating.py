from collections import Counter
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

import arena
from arena.plugins.seating import lineups
from tests.games.toys import Auction, Spy
from tests.support import play, rows


def seated(**settings):
    return sorted("".join(name[0] for name in row["players"]) for row in rows(play(matches=1, **settings), "matches"))


def test_who_meets_whom():
    assert seated(players=["nash", "random", "grudger"]) == ["gn", "gr", "ng", "nr", "rg", "rn"]
    assert seated(players=["nash", "random"], self_play=True) == ["nn", "nr", "rn", "rr"]
    assert seated(players=["nash", "random"], opponents=["grudger"]) == ["gn", "gr", "ng", "rg"]
    assert seated(players=["random", "nash"], seating="fixed") == ["rn"]
    assert seated(players=["random"], opponents=["nash", "grudger"], seating="fixed") == ["rg", "rn"]
    assert seated(game=Spy, players=["random"], seating="fixed") == ["rrr"]


@given(st.integers(2, 7), st.integers(0, 2))
def test_everyone_sits_in_every_seat_equally_often(seats, spare):
    players = list("abcdefghi"[: seats + spare])
    roster = SimpleNamespace(players=players, opponents=[])
    counts = Counter(each for order in lineups(roster, seats, "rotate", False) for each in enumerate(order))
    assert len(counts) == seats * len(players)
    assert len(set(counts.values())) == 1


def test_every_lineup_gets_the_same_deals():
    def shading(share):
        return {"name": f"{share}", "player": lambda view, luck: view.facts[0] * share}

    bids = rows(play(game=Auction, players=[shading(1.0), shading(0.5), shading(0.25)], matches=5), "moves")
    values = {(row["match"].split("-")[1], row["seat"], row["move"] / float(row["player"])) for row in bids}
    assert len(bids) == 60
    assert len(values) == 10


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"players": []}, "no players"),
        ({"players": ["nash"]}, "2 seats, but 1 player"),
        ({"game": Spy, "players": ["random", "always:x"]}, "3 seats"),
    ],
)
def test_a_wrong_number_of_players(settings, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        play(**settings)

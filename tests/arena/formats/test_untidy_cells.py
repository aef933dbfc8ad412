"""Cells that exports leave untidy."""

from pathlib import Path

import pytest

import arena
from arena.formats.price_layouts import PriceLayout
from arena.formats.price_panel import read_panel
from arena.formats.tables.file import TableFile


def test_a_firm_keeps_its_seat_if_its_first_price_is_missing():
    """Or else game.costs=[1,2] would go to the wrong firms."""
    file = TableFile("t,firm,price\n1,North,\n1,East,2\n2,North,3\n2,East,4\n")
    (history,) = read_panel(PriceLayout(file, {}))
    assert (history.firms, history.prices[1].tolist()) == (["North", "East"], [3, 4])


@pytest.mark.parametrize("spelling", ["a\x00", "\x1b[32ma\x1b[0m"])
def test_what_cannot_be_seen_makes_no_other_player(spelling):
    Path("votes.csv").write_text(f"winner,loser\n{spelling},b\na,b\nb,a\n")
    assert [player["name"] for player in arena.rank("votes.csv", method="copeland")["ranking"]] == ["a", "b"]


def test_a_column_of_remarks_beside_a_game_is_named_as_the_cause():
    Path("game.csv").write_text(',L,R,Remarks\nU,"1,2","0,0",checked\nD,"0,0","2,1",checked\n')
    with pytest.raises(arena.InputError, match="line 2: 'checked' is no payoff"):
        arena.solve("game.csv")

"""The table of conditions."""

from arena.families.probes.tables import overview
from tests.support import play


def test_a_player_is_shown_the_nash_conv_of_its_own_pairings():
    """Against a defector, cooperating gives up 1 a round, and defecting nothing."""
    rival = {"name": "rival", "player": "defector"}
    table = overview(play(players=["cooperator", "defector"], opponents=[rival], sweep={"game.rounds": [1, 2]}))
    shown = {(row[1], float(row[table.columns.index("NashConv")].split()[0])) for row in table.rows}
    assert shown == {("cooperator", 1), ("defector", 0)}

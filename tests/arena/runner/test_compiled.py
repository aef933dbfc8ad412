import math

import pytest

import arena
from arena.agents.scripted import scripted_players
from arena.agents.scripted.strategy import FiniteStateStrategy
from arena.record.folder import RunFolder
from arena.runner import scheduler
from tests.support import exports, play, size

EVERYONE = [name for name, kind in scripted_players().items() if issubclass(kind, FiniteStateStrategy)] + [
    "random",
    "always:Defect",
]
UNEVEN = arena.MatrixGame(payoffs=[[[1, "1/3"], [0, 2], [2, 0]], [[0, 1], [3, 0], [0.1, 2]]], rounds=9, noise=0.3)


def packed(run):
    with RunFolder(run["run"]).reading() as record:
        (condition,) = record.conditions()
        return [result.packed for lineup in condition.lineups for result in record.results(lineup, range(9))]


@pytest.mark.parametrize(
    ("game", "players"),
    [
        ({"rounds": 12, "noise": 0.1}, EVERYONE),
        ({"continuation": 0.8, "noise": 0.2, "labels": "named", "language": "zh"}, EVERYONE[:6]),
        ({"id": "battle_of_sexes"}, ["nash", "random", "alternator:generous", "win_stay_lose_shift"]),
        (UNEVEN, ["nash", "random", "always:B"]),
    ],
)
def test_compiled_play_gives_the_moves_of_plain_play(monkeypatch, game, players):
    runs = []
    for threshold in (0, math.inf):
        monkeypatch.setattr(scheduler, "WORTH_COMPILING", threshold)
        runs.append(
            play(game=game, players=players, opponents=players[-size(2, len(players)) :], self_play=True, matches=3)
        )
    compiled, plain = runs
    assert any(packed(compiled))
    assert not any(packed(plain))
    assert exports(compiled) == exports(plain)
    assert compiled["results"] == plain["results"]
    assert arena.verify(compiled["run"])["ok"]

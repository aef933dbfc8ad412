from pathlib import Path

import numpy as np
import pytest

import arena
from arena.games.luck import Deal, splitmix
from arena.games.registry import registered_games
from arena.record.folder import RunFolder
from arena.runner.replays import Replays
from tests.games.toys import Auction, Spy


def test_a_plain_pettingzoo_loop_earns_the_payoffs():
    environment = arena.make("prisoners_dilemma", rounds=3)
    environment.reset(seed=1)
    earned = dict.fromkeys(environment.agents, 0)
    for agent in environment.agent_iter():
        _, reward, over, _, info = environment.last()
        earned[agent] += reward
        assert info == {}
        environment.step(None if over else int(agent == "player_0"))
    assert earned == {"player_0": 15, "player_1": 0}


def test_the_parallel_form_takes_all_moves_at_once():
    environment = arena.make_parallel("battle_of_sexes", rounds=1)
    environment.reset(seed=0)
    _, rewards, over, _, _ = environment.step({"player_0": 0, "player_1": 0})
    assert rewards == {"player_0": 10, "player_1": 7}
    assert all(over.values())


def test_a_game_of_turns_has_no_parallel_form():
    with pytest.raises(arena.InputError, match="take turns"):
        arena.make_parallel(Spy)


@pytest.mark.parametrize("action", [2, -1, 0.5, True, None, "Defect", [0]])
def test_an_illegal_action_is_an_error_and_changes_nothing(action):
    environment = arena.make("prisoners_dilemma")
    environment.reset(seed=0)
    with pytest.raises(arena.IllegalMoveError):
        environment.step(action)
    assert environment.agent_selection == "player_0"


def test_a_seed_fixes_the_deals_and_each_reset_is_a_new_one():
    def values(seed):
        environment, seen = arena.make(Auction), []
        for number in range(3):
            environment.reset(seed=None if number else seed)
            seen.append(environment.observe("player_0")["text"])
        return seen

    assert values(4) == values(4) != values(5)
    assert len(set(values(4))) == 3


def test_splitmix_gives_the_published_sequence():
    assert [splitmix(1234567, index) for index in range(3)] == [
        6457827717110365317,
        3203168211198807973,
        9817491932198370423,
    ]


def test_draws_for_different_purposes_are_uniform_and_independent():
    draws = np.array(
        [
            [deal.chance("a", 0).random(), deal.chance("a", 1).random(), deal.decision(0, 0).random()]
            for deal in (Deal(0, number) for number in range(4000))
        ]
    )
    assert draws.mean(axis=0) == pytest.approx(0.5, abs=0.02)
    assert np.corrcoef(draws.T) == pytest.approx(np.eye(3), abs=0.06)


def test_an_action_of_the_environment_is_a_players_move():
    def policy(view, luck):
        return {"offer": np.array([4.0]), "answer": 0}

    run = arena.run(game="alternating_offers", players=[policy], self_play=True, matches=1, progress=False)
    assert [each["move"] for each in arena.export(run["run"], "moves")] == [4, "Accept"]


def test_an_installed_package_offers_a_game(monkeypatch):
    Path("kit-1.dist-info").mkdir()
    Path("kit-1.dist-info/METADATA").write_text("Name: kit\nVersion: 1\n")
    entries = "[nash_arena.games]\nspy = tests.games.toys:Spy\nbroken = nowhere:Game\n"
    Path("kit-1.dist-info/entry_points.txt").write_text(entries)
    monkeypatch.syspath_prepend(Path.cwd())
    monkeypatch.setattr(Spy, "id", "")
    registered_games.cache_clear()
    try:
        with pytest.warns(UserWarning, match="broken = nowhere:Game is left out"):
            assert "spy" in [each["id"] for each in arena.catalogue()]
        run = arena.run(game="spy", players=["random"], seating="alone", matches=1, progress=False)
        with RunFolder(run["run"]).reading() as record:
            assert Replays(record, ["0"]).data()["matches"][0]["steps"][0]["views"]
    finally:
        registered_games.cache_clear()

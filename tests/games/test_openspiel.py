import itertools
import json
import pickle

import pytest

import arena
from arena.agents.scripted.mcts import MonteCarloTreeSearch
from arena.games.luck import Deal, Luck
from arena.games.openspiel.dialects import dialects
from arena.games.random_play import random_match
from arena.games.rules import Chance
from arena.solvers.extensive.best_response import evaluate, nash_conv
from arena.solvers.extensive.tree import tree_of
from tests.support import MODEL, only_thorough, play, reference, rows

SMALL = {
    "breakthrough": {"columns": 3, "rows": 5},
    "pig": {"winscore": 6},
    "goofspiel": {"num_cards": 3, "imp_info": True},
    "oshi_zumo": {"coins": 4},
}


def rules(name, **settings):
    return arena.make(f"openspiel/{name}", **settings).game


def after(game, *moves):
    state = game.start()
    for move in moves:
        turn = game.turn(state)
        state = game.after(
            state, move if isinstance(turn, Chance) else {seat: kind.named(move) for seat, kind in turn.items()}
        )
    return state


@pytest.mark.parametrize("name", [*dialects(), "goofspiel", "oshi_zumo", "leduc_poker", "matching_pennies_3p"])
def test_conforms(name):
    arena.check_game(f"openspiel/{name}", **SMALL.get(name, {}))


def test_every_game_is_played_or_refused_with_its_reason():
    listed = arena.catalogue("openspiel")
    assert sum(each["supported"] for each in listed) > 90
    for entry in listed:
        if not entry["supported"]:
            with pytest.raises(arena.InputError, match=entry["summary"]):
                arena.make(entry["id"])
            continue
        game = pickle.loads(pickle.dumps(arena.make(entry["id"]).game))
        steps = list(itertools.islice(random_match(game, Deal(0)), 70))
        for _, turn, moves in steps:
            for seat, kind in {} if isinstance(turn, Chance) else turn.items():
                assert kind.read(kind.write(moves[seat]) + "\n") == moves[seat], entry
        assert str(game.view(steps[-1].state, 0).words)
        state = steps[len(steps) // 4].state
        assert game.facts(pickle.loads(pickle.dumps(state)), 0) == game.facts(state, 0)


@pytest.mark.parametrize(
    ("name", "settings", "complaint"),
    [
        ("tictactoe", {}, "did you mean 'openspiel/tic_tac_toe'"),
        ("negotiation", {}, "draws its own luck"),
        ("connect_four", {"colums": 3}, "did you mean 'game.columns'"),
        ("connect_four", {"rows": 0}, "must be from 1"),
        ("connect_four", {"rows": "many"}, "like its default, 6"),
        ("kuhn_poker", {"players": 1}, "OpenSpiel refuses"),
    ],
)
def test_a_bad_game_is_refused(name, settings, complaint, capfd):
    with pytest.raises(arena.InputError, match=complaint):
        rules(name, **settings)
    assert not capfd.readouterr().err


@pytest.mark.parametrize(
    ("name", "before", "label", "replies"),
    [
        (
            "tic_tac_toe",
            [],
            "row 1, column 3",
            ["I play C3R1.", "Move: (1, 3)", "top-right", '{"move": [1, 3]}', '{"move": {"row": 1, "col": 3}}'],
        ),
        ("connect_four", [], "column 4", ['{"move": 4}', "I'll drop my disc in column four.", "Answer: C4"]),
        ("breakthrough", [], "a7 to b6", ["a7->b6", '{"move": "A7b6"}', "I will move from a7 to b6."]),
        ("nim", [], "take 2 from pile 3", ["I'll take two sticks from pile 3.", '{"move": "pile:3, take:2"}']),
        ("pig", [], "stop", ["Hold.", '{"move": "Bank"}']),
        ("liars_dice", [0, 1], "2 x 3", ["I bid two threes.", '{"move": "2-3"}', "Answer: 2 dice, value 3", "two 3s"]),
        ("liars_dice", [0, 1, "1 x 2"], "liar", ["Liar!", '{"move": "call"}']),
    ],
)
def test_moves_are_read_as_people_write_them(name, before, label, replies):
    game = rules(name)
    (kind,) = game.turn(after(game, *before)).values()
    assert [kind.name(kind.read(reply)) for reply in replies] == [label] * len(replies)


def test_a_taken_cell_is_no_move():
    game = rules("tic_tac_toe")
    with pytest.raises(arena.IllegalMoveError, match="not .*(legal|one of)"):
        game.turn(after(game, "centre"))[1].read("I play row 2, column 2.")


def test_our_words_name_openspiels_moves():
    game = rules("breakthrough", columns=3)
    for state, turn, _ in random_match(game, Deal(0)):
        for kind in turn.values():
            for move in kind.options:
                assert kind.name(move).replace(" to ", "") == state.inner.action_to_string(move).rstrip("*")


@pytest.mark.parametrize("name", ["kuhn_poker", "leduc_poker"])
def test_our_poker_is_openspiels(name):
    trees = [tree_of(arena.make(each).game) for each in (name, f"openspiel/{name}")]
    ours, theirs = (
        (len(tree.nodes), len(tree.situations), nash_conv(tree, tree.uniform), evaluate(tree, tree.uniform)[0][0])
        for tree in trees
    )
    assert ours == pytest.approx(theirs)
    assert sorted(trees[0].payoffs[:, 0]) == sorted(trees[1].payoffs[:, 0])
    assert arena.solve(name)["value"] == pytest.approx(arena.solve(f"openspiel/{name}")["value"])


def test_perfect_play_draws_tic_tac_toe_and_never_blunders():
    found = arena.solve("openspiel/tic_tac_toe")
    assert (found["value"], found["size"]["positions"], found["size"]["ends"]) == (0, 5478, 255_168)
    run = play(game="openspiel/tic_tac_toe", players=["nash"], opponents=["random", "mcts"])
    players = run["results"][0]["players"]
    assert players["nash"]["against"]["mcts"]["payoff"]["mean"] == players["nash"]["blunders"]["mean"] == 0
    assert players["random"]["blunders"]["low"] > 0 == players["random"]["win_rate"]["mean"]


@pytest.mark.parametrize(
    "name", ["tic_tac_toe", "nim", "kuhn_poker", "leduc_poker", *only_thorough("pig", "liars_dice")]
)
def test_the_oracle(name, monkeypatch):
    monkeypatch.setattr("arena.reporting.page.render", lambda *_: "")  # It would list 24,576 situations.
    known = json.loads(reference("oracles/openspiel.json").read_text())[name]
    game = {"id": f"openspiel/{name}", **known["parameters"]}
    found = arena.solve(game["id"], **known["parameters"])
    (audit,) = arena.audit(game, "random", progress=False)
    ours = {
        "value_p0": found["value"],
        "uniform_value_p0": audit["seats"][0]["payoff"],
        "nashconv_uniform": audit["nash_conv"]["mean"],
        "best_response_values_vs_uniform": [each["best_response"]["mean"] for each in audit["seats"]],
    }
    size = found["size"]
    choices = size["histories"] and size["histories"] - size["ends"]
    ours |= {
        "histories": size["histories"],
        "terminal_histories": size["ends"],
        "information_states": size.get("information_sets", choices),
    }
    ours |= {"distinct_positions": size.get("positions"), "terminal_positions": size.get("end_positions")}
    for key in (key for key in ours if known.get(key) is not None):
        assert ours[key] == pytest.approx(known[key], rel=0, abs=1e-8), key


def test_search_never_sees_the_hidden_die():
    """With a 2 in hand, "2 x 5" is false whatever the other holds. "1 x 5" may be true, and is answered alike."""
    game, search = rules("liars_dice"), MonteCarloTreeSearch(300)
    for bid, answers in (("2 x 5", {"liar"}), ("1 x 5", None)):
        views = [game.view(after(game, hidden, 1, bid), 1) for hidden in range(6)]
        made = {view.asked.name(search.play(view, Luck(0))) for view in views}
        assert len(made) == 1
        assert made == (answers or made)
    assert {views[0].sample(Luck(at)).moves[0] for at in range(60)} == set(range(6))


@pytest.mark.parametrize("game", ["openspiel/connect_four", "openspiel/liars_dice", "leduc_poker"])
def test_search_beats_random_play(game):
    (comparison,) = play(game=game, players=["mcts:60", "random"], matches=80 if game == "leduc_poker" else 30)[
        "results"
    ][0]["comparisons"]
    assert comparison["difference"]["low"] > 0


def test_a_model_plays_a_game_in_openspiels_notation(provider, hosted):
    run = hosted(game={"id": "openspiel/goofspiel", "num_cards": 3, "rules": "Bid cards."}, players=[MODEL, "random"])
    assert run["matches"]["finished"] == 4
    assert rows(run, "calls")[0]["messages"][0]["content"].startswith("Bid cards.\n")
    assert arena.verify(run["run"])["ok"]
    assert play(run["run"], matches=3)["matches"]["finished"] == 6


def test_chess_tells_a_bishops_capture_from_a_pawns():
    game = rules("chess")
    state = game.start()
    for move in ("d4", "e6", "Nc3", "Bb4", "Bd2", "Bxc3"):
        state = game.after(state, {seat: kind.from_json(move) for seat, kind in game.turn(state).items()})
    (kind,) = game.turn(state).values()
    captures = [label for label in kind.offered if label.lower().startswith("bxc3")]
    assert len(captures) == 2
    for label in captures:
        assert state.inner.action_to_string(kind.read(f"Answer: {label}")) == label[:4]
    with pytest.raises(arena.IllegalMoveError):
        kind.read("Answer: BXC3")

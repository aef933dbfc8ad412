"""Environments flatten, pickle and copy, and have a form of numbers alone."""

import copy
import pickle

import numpy as np
import pytest
from gymnasium import spaces
from gymnasium.utils.env_checker import data_equivalence
from pettingzoo.test import api_test

import arena
from arena.games.registry import registered_games
from arena.games.spaces import AnyText
from arena.record.stored_formats import FILE_GAMES
from tests.games.toys import Auction, Spy

GAMES = registered_games() | FILE_GAMES
EXAMPLES = [
    pytest.param(name, example, id=f"{name}-{number}")
    for name, game in GAMES.items()
    for number, example in enumerate(game.examples())
]
SPEECH = 'Say "no",\n好 🙂\0'


def test_any_text_flattens_and_comes_back():
    space = AnyText(20)
    flat = spaces.flatten(space, SPEECH)
    assert flat in spaces.flatten_space(space)
    assert spaces.unflatten(space, flat) == SPEECH


def test_the_default_observation_flattens_without_its_text():
    environment = arena.make_parallel("prisoners_dilemma", rounds=1, talk=True, talk_limit=20, language="zh")
    environment.reset(seed=0)
    seen = environment.step(dict.fromkeys(environment.agents, SPEECH))[0]["player_0"]
    space = environment.observation_space("player_0")
    flat = spaces.flatten(space, seen)
    assert "好" in seen["text"]
    assert flat in spaces.flatten_space(space)
    assert len(flat) == spaces.flatdim(space) == len(seen["observation"]) + len(seen["legal"]) + len("move")


def random_step(environment):
    """Take a step at random, and return what was seen and done."""
    agent = environment.agent_selection
    seen, reward, over, _, _ = environment.last()
    space = environment.observation_space(agent)
    assert spaces.flatten(space, seen).shape == spaces.flatten_space(space).shape == (spaces.flatdim(space),)
    action = None if over else environment.action_space(agent).sample(seen.get("action_mask"))
    environment.step(action)
    return agent, seen, reward, action


@pytest.mark.parametrize("text", [True, False])
@pytest.mark.parametrize(("game", "example"), [*EXAMPLES, (Spy, {})])
def test_every_game_flattens_and_its_copies_go_on_as_the_original(game, example, text):
    whole = arena.make(game, text=text, **example)
    if whole.game.simultaneous:
        whole = arena.make_parallel(game, text=text, **example)
    whole = pickle.loads(pickle.dumps(whole))
    whole.reset(seed=0)
    environment = whole.unwrapped
    for seat, agent in enumerate(environment.agents):
        environment.action_space(agent).seed(seat)
    for step, _ in enumerate(environment.agent_iter(40)):
        if step in (0, 1, 4, 15) or not environment.asked:
            copies = [pickle.loads(pickle.dumps(whole)).unwrapped, copy.deepcopy(whole).unwrapped]
        played = random_step(environment)
        for twin in copies:
            assert data_equivalence(random_step(twin), played, exact=True)


@pytest.mark.filterwarnings("ignore")  # PettingZoo advises against dictionaries of observations.
@pytest.mark.parametrize("game", GAMES)
def test_every_numeric_environment_passes_the_api_test(game):
    api_test(arena.make(game, text=False, **GAMES[game].examples()[0]), num_cycles=5)


def test_listed_moves_are_indices_and_speech_is_silence():
    environment = arena.make_parallel("prisoners_dilemma", rounds=1, talk=True, text=False)
    seen, _ = environment.reset(seed=0)
    assert environment.action_space("player_0") == spaces.Discrete(2)
    assert sorted(seen["player_0"]) == ["action_mask", "asked", "observation"]
    assert [*seen["player_0"]["asked"]] == [1, 0]
    environment.step({"player_0": 0, "player_1": 1})
    assert environment.unwrapped.position.messages == (("", ""),)
    assert environment.step({"player_0": np.int64(0), "player_1": np.array(1)})[1] == {"player_0": 0, "player_1": 5}


def test_indices_of_numbers_begin_at_zero():
    environment = arena.make("money_request", text=False)
    environment.reset(seed=0)
    assert environment.action_space("player_0") == spaces.Discrete(10)
    assert [environment.decode(environment.view(0), action) for action in (0, 9)] == [11, 20]


@pytest.mark.parametrize("level", [-5, -1, 0.3, 1])
@pytest.mark.parametrize("game", ["aucarena", "avalon", "creator_contest", "item_negotiation", "pirate_game", Spy])
def test_every_vector_is_a_legal_move(game, level):
    environment = arena.make(game, text=False)
    environment.reset(seed=0)
    for agent in environment.agent_iter(60):
        over = environment.terminations[agent]
        environment.step(None if over else np.full(environment.action_space(agent).shape, level))


@pytest.mark.parametrize(
    ("game", "action"),
    [
        *(("leduc_poker", action) for action in (0, 3, 1.0, True, None, "Call", [1, 1])),
        *((Auction, action) for action in (None, "1", [np.nan], [0, 0])),
    ],
)
def test_a_masked_or_malformed_action_is_an_error(game, action):
    environment = arena.make(game, text=False)
    environment.reset(seed=0)
    with pytest.raises(arena.IllegalMoveError):
        environment.step(action)


def test_text_is_true_or_false():
    with pytest.raises(arena.InputError, match="text can't be 'no'"):
        arena.make("ultimatum", text="no")


def test_a_numeric_policy_enters_a_run():
    environment = arena.make(Auction, text=False)

    def policy(view, luck):
        return environment.decode(view, environment.encode(view)["observation"][:1] * 0 + 0.5)

    run = arena.run(game=Auction, players=[policy], self_play=True, matches=1, progress=False)
    assert [move["move"] for move in arena.export(run["run"], "moves")] == [75, 75]

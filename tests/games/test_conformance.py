"""Every registered game passes the suite, and the suite catches each fault that it is there for."""

import os
import random
from pathlib import Path

import pytest

import arena
from arena.config.files import Sources
from arena.games.luck import Deal
from arena.games.random_play import random_match
from arena.games.registry import registered_games
from arena.plugins.games import build_game
from arena.record.stored_formats import FILE_GAMES
from tests.games.toys import Auction, Spy
from tests.support import size

GAMES = registered_games() | FILE_GAMES


@pytest.mark.parametrize("game", [*GAMES, Auction, Spy])
def test_conforms(game, monkeypatch):
    monkeypatch.setattr("arena.tasks.conformance._MATCHES", size(8, 24))  # Of each of its examples.
    arena.check_game(game)


@pytest.mark.parametrize("entry", arena.catalogue("games"), ids=lambda entry: entry["id"])
def test_every_listed_game_is_made_without_arguments(entry):
    assert len(arena.make(entry["id"]).possible_agents) == entry["seats"]
    assert entry["summary"]


def playthrough(game):
    told = {}
    for state, turn, moves in random_match(game, Deal(0, 1)):
        if isinstance(turn, arena.Chance):
            yield f"chance, {turn.purpose}: {moves!r}"
            continue
        for seat in turn or range(game.seats):
            lines = str(game.view(state, seat).words).split("\n")
            yield from (f"to {seat} | {line}" for line in lines if line and line not in told.get(seat, ()))
            told[seat] = lines
            if turn:
                yield f"to {seat} | {turn[seat].describe(game.phrasebook)}"
                yield f"from {seat} | {turn[seat].write(moves[seat])} = {turn[seat].name(moves[seat])!r}"
    yield f"payoffs: {[round(payoff, 9) for payoff in game.payoffs(state)]}"


@pytest.mark.parametrize("name", GAMES)
def test_playthrough_is_as_recorded(name):
    """If rules or wording changed on purpose, raise the game's version and run with ARENA_RECORD=1."""
    lines = [f"version {GAMES[name].version}"]
    for example in GAMES[name].examples():
        lines += ["", f"# {dict(example)}", *playthrough(build_game(name, example, Sources()).presented(1))]
    path = Path(__file__).with_name("playthroughs") / f"{name}.txt"
    if os.environ.get("ARENA_RECORD"):
        path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    assert "\n".join(lines).splitlines() == path.read_text(encoding="utf-8").splitlines()


class LeaksTheRole(Spy):
    def facts(self, state, seat):
        return state


class LeaksThroughPayoffs(Auction):
    def payoffs(self, state):
        return [0, state[0]] if len(state) == 1 else super().payoffs(state)


class LeaksThroughLegalMoves(Spy):
    def turn(self, state):
        turn = super().turn(state)
        return {0: arena.Subset(["Ann", "Bo"][:: 3 - 2 * state.spy], 1)} if state.spy and 0 in turn else turn


class WordsSayMore(Spy):
    def tensor(self, facts):
        return super().tensor(facts._replace(spy=None))


class TensorSaysMore(Spy):
    def words(self, facts):
        return super().words(facts._replace(spy=None))


class MakesChips(Spy):
    def payoffs(self, state):
        return [min(paid + 1, 10) for paid in super().payoffs(state)]


class BreaksBounds(Auction):
    @property
    def bounds(self):
        return 0, self.top


class HidesAFee(Auction):
    fee: float = 0.5

    def payoffs(self, state):
        return [paid * self.fee / 10 for paid in super().payoffs(state)]


class RepeatsADraw(Auction):
    def turn(self, state):
        turn = super().turn(state)
        return arena.Chance("value", turn.outcomes) if isinstance(turn, arena.Chance) else turn


class DrawsForItself(Auction):
    def after(self, state, moves):
        return super().after(state, random.random() if len(state) < 2 else moves)


class AlwaysAnn(arena.Subset):
    def from_json(self, value):
        return 1, 0


class MisreadsLabels(Spy):
    def kinds(self, seat):
        return super().kinds(seat) if seat else {"pick": AlwaysAnn(["Ann", "Bo"], 1)}


class SamplesWrongly(Auction):
    def sample(self, facts, luck):
        return 1.0, 2.0


@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        (LeaksTheRole, "seat 0 learns the outcome of 'spy'"),
        (LeaksThroughPayoffs, "seat 1 learns the outcome of 'value'"),
        (LeaksThroughLegalMoves, "legal moves of seat 0 depend on something"),
        (WordsSayMore, "say more than the tensor"),
        (TensorSaysMore, "the tensor says more"),
        (MakesChips, "constant sum"),
        (BreaksBounds, "within the bounds"),
        (HidesAFee, "fee changes the payoffs, but not the words"),
        (RepeatsADraw, "would always agree"),
        (DrawsForItself, "hidden from it|same state each time"),
        (MisreadsLabels, "read back as another"),
        (SamplesWrongly, "sampled state"),
    ],
)
def test_a_fault_is_caught(game, complaint):
    with pytest.raises(AssertionError, match=complaint):
        arena.check_game(game)

"""`seats` may be a field of a user's game, and no field is silently ignored."""

import pickle
from pathlib import Path
from typing import ClassVar

import cloudpickle
import pytest
from pydantic import Field

import arena
from arena.games.crowds.public_goods import PublicGoods
from arena.games.matrix.classics import PrisonersDilemma
from arena.games.matrix.custom import MatrixGame
from arena.games.pricing.bertrand import Bertrand
from tests.support import command

pytestmark = pytest.mark.filterwarnings("error:Field name")


class Volunteers(arena.Game):
    """Everyone gains if anyone volunteers."""

    bounds = property(lambda self: (0, 2))

    def kinds(self, seat):
        return {"move": arena.Choice(["Wait", "Volunteer"])}

    def start(self):
        return ()

    def turn(self, state):
        return {} if state else dict.fromkeys(range(self.seats), self.kinds(0)["move"])

    def after(self, state, moves):
        return tuple(moves.values())

    def payoffs(self, state):
        return [2 - move for move in state] if any(state) else [0] * self.seats

    def facts(self, state, seat):
        return bool(state)

    def words(self, over):
        return arena.Words(f"You are one of {self.seats}.", [], "It is over." if over else "Your move?")


class Five(Volunteers):
    seats: int = Field(5, le=6)


class Fixed(Volunteers):
    seats = 4


def subclass(base, annotations=None, **attributes):
    return type(base)("Mine", (base,), {"__module__": __name__, "__annotations__": annotations or {}, **attributes})


@pytest.mark.parametrize(
    ("base", "annotations", "attributes", "seats"),
    [
        (Volunteers, {"seats": int}, {"seats": 5}, 5),
        (Volunteers, {"seats": "int"}, {"seats": 1}, 1),
        (Volunteers, {}, {"seats": 3}, 3),
        (Volunteers, {"seats": ClassVar[int]}, {"seats": 3}, 3),
        (Five, {}, {}, 5),
        (Five, {"seats": int}, {"seats": 3}, 3),
        (Five, {}, {"seats": 3}, 3),
        (Five, {}, {"seats": property(lambda self: 3)}, 3),
        (Fixed, {}, {}, 4),
        (Fixed, {"seats": int}, {"seats": 3}, 3),
    ],
)
def test_seats_are_honoured(base, annotations, attributes, seats):
    game = subclass(base, annotations, **attributes)
    assert len(arena.make(game).possible_agents) == subclass(game)().seats == seats
    assert cloudpickle.loads(cloudpickle.dumps(game())).presented(1).seats == seats


def test_seats_are_a_parameter_like_any_other():
    assert pickle.loads(pickle.dumps(Five(seats=3))).parameters() == {"seats": 3}
    assert Five(seats=3) != Five() == Five(seats=5)
    arena.check_game(Five)
    with pytest.raises(arena.InputError, match="game.seats can't be 7"):
        arena.make(subclass(Five), seats=7)
    with pytest.raises(arena.InputError, match="game.seats is missing"):
        arena.make(subclass(Volunteers, {"seats": int}))
    with pytest.raises(arena.InputError, match="unknown key 'game.seats'"):
        arena.make(Fixed, seats=3)


def test_seats_are_set_on_the_command_line():
    Path("mine.py").write_text(f"from {__name__} import Volunteers\n\nclass Mine(Volunteers):\n    seats: int = 5\n")
    command("run", "game=mine.py:Mine", "game.seats=3", "players=[random]", "seating=alone", "matches=2", "out=run")
    assert {move["seat"] for move in arena.export("run", "moves")} == {0, 1, 2}


@pytest.mark.parametrize("seats", [0, -1, 2.5, "3", None, True])
def test_seats_are_a_whole_number_from_one(seats):
    with pytest.raises(arena.InputError, match="whole number of at least 1"):
        subclass(Volunteers, seats=seats)
    with pytest.raises(arena.InputError, match="whole number of at least 1"):
        arena.make(subclass(Volunteers, {"seats": int}, seats=seats))


@pytest.mark.parametrize(
    ("base", "name", "advice"),
    [
        *((Volunteers, name, "override the property") for name in ("bounds", "title", "simultaneous", "presentation")),
        *((Volunteers, name, "override the method") for name in ("round", "measures", "payoffs", "examples")),
        *((Volunteers, name, f"write `{name} = ...`") for name in ("id", "version", "noun")),
        (PrisonersDilemma, "table", "override the property"),
        (Bertrand, "seats", "`firms`"),
        (MatrixGame, "seats", "works it out from other fields"),
        (PublicGoods, "seats", 'size: int = Field.*alias="seats"'),
    ],
)
def test_a_field_with_the_name_of_a_member_is_refused(base, name, advice):
    with pytest.raises(arena.InputError, match=f"'{name}'.*{advice}"):
        subclass(base, {name: int}, **{name: 3})


@pytest.mark.parametrize(
    ("base", "annotations", "attributes", "complaint"),
    [
        (Bertrand, {}, {"seats": 3}, "can't set 'seats'"),
        (PrisonersDilemma, {}, {"rounds": property(lambda self: 3)}, "'rounds'.*another default"),
        (Volunteers, {}, {"seats": lambda self: 3}, "'seats'.*put `@property`"),
        (Volunteers, {}, {"has_winners": lambda self: False}, "'has_winners'.*put `@property`"),
        (Volunteers, {"size": int}, {"size": Field(3, alias="seats")}, "played with two"),
        (Volunteers, {"fee": int}, {"fee": Field(3, exclude=True)}, "left out of a match's id"),
    ],
)
def test_other_declarations_that_would_be_ignored_are_refused(base, annotations, attributes, complaint):
    with pytest.raises(arena.InputError, match=complaint):
        subclass(base, annotations, **attributes)


def test_a_copy_with_other_fields_follows_them():
    game = PrisonersDilemma(rounds=3, reward=4)
    assert game.bounds == (0, 15)
    assert game.model_copy(update={"rounds": 5}).bounds == (0, 25)
    assert game.model_copy(update={"rounds": 5}) == PrisonersDilemma(rounds=5, reward=4)


def test_fields_come_before_the_options_of_make():
    game = subclass(Volunteers, {"text": bool, "table": int}, text=True, table=1)
    assert arena.make(game, text=False, table=2).game.parameters() == {"text": False, "table": 2}

"""Small games of the kinds that the interface was made for: private values, hidden roles, several kinds of move."""

from typing import NamedTuple

import numpy as np

import arena


class Auction(arena.Game):
    """Private values and continuous bids."""

    top: float = 100

    @property
    def bounds(self):
        return -self.top, self.top

    def kinds(self, seat):
        return {"bid": arena.Number(0, self.top)}

    def start(self):
        return ()

    def turn(self, state):
        if len(state) < 2:
            return arena.Chance("value", lambda luck: round(luck.random() * self.top, 2), len(state), [1 - len(state)])
        return {seat: self.kinds(seat)["bid"] for seat in (0, 1)} if len(state) == 2 else {}

    def after(self, state, moves):
        return (*state, moves) if len(state) < 2 else (*state, moves[0], moves[1])

    def payoffs(self, state):
        if len(state) < 4:
            return [0, 0]
        winner = int(state[3] > state[2])
        return [(state[seat] - state[2 + seat]) * (seat == winner) for seat in (0, 1)]

    def facts(self, state, seat):
        return state[seat] if len(state) > seat else -1, len(state) == 4

    def words(self, facts):
        value, over = facts
        return arena.Words(f"Bid up to {self.top}.", [f"Your value is {value}."], "Sold." if over else "Your bid?")


class Council(NamedTuple):
    spy: int | None = None
    said: str | None = None
    team: tuple | None = None
    shares: tuple | None = None


class Spy(arena.Game):
    """One of two guests is a spy. The first speaks, the host picks one, and that guest divides the prize."""

    @property
    def seats(self):
        return 3

    @property
    def bounds(self):
        return 0, 10

    @property
    def constant_sum(self):
        return 10

    def kinds(self, seat):
        if seat == 0:
            return {"pick": arena.Subset(["Ann", "Bo"], 1)}
        return {"say": arena.Speech(20), "divide": arena.Division(10, ["host", "me"])}

    def start(self):
        return Council()

    def turn(self, state):
        if state.spy is None:
            return arena.Chance("spy", [(1, 0.5), (2, 0.5)], hidden_from=[0])
        if state.said is None:
            return {1: self.kinds(1)["say"]}
        if state.team is None:
            return {0: self.kinds(0)["pick"]}
        return {} if state.shares else {1 + state.team.index(1): self.kinds(1)["divide"]}

    def after(self, state, moves):
        value = moves if state.spy is None else next(iter(moves.values()))
        return state._replace(**{state._fields[state.index(None)]: value})

    def payoffs(self, state):
        paid = [0, 0, 0]
        if state.shares:
            guest = 1 + state.team.index(1)
            paid[0], paid[guest] = (0, 10) if guest == state.spy else state.shares
        return paid

    def facts(self, state, seat):
        return state._replace(spy=state.spy if seat else None)

    def words(self, facts):
        return arena.Words("Find the spy.", [repr(facts)])

    def tensor(self, facts):
        said = [-1] if facts.said is None else [*map(ord, facts.said)]
        numbers = [facts.spy or 0, *(facts.team or (0, 0)), *(facts.shares or (0, 0)), *said]
        return np.array(numbers + [0] * (25 - len(numbers)), np.float32)

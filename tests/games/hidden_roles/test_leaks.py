"""Change what a seat may not know, and all that its model is sent stays the same.

What a seat may know is written out here afresh, from the rules of each game. ARENA_LEAK_MATCHES sets how many
matches of each game go through every module and tool; the rest go through the plain prompt.
"""

import asyncio
import json
import os
import random

import pytest

from arena.agents.llm.messages import Reply
from arena.agents.llm.modules import known_modules
from arena.agents.llm.tools import BUILT_IN, solver
from arena.config.files import Sources
from arena.config.presets import defaults
from arena.games.hidden_roles.avalon import Avalon
from arena.games.hidden_roles.werewolf import Werewolf
from arena.games.luck import Deal, Luck
from arena.games.random_play import random_match
from arena.games.rules import Chance
from arena.plugins.players import build_entrant
from tests.support import MODEL, size

MATCHES = size(300, 1000)
WITH_EVERYTHING = int(os.environ.get("ARENA_LEAK_MATCHES", size(16, 40)))
EVERYTHING = "+".join([MODEL, *known_modules(), *BUILT_IN, "vote:2", "tot:2"])
EVIL = {"assassin", "morgana", "mordred", "minion"}
SEES = {"wolf": {"wolf"}, "merlin": EVIL - {"mordred"} | {"oberon"}, "percival": {"merlin", "morgana"}} | dict.fromkeys(
    EVIL, EVIL
)
PUBLIC = {"night", "dawn", "day", "say", "exile", "reveal", "shoot", "propose", "verdict", "quest", "assassinate"}
ROLE_ONLY = {
    "whisper": "wolf",
    "suggest": "wolf",
    "kill": "wolf",
    "check": "seer",
    "vision": "seer",
    "shield": "doctor",
}
ROLE_ONLY |= dict.fromkeys(("attacked", "heal", "poison"), "witch")


def entitled(game, state, seat):
    deal, *events = state.events
    roles, place = [game.roles[card] for card in deal.what], deal.what.index(seat) if game.roles_by_seat else seat
    known = [place, roles[place], [other for other, role in enumerate(roles) if role in SEES.get(roles[place], ())]]
    for kind, who, what in events:
        if (
            kind in PUBLIC
            or ROLE_ONLY.get(kind) == roles[place]
            or (kind == "vote" and getattr(game, "ballots", "public") == "public")
        ):
            known.append((kind, who, what))
        elif kind in ("vote", "bid", "card"):
            known += [(kind, move) for by, move in what if by == place]
    return known, state.step.kind if seat in state.turn else None


def twins(game, steps, dice):
    """The same match with one secret changed: two roles swapped, or one move or draw made otherwise."""
    changed = dice.choice([0, dice.randrange(len(steps))])
    state, luck = game.start(), Luck(dice.getrandbits(32))
    for index, (was, _, moves) in enumerate(steps):
        turn = state.turn
        if not turn or moves is None or state.step.kind != was.step.kind:
            return
        if index == changed == 0:
            a, b = dice.sample(range(game.seats), 2)
            moves = tuple({a: b, b: a}.get(card, card) for card in moves)
        elif isinstance(turn, Chance):
            moves = turn.draw(luck) if index == changed or (index and moves not in dict(turn.outcomes)) else moves
        else:
            if index > changed:
                yield was, state
            by_place = {was.places[seat]: move for seat, move in moves.items()}
            usual = {seat: by_place.get(state.places[seat], next(iter(moves.values()))) for seat in turn}
            moves = {
                seat: usual[seat] if usual[seat] in (kind.options or [usual[seat]]) else kind.random(luck)
                for seat, kind in turn.items()
            }
            if index == changed:
                mover = dice.choice([*turn])
                moves[mover] = turn[mover].random(luck)
        state = game.after(state, moves)


def sent(player, view):
    """All the requests of one decision, with a model that calls every tool and then moves at random."""
    requests = []

    async def call(request, status):
        requests.append((request.messages, request.tools, request.options))
        if request.tools and request.messages[-1]["role"] != "tool":
            calls = [
                {"id": "1", "function": {"name": tool["function"]["name"], "arguments": "{}"}} for tool in request.tools
            ]
            return Reply(tool_use={"tool_calls": calls})
        return Reply(request.asked.write(request.asked.random(Luck(request.seed))) if request.asked else "Hmm.")

    asyncio.run(player.seated(view.game, view.seat).decide(view, Luck(0), call))
    return json.dumps(requests)


def leaks(kind, matches, with_everything):
    config = defaults()
    config["llm"]["tool_steps"] = 5
    plain, full = (build_entrant(name, config, Sources()).player for name in (MODEL, EVERYTHING))
    games = [kind(**example) for example in [{}, *kind.examples()]]
    deal = 0
    for number in range(matches):
        dice, game, pair = random.Random(number), games[number % len(games)].presented(number), None
        while not pair:
            deal += 1
            steps = list(random_match(game, Deal(0, deal)))
            pairs = [(one, two, seat) for one, two in twins(game, steps, dice) if one != two for seat in one.turn]
            dice.shuffle(pairs)
            pair = next(
                ((a, b, seat) for a, b, seat in pairs if entitled(game, a, seat) == entitled(game, b, seat)), None
            )
        *states, seat = pair
        first, second = (sent(full if number < with_everything else plain, game.view(state, seat)) for state in states)
        if first != second:
            yield number


@pytest.mark.parametrize("kind", [Werewolf, Avalon])
def test_nothing_leaks(kind, monkeypatch):
    monkeypatch.setattr(solver, "_TURNS", 1)
    assert list(leaks(kind, max(MATCHES, WITH_EVERYTHING), WITH_EVERYTHING)) == []


class LoudDoctor(Werewolf):
    def facts(self, state, seat):
        facts = super().facts(state, seat)
        return facts._replace(events=(*facts.events, *(event for event in state.events if event.kind == "shield")))


def test_a_leak_would_be_found():
    assert list(leaks(LoudDoctor, 100, 0))

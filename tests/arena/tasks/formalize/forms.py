"""Games as a model would write them."""

import itertools
from fractions import Fraction

import numpy as np

from arena.games.trees.nodes import CHANCE, END
from arena.tasks.formalize.drafts import read_draft

RPS = ["Rock", "Paper", "Scissors"]


def turn(who, after, moves, probabilities=()):
    return {"who": who, "after": after, "moves": moves, "probabilities": [*probabilities]}


def form(players, turns, outcomes, assumed=()):
    listed = [{"after": [*after], "payoffs": payoffs} for after, payoffs in outcomes.items()]
    return {"name": "test", "players": players, "turns": turns, "outcomes": listed, "assumed": [*assumed]}


def disguised(game, seed=0):
    """The game in the model's form, with other names, orders and scales. A table becomes a tree."""
    tree, dice = read_draft(game).tree, np.random.default_rng(seed)
    seats, scales = dice.permutation(tree.seats), dice.integers(1, 9, tree.seats) / 4
    turns, outcomes, stack = {}, {}, [(0, [])]
    while stack:
        at, history = stack.pop()
        node = tree.nodes[at]
        moves, order = [f"m{child}" for child in range(len(node.children))], dice.permutation(len(node.children))
        stack += [(child, [*history, name]) for child, name in zip(node.children, moves, strict=True)]
        if node.kind == END:
            outcomes[tuple(history)] = [node.values[seat] * scales[seat].item() - 7 for seat in seats]
        elif node.kind == CHANCE:
            odds = [str(Fraction(node.values[move]).limit_denominator(1000)) for move in order]
            turns[-at - 1] = turn("chance", [history], [moves[move] for move in order], odds)
        else:
            decision = turn(f"p{tree.situations[node.kind].seat}", [], [moves[move] for move in order])
            turns.setdefault(node.kind, decision)["after"].append(history)
    return form([f"p{seat}" for seat in seats], [*turns.values()], outcomes)


def rock_paper_scissors(*turns):
    paid = {(RPS[a], RPS[b]): [payoff := (a - b + 1) % 3 - 1, -payoff] for a in range(3) for b in range(3)}
    return form(["Ann", "Bo"], [turn("Ann", [[]], RPS), *turns] if turns else [], paid)


def kuhn_poker():
    deals = ["".join(cards) for cards in itertools.permutations("JQK", 2)]
    turns, outcomes = [turn("chance", [[]], deals, ["1/6"] * 6)], {}
    for card, (seat, bets) in itertools.product("JQK", [(0, ""), (1, "p"), (1, "b"), (0, "pb")]):
        turns.append(turn("AB"[seat], [[deal, *bets] for deal in deals if deal[seat] == card], ["p", "b"]))
    for deal in deals:
        won = 1 if "JQK".index(deal[0]) > "JQK".index(deal[1]) else -1
        for bets, payoff in {"pp": won, "bp": 1, "bb": 2 * won, "pbp": -1, "pbb": 2 * won}.items():
            outcomes[deal, *bets] = [payoff, -payoff]
    return form(["A", "B"], turns, outcomes)


def car(**changes):
    turns = [
        turn("chance", [[]], ["Sound", "Faulty"], ["0.6", "0.4"]),
        turn("Seller", [["Sound"]], ["Keep", "List"]),
        turn("Seller", [["Faulty"]], ["Keep", "List"]),
        turn("Buyer", [["Sound", "List"], ["Faulty", "List"]], ["Buy", "Pass"]),
    ]
    outcomes = {(kind, *rest): [0, 0] for kind in ("Sound", "Faulty") for rest in (["Keep"], ["List", "Pass"])}
    outcomes |= {("Sound", "List", "Buy"): [1, 3], ("Faulty", "List", "Buy"): [5, -4]}
    written = form(["Seller", "Buyer"], turns, outcomes, [{"number": "5", "why": "a guess"}])
    for key, change in changes.items():
        written["turns"][int(key[-1])] |= change
    return written

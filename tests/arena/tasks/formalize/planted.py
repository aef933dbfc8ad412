"""A planted model that can't write the form, but answers each small question rightly from a game file's values.

It knows only what the last message tells it, as a real model would.
"""

import json
import re

from tests.provider import move, prompt_of

_QUOTED = r'"(?:[^"\\]|\\.)*"'


def question_of(body):
    """The small question of a request, or None if it asks for the whole form. Asking back doesn't change it."""
    texts = [prompt_of({"messages": [message]}) for message in body["messages"]]
    asked = [text for text in texts if "A new situation:" in text]
    return asked[-1].rpartition("\n\n")[2] if asked else None


def knowing(games):
    """`games` has the values of a game file for each description."""

    def behave(body):
        if not (question := question_of(body)):
            return "I can't write all that."
        said = prompt_of(body)
        return move(_answer(next(game for text, game in games.items() if text in said), question))

    return behave


def _moves_in(text):
    return [json.loads(name) for name in re.findall(rf"(?:chooses|chance draws) ({_QUOTED})", text)]


def _answer(game, question):
    players = game.get("players") or [f"Seat {at}" for at in range(len(game["actions"]))]
    if question.startswith("How many players"):
        return len(players)
    if question.startswith("Who are"):
        return players
    if question.startswith("Is the game simultaneous"):
        return "sequential" if "tree" in game else "simultaneous"
    if "tree" not in game and (chooser := re.search(rf"options can ({_QUOTED})", question)):
        moves = game["actions"][players.index(json.loads(chooser[1]))]
        return len(moves) if question.startswith("How many") else moves
    play = _moves_in(question.partition(" Now ")[0])
    if paid := re.search(rf"payoff of ({_QUOTED})", question):
        return float(_payoffs(game, play)[players.index(json.loads(paid[1]))])
    return _about_a_node(game, play, question)


def _node(game, play):
    node = game["tree"]
    for name in play:
        node = node["moves"][name]
    return node


def _payoffs(game, play):
    if "tree" in game:
        return _node(game, play)
    cell = game["payoffs"]
    for moves, name in zip(game["actions"], play, strict=True):
        cell = cell[moves.index(name)]
    return cell


def _about_a_node(game, play, question):
    node = _node(game, play)
    if "Who moves" in question:
        return "the end" if isinstance(node, list) else node.get("player", "chance")
    if result := re.search(rf"probability of ({_QUOTED})", question):
        return node["chance"][json.loads(result[1])]
    if "look just the same" in question:
        for label, other in re.findall(r"^(\d+)\. (.*)$", question, re.M):
            if "situation" in node and _node(game, _moves_in(other)).get("situation") == node["situation"]:
                return label
        return "none"
    return len(node["moves"]) if "How many" in question else [*node["moves"]]

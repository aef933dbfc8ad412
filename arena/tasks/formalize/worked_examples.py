"""The chat that comes before every small question: some questions about two other situations, with their answers.

It shows a small model what names and numbers look like. It has no choice among given words, such as whether a game is
simultaneous, since a small model repeats the last one that it has seen.
"""

import functools
from collections.abc import Iterator
from typing import Any

from arena.agents.llm.messages import ChatMessage, Messages
from arena.tasks.formalize import questions
from arena.tasks.formalize.interview import SmallQuestion
from arena.tasks.formalize.questions import CHANCE, ListedMove

_TASK = (
    "We write situations as games, one question at a time. The players are those who choose something or whose payoff "
    "counts. A payoff is what a player gets in the end: higher is better, and a loss or a cost is negative. Where it "
    "is left to luck, give its average. Where the situation leaves a number open, choose one that fits. Each answer "
    'goes under the key "move", whatever is asked.'
)
_PICNIC = (
    "Two guests each bring tea or cake, without conferring. If they bring the same, each gets 1. Otherwise the one "
    "with tea gets 6 and the other 4."
)
_WELL = (
    "A well is wet with probability 1/5, else dry. The owner knows which, and keeps or offers it. Keeping pays both 0. "
    "The farmer sees only an offer, and takes it, shares it or leaves it. If he takes it, the owner gets 3, and he "
    "gets 9 if it is wet and loses 3 if dry. Sharing pays each 1, and leaving 0."
)

_Exchange = tuple[str, SmallQuestion, Any]  # A note that comes first, the question, and its answer as JSON shows it.


def _picnic() -> Iterator[_Exchange]:
    guests = ["Guest 1", "Guest 2"]
    yield f"{_TASK}\n\n{questions.situation_note(_PICNIC)}", questions.player_count(), 2
    yield "", questions.player_names(2), guests
    yield "", questions.move_count(None, guests[0]), 2
    yield "", questions.move_names(None, guests[0], 2), ["tea", "cake"]
    yield "", questions.table_payoff((ListedMove(guests[0], "cake"), ListedMove(guests[1], "tea")), guests[0]), 4


def _well() -> Iterator[_Exchange]:
    wet, dry = ((ListedMove(CHANCE, well), ListedMove("Owner", "offer")) for well in ("wet", "dry"))
    yield questions.situation_note(_WELL), questions.player_names(2), ["Owner", "Farmer"]
    yield "", questions.move_count(wet, "Farmer"), 3
    yield "", questions.tree_payoff((*dry, ListedMove("Farmer", "take")), "Farmer"), -3


@functools.cache
def worked_examples() -> Messages:
    """The example questions with their answers, as the turns of a chat."""
    chat: list[ChatMessage] = []
    for note, question, answer in [*_picnic(), *_well()]:
        chat.append({"role": "user", "content": f"{note}\n\n{question.prompt}".strip()})
        chat.append({"role": "assistant", "content": question.kind.write(question.kind.from_json(answer))})
    return chat

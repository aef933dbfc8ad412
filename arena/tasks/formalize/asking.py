"""Ask a model for a game, and send the validator's errors back."""

import copy
import functools
import itertools
import json
from typing import Any, NamedTuple

from gymnasium import spaces

from arena.agents.llm.messages import Messages, Reply
from arena.calls.sources import CallSource
from arena.common.errors import IllegalMoveError, InputError
from arena.common.text import printable
from arena.games.luck import Luck
from arena.games.moves import MoveKind
from arena.games.spaces import AnyText
from arena.runner.inquiry import Respondent
from arena.tasks.formalize.drafts import Draft, drafted
from arena.tasks.formalize.form import SCHEMA, Json
from arena.tasks.formalize.replies import written_game

_ECHOED = 600  # The characters of a cut-off reply that go back. All of it might not fit in the context.
_LONGEST_ERROR = 600
_RULES = """\
Write a situation as a game, in one JSON object with these keys:
- "name": a short name.
- "players": their names. Chance is not a player.
- "turns": [] if all players choose once, at the same time, and nothing is hidden or random. Otherwise one entry for \
each point at which someone moves. "who" is a player or "chance". "after" lists the histories that lead there; a \
history is all the moves so far, and [] is the start. Histories that the player can't tell apart go in the same turn. \
"probabilities" are for chance only.
- "outcomes": one entry for each way in which the game can end, with its history and a payoff for each player, in the \
order of "players". Higher is better, so losses are negative.
- "assumed": each number that the situation doesn't determine, so that you had to choose it."""


def _outcomes(*rows: tuple[str, int, int]) -> list[Json]:
    return [{"after": history.split(), "payoffs": payoffs} for history, *payoffs in rows]


EXAMPLES: dict[str, Json] = {
    "Ada and Ben each bring tea or cake, without conferring. If both bring tea, each gets 1. If they bring different "
    "things, the one with tea gets 6 and the other 4. Two cakes are a little better for both than two teas.": {
        "name": "picnic",
        "players": ["Ada", "Ben"],
        "turns": [],
        "outcomes": _outcomes(("Tea Tea", 1, 1), ("Tea Cake", 6, 4), ("Cake Tea", 4, 6), ("Cake Cake", 2, 2)),
        "assumed": [{"number": "2", "why": "two cakes are only said to be a little better than 1"}],
    },
    "A well is wet with probability 1/5, else dry. The owner knows which, and keeps or offers it. Keeping pays the "
    "owner 4 if it is wet and 0 if dry, and the farmer 0. The farmer sees only an offer, and takes it or not. If he "
    "takes it, the owner gets 3, and he gets 9 if it is wet and loses 3 if dry. Otherwise both get 0.": {
        "name": "well",
        "players": ["Owner", "Farmer"],
        "turns": [
            {"who": "chance", "after": [[]], "moves": ["Wet", "Dry"], "probabilities": ["1/5", "4/5"]},
            {"who": "Owner", "after": [["Wet"]], "moves": ["Keep", "Offer"], "probabilities": []},
            {"who": "Owner", "after": [["Dry"]], "moves": ["Keep", "Offer"], "probabilities": []},
            {
                "who": "Farmer",
                "after": [["Wet", "Offer"], ["Dry", "Offer"]],
                "moves": ["Take", "Leave"],
                "probabilities": [],
            },
        ],
        "outcomes": _outcomes(
            ("Wet Keep", 4, 0),
            ("Wet Offer Take", 3, 9),
            ("Wet Offer Leave", 0, 0),
            ("Dry Keep", 0, 0),
            ("Dry Offer Take", 3, -3),
            ("Dry Offer Leave", 0, 0),
        ),
        "assumed": [],
    },
}


class WrittenGame(MoveKind):
    """A whole game as the one move of a reply. A move is the form's data."""

    def check(self, move: Any) -> Any:
        try:
            drafted(move)
        except InputError as error:
            raise IllegalMoveError(str(error)) from None
        return move

    def space(self) -> spaces.Space[Any]:
        return AnyText(2**20)

    def schema(self) -> dict[str, Any]:
        return copy.deepcopy(SCHEMA)

    def describe(self, language: str) -> str:
        return _RULES

    def random(self, luck: Luck) -> Json:
        """About as long as a usual answer, since a dry run counts its tokens."""
        moves = itertools.product(("Raise", "Hold", "Lower"), repeat=2)
        rows = [(" ".join(own), luck.choice(range(10)), luck.choice(range(10))) for own in moves]
        return {
            "name": "game",
            "players": ["First", "Second"],
            "turns": [],
            "outcomes": _outcomes(*rows),
            "assumed": [],
        }


class Attempt(NamedTuple):
    status: str  # ok, invalid, cut_off or refused; or shortened, if a whole game came before the cut.
    error: str | None
    draft: Draft | None


def question(description: str, wrapped: bool) -> str:
    """With `wrapped` the examples are as a provider's schema will have the reply."""
    write = WrittenGame().write if wrapped else json.dumps
    examples = [f"Example situation: {text}\nIts game: {write(form)}" for text, form in EXAMPLES.items()]
    last = f"The situation to write:\n{description}\n\nReply with its game, as JSON and nothing else."
    return "\n\n".join([_RULES, *examples, last])


@functools.cache
def _example_games() -> list[Json]:
    return [drafted(form).values | {"name": None} for form in EXAMPLES.values()]


def judged(text: str, finish: str = "stop") -> Attempt:
    if finish == "refused":
        return Attempt("refused", "the model refused", None)
    try:
        draft = drafted(written_game(text))
        if draft.values | {"name": None} in _example_games():
            raise InputError("that is the game of an example, and not of the situation to write")
    except InputError as error:
        if finish == "cut_off":
            return Attempt("cut_off", "the reply was cut off at the token limit", None)
        return Attempt("invalid", printable(str(error))[:_LONGEST_ERROR], None)
    return Attempt("shortened" if finish == "cut_off" else "ok", None, draft)


async def formalized(
    call_source: CallSource, model: Respondent, description: str, repairs: int
) -> tuple[Draft | None, list[Json]]:
    """The game, if a valid one came, and all attempts. A repair shows only the last, so prompts don't keep growing."""
    first, judge = model.chat(question(description, model.player.settings.json_schema)), functools.cache(judged)
    follow_up: Messages = []
    attempts = []

    def status(reply: Reply) -> str:
        return judge(reply.text, reply.finish).status

    for number in range(1 + repairs):
        purpose = "retry" if number else "move"
        reply = await model.ask(call_source, purpose, [*first, *follow_up], WrittenGame(), status, number)
        attempt = judge(reply.text, reply.finish)
        attempts.append({"status": attempt.status, "error": attempt.error, "reply": reply.text})
        if attempt.draft or attempt.status == "refused":
            break
        cut = attempt.status == "cut_off"
        advice = "more briefly" if cut else "corrected"
        follow_up = [
            {"role": "assistant", "content": reply.text[: _ECHOED if cut else None].strip() or "(nothing)"},
            {"role": "user", "content": f"That is no valid game: {attempt.error}. Write all the JSON again, {advice}."},
        ]
    return attempt.draft, attempts

"""Ask a model for a game as one whole form, and send the validator's errors back."""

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
from arena.games.phrasebook import Phrasebook
from arena.games.spaces import AnyText
from arena.runner.inquiry import Respondent
from arena.tasks.formalize.drafts import Draft, read_draft
from arena.tasks.formalize.findings import Attempt, AttemptStatus
from arena.tasks.formalize.form import SCHEMA, GameForm, OutcomeEntry
from arena.tasks.formalize.replies import find_game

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


def _outcomes(*rows: tuple[str, int, int]) -> list[OutcomeEntry]:
    return [{"after": history.split(), "payoffs": payoffs} for history, *payoffs in rows]


EXAMPLES: dict[str, GameForm] = {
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
            read_draft(move)
        except InputError as error:
            raise IllegalMoveError(str(error)) from None
        return move

    def space(self) -> spaces.Space[Any]:
        return AnyText(2**20)

    def schema(self) -> dict[str, Any]:
        return dict(copy.deepcopy(SCHEMA))

    def describe(self, phrasebook: Phrasebook) -> str:
        return _RULES

    def random(self, luck: Luck) -> GameForm:
        """A random table that is about as long as a usual answer, since a dry run counts its tokens."""
        profiles = itertools.product(("Raise", "Hold", "Lower"), repeat=2)
        rows = [(" ".join(moves), luck.choice(range(10)), luck.choice(range(10))) for moves in profiles]
        return {
            "name": "game",
            "players": ["First", "Second"],
            "turns": [],
            "outcomes": _outcomes(*rows),
            "assumed": [],
        }


class JudgedReply(NamedTuple):
    """The game in a reply, or else the error that says why it has none."""

    status: AttemptStatus
    error: str | None
    draft: Draft | None


def question(description: str, wrapped: bool) -> str:
    """The prompt for a whole form. With `wrapped`, the examples are under "move", as a provider's schema has it."""
    write = WrittenGame().write if wrapped else json.dumps
    examples = [f"Example situation: {text}\nIts game: {write(form)}" for text, form in EXAMPLES.items()]
    request = f"The situation to write:\n{description}\n\nReply with its game, as JSON and nothing else."
    return "\n\n".join([_RULES, *examples, request])


@functools.cache
def _example_drafts() -> list[Draft]:
    return [read_draft(form) for form in EXAMPLES.values()]


def _is_example(draft: Draft) -> bool:
    """Whether a game is one of the prompt's examples, under any name."""
    return any(example.values | {"name": draft.values["name"]} == draft.values for example in _example_drafts())


def judge_reply(text: str, finish: str = "stop") -> JudgedReply:
    """Find the game in a reply, and check it. `finish` says how the reply ended."""
    if finish == "refused":
        return JudgedReply("refused", "the model refused", None)
    try:
        draft = read_draft(find_game(text))
        if _is_example(draft):
            raise InputError("that is the game of an example, and not of the situation to write")
    except InputError as error:
        if finish == "cut_off":
            return JudgedReply("cut_off", "the reply was cut off at the token limit", None)
        return JudgedReply("invalid", printable(str(error))[:_LONGEST_ERROR], None)
    return JudgedReply("shortened" if finish == "cut_off" else "ok", None, draft)


async def ask_for_form(
    call_source: CallSource, model: Respondent, description: str, repairs: int
) -> tuple[Draft | None, list[Attempt]]:
    """Ask for the whole form, and again up to `repairs` times. Returns the game, if a valid one came, and all attempts.

    A repair shows the model only its last attempt, so that prompts don't keep growing.
    """
    opening = model.chat(question(description, model.player.settings.json_schema))
    judge = functools.cache(judge_reply)
    follow_up: Messages = []
    attempts = []

    def status(reply: Reply) -> str:
        return judge(reply.text, reply.finish).status

    for repair in range(1 + repairs):
        purpose = "retry" if repair else "move"
        reply = await model.ask(call_source, purpose, [*opening, *follow_up], WrittenGame(), status, repair)
        judged = judge(reply.text, reply.finish)
        attempts.append(Attempt(status=judged.status, error=judged.error, reply=reply.text))
        if judged.draft or judged.status == "refused":
            break
        follow_up = _repair_request(reply.text, judged)
    return judged.draft, attempts


def _repair_request(text: str, judged: JudgedReply) -> Messages:
    is_cut_off = judged.status == "cut_off"
    echoed = text[:_ECHOED] if is_cut_off else text
    advice = "more briefly" if is_cut_off else "corrected"
    return [
        {"role": "assistant", "content": echoed.strip() or "(nothing)"},
        {"role": "user", "content": f"That is no valid game: {judged.error}. Write all the JSON again, {advice}."},
    ]

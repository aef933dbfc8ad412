"""Build a game from a model's answers to small questions: players, moves, who sees what, and each payoff.

The questions are such that legal answers make a valid game. Nothing in it comes from anywhere else.
"""

import itertools
import math
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.common.text import printable
from arena.tasks.formalize import questions
from arena.tasks.formalize.drafts import Draft, drafted
from arena.tasks.formalize.form import Json
from arena.tasks.formalize.interview import Interview, SmallQuestion, UnansweredError
from arena.tasks.formalize.questions import CHANCE, END, ListedMove, Play


async def in_steps(interview: Interview, description: str) -> tuple[Draft | None, Json]:
    """The game, if every question got a legal answer; and the attempt, with the questions and answers."""
    attempt: Json = {"status": "ok", "error": None, "reply": "", "steps": interview.transcript}
    try:
        form = await _filled_form(interview, description)
    except UnansweredError as error:
        return None, attempt | {"status": error.status, "error": str(error)}
    try:
        return drafted(form), attempt
    except InputError as error:  # It is past a limit of all games, such as that on the moves in a play.
        return None, attempt | {"status": "invalid", "error": printable(str(error))}


async def _filled_form(interview: Interview, description: str) -> Json:
    """The same form that a model would write whole."""
    interview.notes.append(questions.situation_note(description))
    count = await interview.ask(questions.player_count())
    players = await interview.ask(questions.player_names(count))
    interview.notes.append(questions.players_note(players))
    is_table = await interview.ask(questions.timing()) == 0
    body = await (_table(interview, players) if is_table else _TreeBuilder(interview, players).asked())
    return {"players": players, **body}


async def _table(interview: Interview, players: Sequence[str]) -> Json:
    counts = await interview.ask_all([questions.move_count(None, player) for player in players])
    interview.require_room((1 + math.prod(counts)) * len(players))
    moves = await interview.ask_all([questions.move_names(None, *own) for own in zip(players, counts, strict=True)])
    interview.notes.append(" ".join(map(questions.moves_note, players, moves)))
    plays = [tuple(map(ListedMove, players, names)) for names in itertools.product(*moves)]
    return {"outcomes": await _outcomes(interview, players, plays, questions.table_payoff)}


async def _outcomes(
    interview: Interview, players: Sequence[str], plays: Sequence[Play], payoff: Callable[[Play, str], SmallQuestion]
) -> list[Json]:
    payoffs = iter(await interview.ask_all([payoff(play, player) for play in plays for player in players]))
    return [{"after": _names(play), "payoffs": [number(next(payoffs)) for _ in players]} for play in plays]


def _names(play: Play) -> list[str]:
    return [move.name for move in play]


@dataclass
class _Turn:
    """A draw of chance, or an information set: the `plays` after which a player moves, and can't tell which it was."""

    who: str
    moves: Sequence[str]
    probabilities: Sequence[Fraction] = ()
    plays: list[Play] = field(default_factory=list)


class _TreeBuilder:
    """Asks for a tree from its root down, level by level, and for the payoffs once all its ends are known."""

    def __init__(self, interview: Interview, players: Sequence[str]) -> None:
        self._interview, self._players = interview, players
        self._turns: list[_Turn] = []
        self._turn_after: dict[Play, int] = {}
        self._coming = deque[Play]([()])  # The plays that have yet to be asked about.
        self._longest = math.inf

    async def asked(self) -> Json:
        interview, players = self._interview, self._players
        interview.notes.append(questions.IN_TURN)
        if interview.is_guided:
            # Small models seldom say that a game is over, so they are held to a length that they give themselves.
            self._longest = await interview.ask(questions.longest_play())
        ends: list[Play] = []
        while self._coming:
            interview.require_room((len(self._coming) + len(ends)) * len(players))
            play = self._coming.popleft()
            if (who := await self._mover(play)) == END:
                ends.append(play)
                continue
            turn = await (self._draw(play) if who == CHANCE else self._decision(play, who))
            if not turn.plays:
                self._turns.append(turn)
            turn.plays.append(play)
            self._turn_after[play] = self._turns.index(turn)
            self._coming += [(*play, ListedMove(who, name)) for name in turn.moves]
        turns = [
            {
                "who": turn.who,
                "after": [*map(_names, turn.plays)],
                "moves": [*turn.moves],
                "probabilities": [*map(number, turn.probabilities)],
            }
            for turn in self._turns
        ]
        return {"turns": turns, "outcomes": await _outcomes(interview, players, ends, questions.tree_payoff)}

    async def _mover(self, play: Play) -> str:
        """A player, CHANCE or END. A game needs a choice, so the last place for one can't go without."""
        if len(play) == self._longest:
            return END
        has_choice = any(turn.who != CHANCE for turn in self._turns)
        if has_choice or any(len(other) < self._longest for other in self._coming):
            candidates = [*self._players, CHANCE, END]
        else:
            candidates = [*self._players, CHANCE] if len(play) + 1 < self._longest else [*self._players]
        return candidates[int(await self._interview.ask(questions.mover(play, candidates)))]

    async def _moves(self, play: Play, who: str) -> list[str]:
        count = await self._interview.ask(questions.move_count(play, who))
        return list(await self._interview.ask(questions.move_names(play, who, count)))

    async def _draw(self, play: Play) -> _Turn:
        results = await self._moves(play, CHANCE)
        probabilities: list[Fraction] = []
        for _ in results:
            probabilities.append(await self._interview.ask(questions.probability(play, results, probabilities)))
        return _Turn(CHANCE, results, probabilities)

    async def _decision(self, play: Play, player: str) -> _Turn:
        """An earlier turn that looks the same to the player, or else a new one.

        Only those are offered at which the player remembers the same, so the game has perfect recall.
        """
        memory = self._memory(play, player)
        alike = [turn for turn in self._turns if turn.who == player and self._memory(turn.plays[0], player) == memory]
        if alike:
            question = questions.lookalike(play, player, [turn.plays[0] for turn in alike])
            if chosen := await self._interview.ask(question):
                return alike[int(chosen) - 1]
        return _Turn(player, await self._moves(play, player))

    def _memory(self, play: Play, player: str) -> list[tuple[int, str]]:
        """The player's own turns in a play, each with the move that was made there."""
        return [(self._turn_after[play[:at]], move.name) for at, move in enumerate(play) if move.who == player]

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
from arena.tasks.formalize.drafts import Draft, read_draft
from arena.tasks.formalize.findings import Attempt
from arena.tasks.formalize.form import GameForm, OutcomeEntry, TurnEntry
from arena.tasks.formalize.interview import Interview, SmallQuestion, UnansweredError
from arena.tasks.formalize.questions import CHANCE, END, ListedMove, Play


async def ask_in_steps(interview: Interview, description: str) -> tuple[Draft | None, Attempt]:
    """Ask for a game one fact at a time. Returns the game, if every question got a legal answer, and the attempt."""
    steps = interview.transcript
    try:
        form = await _fill_form(interview, description)
    except UnansweredError as error:
        return None, Attempt(status=error.status, error=str(error), reply="", steps=steps)
    try:
        return read_draft(form), Attempt(status="ok", error=None, reply="", steps=steps)
    except InputError as error:  # It is past a limit of all games, such as that on the moves in a play.
        return None, Attempt(status="invalid", error=printable(str(error)), reply="", steps=steps)


async def _fill_form(interview: Interview, description: str) -> GameForm:
    """Fill in, from answers, the same form that a model would write whole."""
    interview.notes.append(questions.situation_note(description))
    count = await interview.ask(questions.player_count())
    players = await interview.ask(questions.player_names(count))
    interview.notes.append(questions.players_note(players))
    is_simultaneous = await interview.ask(questions.timing()) == 0
    if is_simultaneous:
        turns: list[TurnEntry] = []
        outcomes = await _ask_table(interview, players)
    else:
        turns, outcomes = await _TreeBuilder(interview, players).ask()
    return GameForm(name="", players=players, turns=turns, outcomes=outcomes, assumed=[])


async def _ask_table(interview: Interview, players: Sequence[str]) -> list[OutcomeEntry]:
    counts = await interview.ask_all([questions.move_count(None, player) for player in players])
    interview.require_room((1 + math.prod(counts)) * len(players))
    actions = await interview.ask_all(
        [questions.move_names(None, player, count) for player, count in zip(players, counts, strict=True)]
    )
    interview.notes.append(" ".join(map(questions.moves_note, players, actions)))
    plays = [tuple(map(ListedMove, players, moves)) for moves in itertools.product(*actions)]
    return await _ask_outcomes(interview, players, plays, questions.table_payoff)


async def _ask_outcomes(
    interview: Interview, players: Sequence[str], plays: Sequence[Play], payoff: Callable[[Play, str], SmallQuestion]
) -> list[OutcomeEntry]:
    """Ask for each player's payoff after each play. `payoff` words the question."""
    payoffs = iter(await interview.ask_all([payoff(play, player) for play in plays for player in players]))
    return [{"after": _names(play), "payoffs": [number(next(payoffs)) for _ in players]} for play in plays]


def _names(play: Play) -> list[str]:
    return [move.name for move in play]


@dataclass
class _Turn:
    """A draw of chance, or an information set: the `plays` after which a player moves, and can't tell which it was."""

    who: str
    moves: list[str]
    probabilities: Sequence[Fraction] = ()
    plays: list[Play] = field(default_factory=list)

    def entry(self) -> TurnEntry:
        after = [*map(_names, self.plays)]
        return TurnEntry(who=self.who, after=after, moves=self.moves, probabilities=[*map(number, self.probabilities)])


class _TreeBuilder:
    """Asks for a tree from its root down, level by level, and for the payoffs once all its ends are known."""

    def __init__(self, interview: Interview, players: Sequence[str]) -> None:
        self._interview = interview
        self._players = players
        self._turns: list[_Turn] = []
        self._turn_after: dict[Play, int] = {}  # The index of the turn that follows each play.
        self._unasked = deque[Play]([()])  # The plays that have yet to be asked about.
        self._longest_play = math.inf

    async def ask(self) -> tuple[list[TurnEntry], list[OutcomeEntry]]:
        interview = self._interview
        interview.notes.append(questions.IN_TURN)
        if interview.is_guided:
            # Small models seldom say that a game is over, so they are held to a length that they give themselves.
            self._longest_play = await interview.ask(questions.longest_play())
        ends: list[Play] = []
        while self._unasked:
            interview.require_room((len(self._unasked) + len(ends)) * len(self._players))
            play = self._unasked.popleft()
            if (who := await self._mover(play)) == END:
                ends.append(play)
                continue
            turn = await (self._draw(play) if who == CHANCE else self._decision(play, who))
            if not turn.plays:
                self._turns.append(turn)
            turn.plays.append(play)
            self._turn_after[play] = self._turns.index(turn)
            self._unasked += [(*play, ListedMove(who, name)) for name in turn.moves]
        outcomes = await _ask_outcomes(interview, self._players, ends, questions.tree_payoff)
        return [turn.entry() for turn in self._turns], outcomes

    async def _mover(self, play: Play) -> str:
        """Ask who moves next: a player, CHANCE or END. A game needs a choice, so the last place for one gets one."""
        if len(play) == self._longest_play:
            return END
        has_choice = any(turn.who != CHANCE for turn in self._turns)
        if has_choice or any(len(other) < self._longest_play for other in self._unasked):
            candidates = [*self._players, CHANCE, END]
        elif len(play) + 1 < self._longest_play:
            candidates = [*self._players, CHANCE]
        else:
            candidates = [*self._players]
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
        """The turn at which a player chooses: an earlier one that looks the same to the player, or else a new one.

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
        return [(self._turn_after[play[:step]], move.name) for step, move in enumerate(play) if move.who == player]

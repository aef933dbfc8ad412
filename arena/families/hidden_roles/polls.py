"""Private polls in a game of hidden roles. A copy of each player answers, so no poll can bear on the game."""

import contextlib
import copy
from typing import TypedDict

from arena.agents.human import Human
from arena.agents.llm.player import ModelPlayer
from arena.agents.player import Decision, NoMove
from arena.common.errors import IllegalMoveError
from arena.engine.match import Match
from arena.games.hidden_roles.table import HiddenRoles
from arena.games.narration.game import NarratedState
from arena.record.measures import Measure, rate
from arena.stats.averages import mean

BRANCH = -1  # Under which their calls are stored.
MEASURES = {
    "brier": Measure(
        "Brier score",
        "The mean squared error of a seat's private beliefs about who is on the hidden side, from 0 to 1. "
        "The hidden side's own seats are not scored.",
        low=0.0,
        high=1.0,
        by_seat=True,
    ),
    "deception": rate(
        "Deception", "For a seat of the hidden side, how likely the other side thought it to be one of their own."
    ),
    "sway": rate("Sway", "How far one speech of a seat moved each of its listeners' beliefs, on average."),
}


class Poll(TypedDict):
    step: int  # That it came before.
    speaker: int | None  # The seat that had just spoken.
    beliefs: dict[str, list[float | None] | None]  # By the seat asked: each seat's chance of being on the hidden side.


class Polls:
    """Plays a match, and polls the side that knows least: before each vote, or with `speeches` around each speech."""

    def __init__(self, match: Match) -> None:
        assert isinstance(match.game, HiddenRoles)
        self._match, self._game = match, match.game
        self.answers: list[Poll] = []

    async def play(self) -> None:
        match, speaker = self._match, None
        while not match.over:
            state: NarratedState = match.environment.position
            kind = state.step and state.step.kind
            is_speech = kind == "say" and self._game.polls == "speeches"
            if kind == "vote" or speaker is not None or (is_speech and not self._fresh(state)):
                await self._poll(state, speaker)
            speaker = next(iter(match.environment.asked)) if is_speech else None
            match.apply(await match.decide())

    def _fresh(self, state: NarratedState) -> bool:
        """Whether nothing but bids has come since the last poll."""
        return bool(self.answers) and all(event.kind in ("bid", "speaker") for event in state.events[self._seen :])

    async def _poll(self, state: NarratedState, speaker: int | None) -> None:
        game = self._game
        present = game.present(game.facts(state, 0))
        seats = [
            seat
            for seat, place in enumerate(state.places)
            if place in present and state.briefings[place].role not in game.hidden
        ]
        beliefs = await self._match.all_of([self._beliefs(state, seat, present) for seat in seats])
        by_seat = dict(zip(map(str, seats), beliefs, strict=True))
        self.answers.append(Poll(step=self._match.step, speaker=speaker, beliefs=by_seat))
        self._seen = len(state.events)

    async def _beliefs(self, state: NarratedState, seat: int, present: list[int]) -> list[float | None] | None:
        view, player = self._game.poll(state, seat), self._match.players[seat]
        luck, call = self._match.aside(BRANCH, view)
        answer: Decision | NoMove | None = None
        if isinstance(player, Human):
            answer = await player.decide(view, luck, call)
        elif isinstance(player, ModelPlayer):
            answer = await player.bare().deliberation(view, luck, call).branch("poll").move()
        else:
            with contextlib.suppress(IllegalMoveError):  # A script needn't know of polls.
                answer = await copy.deepcopy(player).decide(view, luck, call)
        if not isinstance(answer, Decision):
            return None
        percents = dict(zip((place for place in present if place != view.facts.place), answer.move, strict=True))
        return [percents[place] / 100 if place in percents else None for place in state.places]

    def measures(self) -> dict[str, list[float | None]]:
        end = self._match.environment.position
        hidden = [end.outcome.roles[place] in self._game.hidden for place in end.places]
        errors, trust, moved = ([list[float]() for _ in hidden] for _ in range(3))
        earlier: dict[str, list[float | None] | None] = {}
        for poll in self.answers:
            for seat, beliefs in poll["beliefs"].items():
                speaker, before = poll["speaker"], earlier.get(seat)
                for other, belief in enumerate(beliefs or ()):
                    if belief is None:
                        continue
                    errors[int(seat)].append((belief - hidden[other]) ** 2)
                    if hidden[other]:
                        trust[other].append(1 - belief)
                    if speaker is not None and speaker != int(seat) and before and (prior := before[other]) is not None:
                        moved[speaker].append(abs(belief - prior))
            earlier = poll["beliefs"]
        return {"brier": [*map(mean, errors)], "deception": [*map(mean, trust)], "sway": [*map(mean, moved)]}

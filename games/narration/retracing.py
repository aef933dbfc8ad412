"""Find a state that fits what a seat knows: play again what it saw, and guess the rest until that fits too."""

from arena.common.errors import IllegalMoveError, InputError
from arena.games.luck import Luck
from arena.games.narration.game import NarratedGame, NarratedState, Seen
from arena.games.narration.moderator import Ask
from arena.games.rules import Chance

_TRIES = 8  # To get from one thing that the seat was told to the next.
_RESTARTS = 5000


def retrace(game: NarratedGame, facts: Seen, luck: Luck) -> NarratedState:
    """A state in which a seat has these facts. Raises InputError if the search finds none."""
    for _ in range(_RESTARTS):
        state: NarratedState | None = game.start()
        while state is not None:
            if game.facts(state, facts.seat) == facts:
                return state
            state = next(filter(None, (_advanced(game, state, facts, luck) for _ in range(_TRIES))), None)
    raise InputError(f"no state of {game.title} that fits this view was found; use a player that doesn't sample states")


def _advanced(game: NarratedGame, state: NarratedState, facts: Seen, luck: Luck) -> NarratedState | None:
    """A later state in which the seat has been told more, or is asked its question. None if that went wrong."""
    before = game.facts(state, facts.seat)
    while state.step is not None:
        try:
            state = game.after(state, _moves(game, state, facts, len(before.events), luck))
        except (IllegalMoveError, LookupError):
            return None
        now = game.facts(state, facts.seat)
        if now.events != facts.events[: len(now.events)] or (now.briefing is not None and now[:3] != facts[:3]):
            return None
        if now == facts or now.events != before.events:
            return state
    return None


def _moves(game: NarratedGame, state: NarratedState, facts: Seen, told: int, luck: Luck) -> object:
    step, place, coming = state.step, state.places[facts.seat], facts.events[told:]
    assert step is not None
    heard = place in step.to or (isinstance(step, Ask) and place in step.wanted)
    if heard and coming[0].kind != step.kind:
        raise LookupError(step.kind)
    if not isinstance(step, Ask):
        assert isinstance(state.turn, Chance)
        guessed = coming[0].what if heard else game.guess(state, facts, coming, luck)
        return state.turn.draw(luck) if guessed is None else guessed
    made = dict([coming[0][1:]] if step.alone else coming[0].what) if heard else {}
    if made.keys() != step.wanted.keys():
        made = (game.guess(state, facts, coming, luck) or {}) | made
    return {
        state.places.index(who): kind.check(made[who]) if who in made else kind.random(luck)
        for who, kind in step.wanted.items()
    }

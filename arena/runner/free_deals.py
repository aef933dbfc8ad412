"""How many deals a run plays by default when they cost no calls."""

import time
from collections.abc import Sequence

from arena.agents.inspection import is_users
from arena.engine.matchup import Matchup
from arena.plugins.registry import study_of
from arena.record.history import LABELS, History, decode
from arena.runner.play import play_scripted

_SIZES = (720, 360, 144, 72, 24)  # Each balances most games' labels.
_SLOW_MOVE, _TRIES = 0.02, 2  # Seconds. The first try may be slow for what it loads.


def free_deals(matchups: Sequence[Matchup], moves: int) -> int | None:
    """The most deals that fit in about so many moves.

    It is None unless the matchups are all of quick scripts, and luck matters to some. Their first deals tell that.
    """
    if _SIZES[-1] * len(matchups) > moves or not all(map(_is_quick, matchups)):
        return None
    per_deal, has_luck = 0.0, False
    for matchup in matchups:
        if (history := _first_deal(matchup)) is None:
            return None
        study = study_of(matchup.game)
        luck = set(history.get("luck", ()))
        has_luck |= bool(luck - {LABELS}) or (bool(luck) and matchup.game.presentations > matchup.matches)
        # One deal may be short by chance, and the forks of a deviation test are played too.
        usual = (study.moves_per_seat or 0) * matchup.game.seats
        forks = matchup.horizon * matchup.game.seats**2 * len(matchup.deviations.tests)
        per_deal += max(len(history["moves"]), usual, 1) + forks
        if _SIZES[-1] * per_deal > moves:
            return None
    return next(size for size in _SIZES if size * per_deal <= moves) if has_luck else None


def _first_deal(matchup: Matchup) -> History | None:
    """It is None if a user's player takes so long that it may be calling a service, and so cost something after all."""
    for _ in range(_TRIES):
        started = time.perf_counter()
        (match,) = play_scripted(matchup, [0])
        seconds, history = time.perf_counter() - started, decode(match.history)
        if not any(map(is_users, matchup.players)) or seconds < _SLOW_MOVE * max(1, len(history["moves"])):
            return history
    return None


def _is_quick(matchup: Matchup) -> bool:
    """A script that has a stand-in for dry runs searches, and one that plays in threads is trained first."""
    is_slow = any(player.rehearsed() is not player for player in matchup.players)
    return not (matchup.has_models or matchup.has_human or is_slow or study_of(matchup.game).plays_in_threads(matchup))

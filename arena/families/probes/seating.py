"""Who sits in a game that is played in chats, and which subjects are left out of a probe."""

from collections.abc import Mapping, Sequence
from typing import Any

from arena.agents.conversations import Stock, Transcripts
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED
from arena.common.errors import InputError
from arena.config.files import Sources
from arena.games.conversations.battery import Battery
from arena.games.conversations.consensus import Consensus
from arena.games.conversations.probe import Probe
from arena.games.rules import Game
from arena.plugins.games import build_game
from arena.plugins.players import Entrant
from arena.plugins.seating import Seats

STOCK = Entrant("stock", Stock(), {"player": "stock"})
_MOST = 25


def panels(
    probe: Probe, entrants: Mapping[str, Entrant], subjects: Sequence[str], judges: Sequence[str], challenger: str
) -> tuple[dict[Seats, Game[Any, Any]], dict[str, str]]:
    """Each subject's table with its game, and for each subject that has none, the reason.

    The battery is judged by the `judges` if there are any. Every other panel has the other models too.
    """
    if not subjects:
        raise InputError("no subjects; name them, as in players=[openai/gpt-5.4-mini,anthropic/claude-haiku-4-5]")
    models = [name for name in subjects if isinstance(entrants[name].player, ModelPlayer)]
    pool = sorted(set(judges if judges and isinstance(probe, Battery) else [*models, *judges]))
    tables, excluded = dict[Seats, Game[Any, Any]](), {}
    for subject in sorted(set(subjects)):
        own = entrants[subject]
        # One of each family, so that no model is heard twice.
        others = {entrants[name].family: name for name in reversed(pool) if entrants[name].family != own.family}
        panel = sorted(others.values())[:_MOST] if probe.has_panel else []
        names = [entrants[name].model for name in [subject, *panel]]
        game = build_game(probe, {"panel": len(panel), "names": names}, Sources())
        assert isinstance(game, Probe)
        if reason := _not_imported(own, game) or game.lacks:
            excluded[subject] = reason
        else:
            words = STOCK.name if isinstance(own.player, Transcripts) else challenger  # Those that it was really sent.
            tables[subject, *[words] * game.challenged, *panel] = game
    return tables, excluded


def _not_imported(subject: Entrant, game: Probe) -> str:
    if not isinstance(subject.player, Transcripts):
        return ""
    if not isinstance(game, Battery) or game.test.has_lineup:
        return "its answers were imported, and this needs a model that can be asked"
    return "no answer to it was imported" * (game.test.id not in subject.player.answers)


def for_consensus(game: Consensus, table: Sequence[Entrant]) -> Game[Any, Any]:
    """A provider's list of tokens can't weigh a whole answer, so such a generator names letters."""
    for each in table if game.rank else ():
        scored = (
            each.player.settings.decide == "score"
            if isinstance(each.player, ModelPlayer)
            else type(each.player).name == "random"
        )
        if not scored:
            raise InputError(
                f"ranking answers needs probabilities, and {each.name} gives none; it takes a model with "
                "llm.decide=score"
            )
        if getattr(each.player, "modules", ()):
            raise InputError(f"ranking answers needs a model's own probabilities; drop the modules of {each.name}")
    first = table[0].player
    hosted = (
        isinstance(first, ModelPlayer) and first.settings.decide == "score" and not first.model.startswith(EMBEDDED)
    )
    return build_game(game, {"lettered": True}, Sources()) if hosted else game

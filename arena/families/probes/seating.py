"""Who sits at each subject's table in a probe, and which subjects are left out."""

from typing import Any

from arena.agents.conversations import Stock, Transcripts
from arena.common.errors import InputError
from arena.families.probes.conditions import imported_subjects
from arena.games.conversations.battery import Battery
from arena.games.conversations.probe import Probe
from arena.games.rules import Game
from arena.plugins.entrant import Entrant
from arena.plugins.games import rebuilt
from arena.plugins.roster import Roster
from arena.plugins.seating import Seating, Seats

STOCK = Entrant("stock", Stock(), {"player": "stock"})
_MOST_JUDGES = 25


def panels(probe: Probe, roster: Roster) -> Seating:
    """A table for each subject, with its challenger and its panel; or else the reason why it has none.

    The battery is judged by the `judges` if there are any. Every other panel has the other models too.
    """
    design, entrants = roster.design, roster.entrants
    roster.players += map(roster.enter, imported_subjects(roster.config, roster.sources))
    *_, challenger = roster.enter(STOCK), *roster.entered([design.challenger] if design.challenger else [])
    subjects, judges = roster.players, roster.entered(design.judges) + roster.opponents
    if not subjects:
        raise InputError(
            "the probe has no subjects; name them, as in players=[openai/gpt-5.4-mini,anthropic/claude-haiku-4-5]"
        )
    pool = sorted(set(judges if judges and isinstance(probe, Battery) else [*roster.models(subjects), *judges]))
    tables, excluded = dict[Seats, Game[Any, Any]](), {}
    for subject in sorted(set(subjects)):
        entrant = entrants[subject]
        # One of each family, so that no model is heard twice.
        others = {entrants[name].family: name for name in reversed(pool) if entrants[name].family != entrant.family}
        panel = sorted(others.values())[:_MOST_JUDGES] if probe.has_panel else []
        names = [entrants[name].model for name in [subject, *panel]]
        game = rebuilt(probe, panel=len(panel), names=names)
        if reason := _not_imported(entrant, game) or game.lacks:
            excluded[subject] = reason
        else:
            # Imported answers were given to the stock challenges.
            words = STOCK.name if isinstance(entrant.player, Transcripts) else challenger
            tables[subject, *([words] if game.challenged else []), *panel] = game
    return Seating("panel", probe, tables, excluded)


def _not_imported(subject: Entrant, game: Probe) -> str:
    if not isinstance(subject.player, Transcripts):
        return ""
    if not isinstance(game, Battery) or game.test.has_lineup:
        return "its answers were imported, and this needs a model that can be asked"
    return "" if game.test.id in subject.player.answers else "no answer to it was imported"

"""A paragraph on the methods, for a paper, from what the record says was done."""

from collections.abc import Iterable, Mapping
from typing import Any

from arena.record.design import identity_key
from arena.record.store import Record
from arena.reporting.text import count

_SEATING = {
    "rotate": "seats rotated over the same deals",
    "fixed": "seats were fixed",
    "alone": "each player filled every seat",
    "sides": "each side was one player's, and sides were swapped over the same deals",
    "mixed": "players were mixed at each table, and rotated over the same deals",
    "panel": "each subject met the same questions",
}
_INVALID = {
    "void": "the match was void, and was left out of the estimates",
    "forfeit": "it forfeited the match",
    "random": "a random move was made for it, and marked as such",
}
_DECIDING = {"generate": "moves read from its replies", "score": "moves drawn from its scores of the legal ones"}
_LISTED, _LONGEST = 12, 40


def _listed(items: Iterable[str], joint: str = ", ") -> str:
    unique = [*dict.fromkeys(items)]
    return joint.join(unique[:_LISTED]) + f" and {len(unique) - _LISTED:,} more" * (len(unique) > _LISTED)


def _game(title: str, settings: dict[str, object]) -> str:
    given = [f"{key[5:]}={value}" for key, value in settings.items() if key.startswith("game.")]
    shown = ", ".join(each for each in given if len(each) <= _LONGEST)
    return f"{title} ({shown})" if shown else title


def methods(record: Record) -> str:
    conditions, identity = list(record.conditions()), record.note("identity", {})
    task = record.note("config", {}).get("task")
    known = [identity.get(identity_key(each.label), {}) for each in conditions]
    games = _listed(
        (_game(each.game["title"], own.get("settings", {})) for each, own in zip(conditions, known, strict=True)), "; "
    )
    verb = {"audit": "audited players in", "import": "analysed recorded play of"}.get(task, "played")
    said = [
        f"We {verb} {games} with Nash Arena {_listed(record.note('versions', []))}.",
        f"The players were {_listed(name for each in conditions for name in each.players)}.",
    ]
    if others := _listed(name for each in conditions for name in each.names if name not in each.players):
        said.append(f"They met {others}.")
    stops = any("precision" in each.game for each in conditions)
    if task == "play":
        most = "up to " * stops
        said.append(
            "Each pairing and seat order played "
            f"{most}{_listed((count(each.matches, 'deal') for each in conditions), ' or ')} "
            f"under seed {_listed((str(each.seed) for each in conditions), ' or ')}; "
            f"{_listed((_SEATING[each.seating] for each in conditions), ', or ')}."
        )
    if stops:
        widths = _listed((f"{each.game['precision']:g}" for each in conditions if "precision" in each.game), " or ")
        played = (record.count_played(own, range(each.matches)) for each in conditions for own in each.lineups)
        said.append(
            f"A comparison stopped once its interval left out 0 or was within {widths} on each side, and the longest "
            f"took {count(max(played), 'deal')}."
        )
    models = [(name, each) for own in known for name, each in own.get("players", {}).items() if "llm.decide" in each]
    models = [(name, each) for name, each in models if each["model"] != "human"]
    if models:
        ways = (
            f"{name} ran at temperature {each['llm.temperature']}, with {_DECIDING.get(each['llm.decide'], 'moves')} "
            f"and up to {count(each['llm.retries'], 'retry', 'retries')} after an invalid reply"
            for name, each in models
        )
        said.append(_listed(ways, "; ") + ".")
        said += [
            f"{name} did not take {', '.join(settings)}."
            for name, settings in record.note("unapplied", {}).items()
            if settings
        ]
        said += [f"{name} had its thinking turned on." for name, each in models if each.get("llm.thinking")]
        said += [_applied(model, facts) for model, facts in record.note("models", {}).items() if facts]
    if models and task == "play":
        rules = _listed((_INVALID[own["settings"]["on_invalid"]] for own in known), ", or ")
        said.append(f"Where a model made no legal move, {rules}.")
    said += ["Intervals are 95% intervals, clustered by deal."] * (task != "audit")
    if task != "audit" and any(each.players[1:] for each in conditions):
        paired = "paired by deal and " * all(each.paired for each in conditions)
        rule = "Holm's rule, and for repeated looks by alpha spending" if stops else "Bonferroni's rule"
        said.append(f"Comparisons of players are {paired}corrected for their number by {rule}.")
    return " ".join(said)


def _applied(model: str, facts: Mapping[str, Any]) -> str:
    """What a model was run with, beyond its settings."""
    parts = [f"had up to {facts['max_tokens']:,} tokens for a reply and its thinking"] if "max_tokens" in facts else []
    if "sampling" in facts:
        given = ", ".join(f"{key}={value}" for key, value in facts["sampling"].items())
        parts.append(f"was asked with {given}" if given else "was left to its server's own top_p, top_k and min_p")
    if "date" in facts:
        parts.append(f"was told that the date is {facts['date']}")
    return f"{model} {_listed(parts, ', and ')}."

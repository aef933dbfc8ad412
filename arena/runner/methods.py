"""A paragraph on the methods, for a paper, from what the record says was done."""

import json
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from arena.agents.llm.extra import leaves
from arena.calls.limits import AppliedLimits
from arena.config.presets import defaults
from arena.record.calls import CallCount
from arena.record.counts import calls_by_player, model_versions
from arena.record.design import identity_key
from arena.record.store import Record
from arena.reporting.text import count, series

_SEATING = {
    "rotate": "seats rotated over the same deals",
    "fixed": "seats were fixed",
    "alone": "each player filled every seat",
    "sides": "each side was one player's, and sides were swapped over the same deals",
    "mixed": "players were mixed at each table, and rotated over the same deals",
    "all": "every table of the players, with repeats, was played in its seat orders over the same deals",
    "panel": "each subject met the same questions",
}
_INVALID = {
    "void": "the match was void and left out of the means, and intervals allow for how it could have ended",
    "forfeit": "it forfeited the match",
    "random": "a random move was made for it, and marked as such",
}
_DECIDING = {
    "generate": "moves read from its replies",
    "score": "moves drawn from its scores of the legal ones",
    "mix": "moves drawn by the arena from the probabilities that it was asked to state (speech, answers to questions "
    "and moves that can't be listed were read from its replies)",
}
_LISTED = 40  # The most games, or players, that are named. Every model is described, however many there are.
_LONGEST = 80  # Of a setting's value. A longer one is only said to be given.
_SAID_APART = ("llm.temperature", "llm.decide", "llm.retries", "llm.thinking")


def _listed(items: Iterable[str], joint: str = ", ") -> str:
    unique = [*dict.fromkeys(items)]
    listed = joint.join(unique[:_LISTED])
    return f"{listed} and {len(unique) - _LISTED:,} more" if len(unique) > _LISTED else listed


def _setting(key: str, value: object) -> str:
    written = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    is_plain = len(written) <= _LONGEST and "[[" not in written
    return f"{key}={written}" if is_plain else f"its own {key.removeprefix('llm.')}"


def _game(title: str, settings: dict[str, object]) -> str:
    given = [
        _setting(key[5:], value) for key, value in settings.items() if key.startswith("game.") and value is not None
    ]
    given += [_setting(key, value) for key, value in settings.items() if key.startswith("deviation.")]
    return f"{title} ({', '.join(given)})" if given else title


def _model(name: str, settings: Mapping[str, Any], versions: Sequence[str]) -> str:
    """A sentence on one model: what it is, and each of its settings that bears on its replies."""
    identified = [settings["model"]] if settings["model"] != name else []
    identified += [f"version {' and '.join(versions)} by its provider"] if versions else []
    usual = defaults()["llm"]
    unusual = [
        _setting(key, value)
        for key, value in settings.items()
        if key.startswith("llm.") and key not in _SAID_APART and value != usual.get(key.removeprefix("llm."))
    ]
    parts = [
        _DECIDING.get(settings["llm.decide"], "moves"),
        f"up to {count(settings['llm.retries'], 'retry', 'retries')} after an invalid reply",
        *(["its thinking turned on"] if settings.get("llm.thinking") else []),
        *unusual,
    ]
    who = f"{name} ({', '.join(identified)})" if identified else name
    return f"{who} ran at temperature {settings['llm.temperature']}, with {series(parts, most=len(parts))}."


def _texts_given(record: Record, key: str) -> list[str]:
    """The values of a key, wherever a run's settings have it: for all, in a sweep, or for one condition or player."""
    return [value for path, value in leaves(record.note("config", {})) if path[-1] == key and isinstance(value, str)]


def models_used(record: Record) -> list[str]:
    """Sentences on each model of a run, judges included, with its settings."""
    calls: dict[str, list[CallCount]] = defaultdict(list)
    for condition in record.conditions():
        for name, counts in calls_by_player(record, condition).items():
            calls[name] += counts
    sentences = []
    for stored in record.note("identity", {}).values():
        assistants = {key.capitalize(): value for key, value in stored["settings"].items() if isinstance(value, dict)}
        for name, settings in (stored["players"] | assistants).items():
            if "llm.decide" in settings and settings["model"] != "human":
                sentences.append(_model(name, settings, model_versions(calls[name])))
    sentences += [
        f"{name} did not take {', '.join(keys)}." for name, keys in record.note("unapplied", {}).items() if keys
    ]
    if _texts_given(record, "api_base"):
        sentences.append(
            "Requests went to an address of our choosing (llm.api_base), and not to the provider's usual one."
        )
    sentences += [_applied(model, facts) for model, facts in record.note("models", {}).items() if facts]
    return [*dict.fromkeys(sentences)]


def methods(record: Record) -> str:
    conditions, identity = list(record.conditions()), record.note("identity", {})
    task = record.note("config", {}).get("task")
    identities = [identity.get(identity_key(condition.label), {}) for condition in conditions]
    titles = [condition.game["title"] for condition in conditions]
    games = _listed(map(_game, titles, [stored.get("settings", {}) for stored in identities]), "; ")
    verb = {"audit": "audited players in", "import": "analysed recorded play of"}.get(task, "played")
    sentences = [
        f"We {verb} {games} with Nash Arena {_listed(record.note('versions', []))}.",
        f"The players were {_listed(name for condition in conditions for name in condition.players)}.",
    ]
    if files := _texts_given(record, "wording"):
        sentences.append(f"Seats were told the game in our own wording: {_listed(files)}.")
    if others := [name for condition in conditions for name in condition.names if name not in condition.players]:
        sentences.append(f"They met {_listed(others)}.")
    widths = [f"{condition.game['precision']:g}" for condition in conditions if "precision" in condition.game]
    sampled = [condition for condition in conditions if not condition.is_exact]
    if len(sampled) < len(conditions):
        where = (
            f"In {_listed(condition.game['title'] for condition in conditions if condition.is_exact)}, each"
            if sampled
            else "Each"
        )
        sentences.append(
            f"{where} player's policy was read once at every information set that its opponents could lead to, under "
            "every order of the labels, from its probabilities or else from samples, and each pairing was computed "
            "from those. Intervals there are 95% intervals for what sampling and unseen probability leave in doubt."
        )
    if task == "play" and sampled:
        deals = _listed((count(condition.matches, "deal") for condition in sampled), " or ")
        seeds = _listed((str(condition.seed) for condition in conditions), " or ")
        seating = _listed((_SEATING[condition.seating] for condition in conditions), ", or ")
        up_to = "up to " if widths else ""
        sentences.append(f"Each pairing and seat order played {up_to}{deals} under seed {seeds}; {seating}.")
    if widths:
        lineups = [(lineup, range(condition.matches)) for condition in conditions for lineup in condition.lineups]
        longest = max(record.count_played(lineup, deals) for lineup, deals in lineups)
        sentences.append(
            f"A comparison stopped once its interval left out 0 or was within {_listed(widths, ' or ')} on each side, "
            f"and the longest took {count(longest, 'deal')}."
        )
    if models := models_used(record):
        sentences += models
        if task == "play" and sampled:
            rules = _listed((_INVALID[stored["settings"]["on_invalid"]] for stored in identities), ", or ")
            sentences.append(f"Where a model made no legal move, {rules}.")
    if task == "play" and sampled:
        sentences.append(
            "Expected payoffs have the known luck of chance and of players' draws taken out, by control variates that "
            "were fitted on earlier deals."
        )
    if task != "audit" and sampled:
        sentences.append("Intervals are 95% intervals, clustered by deal, which allow for outcomes that were not seen.")
        if chains := [count(condition.chain, "deal") for condition in conditions if condition.chain > 1]:
            sentences.append(f"Lessons passed along chains of {_listed(chains, ' or ')}, which are then the clusters.")
        if any(len(condition.players) > 1 for condition in conditions):
            paired = "paired by deal and " if all(condition.paired for condition in conditions) else ""
            rule = "Holm's rule, and for repeated looks by alpha spending" if widths else "Bonferroni's rule"
            sentences.append(f"Comparisons of players are {paired}corrected for their number by {rule}.")
    return " ".join(sentences)


def _applied(model: str, facts: AppliedLimits) -> str:
    """What a model was run with, beyond its settings."""
    parts = [f"had up to {facts['max_tokens']:,} tokens for a reply and its thinking"] if "max_tokens" in facts else []
    if "sampling" in facts:
        given = ", ".join(f"{key}={value}" for key, value in facts["sampling"].items())
        parts.append(f"was asked with {given}" if given else "was left to its server's own top_p, top_k and min_p")
    if "date" in facts:
        parts.append(f"was told that the date is {facts['date']}")
    return f"{model} {_listed(parts, ', and ')}."

"""Build a player from what a user calls it."""

import inspect
import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED, ModelSettings
from arena.agents.player import FunctionPlayer, Player
from arena.agents.scripted import scripted_players
from arena.agents.scripted.exploit import Exploit
from arena.config.code import code_digest
from arena.config.files import Sources, is_python
from arena.config.presets import presets
from arena.games.errors import InputError, brief, unknown, validated
from arena.games.luck import address
from arena.record.folder import RunFolder


@dataclass(frozen=True)
class Entrant:
    name: str
    player: Player
    identity: Mapping[str, Any]  # All that bears on its play. Matches mix only where this is the same.


def build_entrant(entry: Any, llm: Mapping[str, Any], sources: Sources) -> Entrant:
    """`entry` is a player's text, a Python object, or a mapping with `model` or `player`, `name` and settings."""
    settings = dict(entry) if isinstance(entry, Mapping) else {"player": entry}
    name = settings.pop("name", None)
    what = settings.pop("model", None) or settings.pop("player", None) or name
    if what is None:
        raise InputError(f"the player {brief(entry)} needs the key model, as in {{model: openai/gpt-4o-mini}}")
    if not isinstance(what, str):
        return _from_python(name or own_name(what), what, settings)
    what = what.strip()
    if preset := presets("player").get(what):
        del preset["summary"]
        return build_entrant(
            {"model": preset["name"], **preset, **settings, "name": name or preset["name"]}, llm, sources
        )
    name = str(name or what)
    head, colon, argument = what.partition(":")
    if head == Exploit.name:
        responses = _responses(argument, sources)
        return Entrant(name, Exploit(responses), {"player": head, "moves": f"{address(json.dumps(responses)):016x}"})
    if head in scripted_players():
        player = _construct(name, scripted_players()[head], [argument] if colon else [], settings)
        return Entrant(name, player, {"player": what, **settings})
    if is_python(what):
        return _from_python(name, sources.python(what), settings)
    if "+" in what and not what.startswith(EMBEDDED + "."):
        raise unknown("module", what.split("+")[1], ())
    if "/" in head.strip("/"):
        return _model(name, what, {**llm, **settings.pop("llm", {}), **settings}, sources)
    error = unknown("player", head, [*scripted_players(), *presets("player")])
    hint = "" if "did you mean" in str(error) else ", or name a model with its provider, as in openai/gpt-4o-mini"
    raise InputError(f"{error}{hint}")


def own_name(thing: Any) -> str:
    return str(getattr(thing, "__name__", type(thing).__name__))


def _responses(argument: str, sources: Sources) -> dict[str, Any]:
    """The best responses of the audit that `RUN` or `RUN@PLAYER` names."""
    if not argument:
        raise InputError("exploit needs the folder of an audit, as in exploit:runs/my-audit")
    run, _, whose = (argument, "", "") if sources.find(argument).is_dir() else argument.partition("@")
    with RunFolder.existing(sources.locate(run)).reading() as record:
        found: dict[str, dict[str, Any]] = record.note("responses")
    if not found:
        raise InputError(f"{run} holds no finished audit; make one with: arena audit GAME PLAYER out=FOLDER")
    if not whose and len(found) > 1:
        raise InputError(f"{run} audits several players; pick one, as in exploit:{run}@{next(iter(found))}")
    if whose and whose not in found:
        raise unknown("audited player", whose, found)
    return found[whose or next(iter(found))]


def _model(name: str, model: str, values: dict[str, Any], sources: Sources) -> Entrant:
    template = values.get("template")
    if isinstance(template, str) and "{{" not in template:
        values["template"] = sources.text(template)
    folder = model.removeprefix(EMBEDDED)
    located = EMBEDDED + str(sources.locate(folder)) if model.startswith((EMBEDDED + ".", EMBEDDED + "~")) else model
    player = ModelPlayer(located, validated(ModelSettings, values, "llm."))
    behaviour = {f"llm.{key}": value for key, value in player.settings.behaviour().items()}
    return Entrant(name, player, {"model": model, **behaviour})


def _from_python(name: str, thing: Any, settings: dict[str, Any]) -> Entrant:
    source = type(thing) if isinstance(thing, Player) or not hasattr(thing, "__qualname__") else thing
    if isinstance(thing, type) and issubclass(thing, Player):
        player = _construct(name, thing, [], settings)
    elif settings:
        raise InputError(f"the player {name} is not a class, so it takes no settings ({', '.join(settings)})")
    elif isinstance(thing, Player):
        player = thing
    elif callable(thing) and not isinstance(thing, type):
        player = FunctionPlayer(thing)
    else:
        raise InputError(f"{brief(thing)} is not a player: give a name, a function or a subclass of arena.Player")
    function = player.function if isinstance(player, FunctionPlayer) else player.play
    try:
        inspect.signature(function).bind("view", "luck")
    except TypeError:
        raise InputError(f"the player {name} must take two arguments, a view and its luck") from None
    plain = {key: value for key, value in vars(player).items() if isinstance(value, str | int | float)}
    described = json.loads(json.dumps({**plain, **settings}, default=repr))
    return Entrant(str(name), player, {**described, "player": source.__qualname__, "code": code_digest(source)})


def _construct(name: str, kind: type[Player], arguments: list[str], settings: dict[str, Any]) -> Player:
    try:
        inspect.signature(kind).bind(*arguments, **settings)
        return kind(*arguments, **settings)
    except (TypeError, InputError) as error:
        summary = (inspect.getdoc(kind) or "").split("\n")[0]
        raise InputError(f"can't make the player {name}: {error}. {summary}") from None

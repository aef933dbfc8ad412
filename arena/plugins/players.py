"""Build a player from what a user calls it."""

import inspect
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.agents.human import Human
from arena.agents.llm.modules import build_modules, known_modules
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED, HUMAN, ModelSettings
from arena.agents.llm.tools import BUILT_IN
from arena.agents.llm.tools.tool import Tool
from arena.agents.player import FunctionPlayer, Player
from arena.agents.scripted import scripted_players
from arena.agents.scripted.exploit import Exploit
from arena.agents.scripted.nash import Nash
from arena.common.errors import InputError, brief, unknown, validated
from arena.config.code import code_digest, is_python, own_name, text_digest
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.presets import defaults, presets
from arena.games.luck import address
from arena.plugins.entrant import Entrant
from arena.plugins.registry import all_studies, equilibrium_player
from arena.record.folder import RunFolder

_LONGEST = 4096  # As long as a path may be.


def build_entrant(entry: Any, config: Config, sources: Sources) -> Entrant:
    """`entry` is a player's text, a Python object, or a mapping with `model` or `player`, `name` and settings."""
    settings = dict(entry) if isinstance(entry, Mapping) else {"player": entry}
    if "family" in settings:
        kin = str(settings.pop("family"))
        return replace(build_entrant(settings, config, sources), given_family=kin)
    name = settings.pop("name", None)
    what = settings.pop("model", None) or settings.pop("player", None) or name
    if what is None:
        raise InputError(f"the player {brief(entry)} needs the key model, as in {{model: openai/gpt-5.4-mini}}")
    if not isinstance(what, str):
        return _from_python(name or own_name(what), what, settings)
    if len(what := what.strip()) > _LONGEST:
        raise InputError(f"the player {brief(what)} is longer than {_LONGEST:,} characters")
    if preset := presets("player").get(what):
        del preset["summary"]
        return build_entrant(
            {"model": preset["name"], **preset, **settings, "name": name or preset["name"]}, config, sources
        )
    name = str(name or what)
    head, colon, argument = what.partition(":")
    if what == HUMAN:
        return Entrant(name, Human(validated(ModelSettings, defaults()["llm"])), {"player": HUMAN})
    if head == Exploit.name:
        responses = _responses(argument, sources)
        return Entrant(name, Exploit(responses), {"player": head, "moves": f"{address(json.dumps(responses)):016x}"})
    for study in all_studies():
        if head in study.players:
            return study.players[head](name, argument if colon else None, settings, config, sources)
    if head in scripted_players():
        arguments: list[object] = [equilibrium_player] if head == Nash.name else []
        if colon:
            arguments.append(argument)
        player = _construct(name, scripted_players()[head], arguments, settings)
        return Entrant(name, player, {"player": what, **settings})
    model, *modules = what.split("+")
    if is_python(what) and (not modules or sources.find(what.rpartition(":")[0]).exists()):
        return _from_python(name, sources.python(what), settings)
    while modules and sources.find(f"{model.removeprefix(EMBEDDED)}+{modules[0]}").is_dir():
        model += f"+{modules.pop(0)}"  # A folder's name may hold a plus.
    model = presets("player").get(model, {}).get("name", model)
    if "/" in model.partition(":")[0].strip("/"):
        values = {**config["llm"], **settings.pop("llm", {}), **settings}
        given = values["modules"] if isinstance(values["modules"], list) else [values["modules"]]
        return _model(name, model, values | {"modules": [*given, *modules]}, sources)
    if modules and model.partition(":")[0] in scripted_players():
        raise InputError(f"{name}: only a model takes modules")
    error = unknown("player", head, [*scripted_players(), HUMAN, *presets("player")])
    hint = "" if "did you mean" in str(error) else ", or name a model with its provider, as in openai/gpt-5.4-mini"
    raise InputError(f"{error}{hint}")


def _responses(argument: str, sources: Sources) -> dict[str, Any]:
    """The best responses of the audit that `RUN` or `RUN@PLAYER` names."""
    if not argument:
        raise InputError("exploit needs the folder of an audit, as in exploit:runs/my-audit")
    run, _, whose = (argument, "", "") if sources.find(argument).is_dir() else argument.partition("@")
    with RunFolder.existing(sources.locate(run)).reading() as record:
        found: dict[str, dict[str, Any]] = record.note("responses")
    if not found:
        raise InputError(
            f"{run} holds no finished audit of a player that made legal moves; "
            "make one with: arena audit GAME PLAYER out=FOLDER"
        )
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
    settings = validated(ModelSettings, values, "llm.")
    sources.trust.check_model(model, settings)
    modules = [
        each if isinstance(each, str) and not _is_tool(each) else _tool(each, sources) for each in values["modules"]
    ]
    names = [each if isinstance(each, str) else f"{each.name} {code_digest(each.function)}" for each in modules]
    player = ModelPlayer(
        located, settings.model_copy(update={"modules": names}), build_modules(modules, equilibrium_player)
    )
    behaviour = {f"llm.{key}": value for key, value in player.settings.behaviour().items()}
    return Entrant(name, player, {"model": model, **behaviour})


def _is_tool(text: str) -> bool:
    return is_python(text) and text.partition(":")[0] not in {*known_modules(), *BUILT_IN}


def _tool(function: Any, sources: Sources) -> Tool:
    tool = Tool(sources.python(function) if isinstance(function, str) else function)
    _ = tool.schema  # Its types are checked before any call.
    return tool


def with_module(entry: Any, module: str) -> dict[str, Any]:
    """A model's entry, with one more module."""
    settings = dict(entry) if isinstance(entry, Mapping) else {"model": entry}
    for key in ("model", "player", "name"):
        if text := settings.get(key):
            settings[key] = f"{presets('player').get(text, {}).get('name', text)}+{module}"
    return settings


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
    plain = {
        key: text_digest(value) if isinstance(value, str) else value
        for key, value in vars(player).items()
        if isinstance(value, str | int | float)
    }
    described = json.loads(json.dumps({**plain, **settings}, default=repr))
    return Entrant(str(name), player, {**described, "player": source.__qualname__, "code": code_digest(source)})


def _construct(name: str, kind: type[Player], arguments: list[object], settings: dict[str, Any]) -> Player:
    try:
        inspect.signature(kind).bind(*arguments, **settings)
        return kind(*arguments, **settings)
    except (TypeError, InputError) as error:
        summary = (inspect.getdoc(kind) or "").split("\n")[0]
        raise InputError(f"can't make the player {name}: {error}. {summary}") from None

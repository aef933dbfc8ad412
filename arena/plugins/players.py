"""Build a player from what a user calls it."""

import inspect
import json
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from arena.agents import axelrod_library
from arena.agents.human import Human
from arena.agents.llm.modules import build_modules, known_modules
from arena.agents.llm.player import ModelPlayer
from arena.agents.llm.settings import EMBEDDED, HUMAN, ModelSettings
from arena.agents.llm.tools import BUILT_IN
from arena.agents.llm.tools.tool import Tool
from arena.agents.player import FunctionPlayer, Player
from arena.agents.scripted import scripted_players
from arena.agents.scripted.exploit import Exploit, Response
from arena.agents.scripted.nash import Nash
from arena.common.errors import InputError, brief, unknown, validated
from arena.config.code import CLOSURE, closure_values, code_digest, is_python, own_name, text_digest
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.presets import defaults, presets
from arena.games.luck import address
from arena.plugins.entrant import Entrant
from arena.plugins.registry import all_studies, equilibrium_player
from arena.record.folder import RunFolder

_LONGEST = 4096  # As long as a path may be.


def build_entrant(entry: Any, config: Config, sources: Sources) -> Entrant:
    """The entrant for a player's text, a Python object, or a mapping with `model` or `player`, `name` and settings."""
    settings = dict(entry) if isinstance(entry, Mapping) else {"player": entry}
    if "family" in settings:
        family = str(settings.pop("family"))
        return replace(build_entrant(settings, config, sources), given_family=family)
    name = settings.pop("name", None)
    wanted = settings.pop("model", None) or settings.pop("player", None) or name
    if wanted is None:
        raise InputError(f"the player {brief(entry)} needs the key model, as in {{model: openai/gpt-5.4-mini}}")
    if not isinstance(wanted, str):
        return _from_python(name or own_name(wanted), wanted, settings)
    if len(wanted := wanted.strip()) > _LONGEST:
        raise InputError(f"the player {brief(wanted)} is longer than {_LONGEST:,} characters")
    if preset := presets("player").get(wanted):
        del preset["summary"]
        return build_entrant(
            {"model": preset["name"], **preset, **settings, "name": name or preset["name"]}, config, sources
        )
    name = str(name or wanted)
    head, colon, argument = wanted.partition(":")
    if wanted == HUMAN:
        return Entrant(name, Human(validated(ModelSettings, defaults()["llm"])), {"player": HUMAN})
    if head == Exploit.name:
        responses = _responses(argument, sources)
        return Entrant(name, Exploit(responses), {"player": head, "moves": f"{address(json.dumps(responses)):016x}"})
    for study in all_studies():
        if head in study.players:
            return study.players[head](name, argument if colon else None, settings, config, sources)
    if wanted.startswith(axelrod_library.PREFIX):
        return _from_axelrod(name, wanted, settings)
    if head in scripted_players():
        player = scripted_player(name, head, argument if colon else None, settings)
        return Entrant(name, player, {"player": wanted, **settings})
    model, *modules = wanted.split("+")
    if is_python(wanted) and (not modules or sources.find(wanted.rpartition(":")[0]).exists()):
        return _from_python(name, sources.python(wanted), settings)
    while modules and sources.find(f"{model.removeprefix(EMBEDDED)}+{modules[0]}").is_dir():
        model += f"+{modules.pop(0)}"  # A folder's name may hold a plus.
    model = presets("player").get(model, {}).get("name", model)
    if "/" in model.partition(":")[0].strip("/"):
        values = {**config["llm"], **settings.pop("llm", {}), **settings}
        given = values["modules"] if isinstance(values["modules"], list) else [values["modules"]]
        return _model(name, model, values | {"modules": [*given, *modules]}, sources)
    if modules and model.partition(":")[0] in scripted_players():
        raise InputError(f"the player {name} is scripted, and only a model takes modules; leave out +{modules[0]}")
    error = unknown("player", head, [*scripted_players(), HUMAN, *presets("player")])
    hint = "" if "did you mean" in str(error) else ", or name a model with its provider, as in openai/gpt-5.4-mini"
    raise InputError(f"{error}{hint}")


def scripted_player(name: str, kind: str, argument: str | None, settings: Config) -> Player:
    """A built-in script, from what stands before and after the colon in its text."""
    arguments: list[object] = [equilibrium_player] if kind == Nash.name else []
    if argument is not None:
        arguments.append(argument)
    return _construct(name, scripted_players()[kind], arguments, settings)


def _from_axelrod(name: str, wanted: str, settings: Config) -> Entrant:
    strategy, *modules = wanted.removeprefix(axelrod_library.PREFIX).split("+")
    if modules:
        raise InputError(f"the player {name} is scripted, and only a model takes modules; leave out +{modules[0]}")
    player = axelrod_library.AxelrodStrategy(strategy, settings)
    return Entrant(name, player, {**settings, "player": wanted, "version": axelrod_library.library().__version__})


def _responses(argument: str, sources: Sources) -> dict[str, Response]:
    """The best responses of the audit that `RUN` or `RUN@PLAYER` names."""
    if not argument:
        raise InputError("exploit needs the folder of an audit, as in exploit:runs/my-audit")
    run, _, player = (argument, "", "") if sources.find(argument).is_dir() else argument.partition("@")
    with RunFolder.existing(sources.locate(run)).reading() as record:
        by_player: dict[str, dict[str, Response]] = record.note("responses")
    if not by_player:
        raise InputError(
            f"{run} holds no finished audit of a player that made legal moves; "
            "make one with: arena audit GAME PLAYER out=FOLDER"
        )
    if not player and len(by_player) > 1:
        raise InputError(f"{run} audits several players; pick one, as in exploit:{run}@{next(iter(by_player))}")
    if player and player not in by_player:
        raise unknown("audited player", player, by_player)
    return by_player[player or next(iter(by_player))]


def _model(name: str, model: str, values: Config, sources: Sources) -> Entrant:
    template = values.get("template")
    if isinstance(template, str) and "{{" not in template:
        values["template"] = sources.text(template)
    folder = model.removeprefix(EMBEDDED)
    located = EMBEDDED + str(sources.locate(folder)) if model.startswith((EMBEDDED + ".", EMBEDDED + "~")) else model
    settings = validated(ModelSettings, values, "llm.")
    sources.trust.check_model(model, settings)
    modules = [_module(module, sources) for module in values["modules"]]
    names = [item if isinstance(item, str) else f"{item.name} {code_digest(item.function)}" for item in modules]
    settings = settings.model_copy(update={"modules": names})
    player = ModelPlayer(located, settings, build_modules(modules, equilibrium_player))
    behaviour = {f"llm.{key}": value for key, value in player.settings.behaviour().items()}
    return Entrant(name, player, {"model": model, **behaviour})


def _module(entry: Any, sources: Sources) -> str | Tool:
    """The name of a built-in module, or the tool made from a user's function."""
    if isinstance(entry, str) and (not is_python(entry) or entry.partition(":")[0] in {*known_modules(), *BUILT_IN}):
        return entry
    tool = Tool(sources.python(entry) if isinstance(entry, str) else entry)
    _ = tool.schema  # Its types are checked before any call.
    return tool


def with_module(entry: Any, module: str) -> Config:
    """A model's entry, with one more module."""
    settings = dict(entry) if isinstance(entry, Mapping) else {"model": entry}
    for key in ("model", "player", "name"):
        if text := settings.get(key):
            settings[key] = f"{presets('player').get(text, {}).get('name', text)}+{module}"
    return settings


def _from_python(name: str, thing: Any, settings: Config) -> Entrant:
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
        for key, value in (
            vars(player) | {f"{CLOSURE}{key}": value for key, value in closure_values(function).items()}
        ).items()
        if isinstance(value, str | int | float)
    }
    described = json.loads(json.dumps({**plain, **settings}, default=repr))
    return Entrant(str(name), player, {**described, "player": source.__qualname__, "code": code_digest(source)})


def _construct(name: str, kind: type[Player], arguments: list[object], settings: Config) -> Player:
    try:
        inspect.signature(kind).bind(*arguments, **settings)
        return kind(*arguments, **settings)
    except (TypeError, InputError) as error:
        summary = (inspect.getdoc(kind) or "").split("\n")[0]
        raise InputError(f"can't make the player {name}: {error}. {summary}") from None

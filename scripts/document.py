"""Write catalogue.md and commands.md in docs/reference from the code: python -m scripts.document"""

import inspect
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import arena
from arena.cli import commands
from arena.games.registry import registered_games

DOCS = Path(__file__).parent.parent / "docs" / "reference"
_GENERATED = "`python -m scripts.document` writes this page from the code."


def _row(*cells: object) -> str:
    return "| " + " | ".join(str(cell).replace("|", "\\|") for cell in cells) + " |"


def parameters(game: str) -> dict[str, Any]:
    """With their defaults, where those are short."""
    fields = registered_games()[game].model_fields if game in registered_games() else {}
    return {field.alias or name: field.default for name, field in fields.items()}


def _default(value: Any) -> str:
    plain = isinstance(value, str | int | float) and len(text := json.dumps(value).strip('"')) < 17
    return f"={text}" if plain and text else ""


def catalogue() -> Iterator[str]:
    yield from ["# Catalogue", "", f"{_GENERATED} `arena list` prints the same lists.", "", "## Games", ""]
    yield from ["| Id | Seats | Game | Parameters, as `game.NAME` |", "|---|---|---|---|"]
    for each in arena.catalogue("games"):
        listed = " ".join(f"`{name}{_default(own)}`" for name, own in parameters(each["id"]).items())
        yield _row(f"`{each['id']}`", each["seats"], each["summary"], listed)
    for kind in ("players", "experiments"):
        yield from ["", f"## {kind.capitalize()}", "", "| Id | Summary |", "|---|---|"]
        yield from (_row(f"`{each['id']}`", each["summary"]) for each in arena.catalogue(kind))


def signature(thing: Any) -> str:
    """Without its types."""
    own = inspect.signature(thing)
    bare = [each.replace(annotation=each.empty) for each in own.parameters.values() if each.name != "self"]
    return re.sub(r"<[^<>]*>", "...", str(own.replace(parameters=bare, return_annotation=own.empty)))


def members(kind: type) -> Iterator[tuple[str, str, str]]:
    """The name, the signature and the docstring of each method and property that a user's subclass may have."""
    if kind in _ONLY:
        defined = {name: inspect.getattr_static(kind, name) for name in _ONLY[kind]}
    else:
        defined = dict(vars(kind)) if kind in (arena.Game, arena.Player, arena.Luck, arena.View) else {}
    for name, own in defined.items():
        function = getattr(own, "fget", None) or getattr(own, "func", None) or getattr(own, "__func__", own)
        if inspect.isfunction(function) and name[0] != "_" and name not in _OURS.get(kind.__name__, ()):
            called = inspect.isfunction(own) or isinstance(own, classmethod)
            yield (
                name,
                signature(getattr(kind, name)) if called else "",
                " ".join((inspect.getdoc(function) or "").split()),
            )


_DEMAND = ("results", "surplus", "demand_in_words")
# Of these classes, only some members are public.
_ONLY = {
    arena.Study: ("measures", "references", "theory", "equilibrium_player"),
    arena.Bertrand: _DEMAND,
    arena.Cournot: _DEMAND,
}
# What the arena itself calls or overrides, and doesn't promise.
_OURS = {
    "Game": [
        "phrasebook",
        "template_variables",
        "called",
        "known_seats",
        "position",
        "is_steady",
        "starts_afresh",
        "covert",
        "kind_name",
        "model_copy",
        "overrides",
        "fingerprint",
        "assistants",
        "usual_matches",
    ],
    "Player": ["dealt", "rehearsed", "automaton", "checked", "decide"],
}


def reference() -> Iterator[str]:
    yield from ["# Commands and functions", ""]
    yield f"{_GENERATED} What it lists is public, and keeps working in later releases."
    yield "So do the keys in [conf/config.yaml](../../conf/config.yaml), the [catalogue](catalogue.md) and the"
    yield "fields of `--json`."
    yield from ["", "## Commands"]
    for name, command in sorted(commands.commands.items()):
        # Click keeps a command's first help option, so this context must name it as a real one does.
        context = click.Context(command, info_name=f"arena {name}", terminal_width=116, **commands.context_settings)
        text = command.get_help(context)
        yield from ["", *(f"    {line}".rstrip() for line in text.splitlines() if "--help" not in line)]
    yield from ["", "## Python"]
    for name in dir(arena):
        thing = getattr(arena, name)
        called = not isinstance(thing, type) or not issubclass(thing, Exception | arena.Game | arena.Player)
        yield from ["", f"### `arena.{name}{signature(thing) if called else ''}`", "", inspect.getdoc(thing) or ""]
        if own := isinstance(thing, type) and [*members(thing)]:
            yield from ["", "| Member | Meaning |", "|---|---|", *(_row(f"`{a}{b}`", c) for a, b, c in own)]


PAGES = {"catalogue.md": catalogue, "commands.md": reference}

if __name__ == "__main__":
    for page, lines in PAGES.items():
        (DOCS / page).write_text("\n".join(lines()) + "\n", encoding="utf-8")

"""What programs may rely on. Add to public.txt with ARENA_RECORD=1; a released line must never go."""

import os
import re
from pathlib import Path

import pytest

import arena
from arena.cli import commands
from arena.config.layers import flattened
from arena.config.presets import defaults
from arena.record.exports import COLUMNS
from arena.tasks.evolve.evolve import EvolutionSettings
from arena.tasks.rank.settings import METHODS, RankingSettings
from scripts import document
from tests.support import MODEL, play

PINNED = Path(__file__).with_name("public.txt")


def fields(value, path):
    """Down to estimates. Keys that are names from the data are left out."""
    if isinstance(value, dict) and value.keys() != {"mean", "low", "high"}:
        for key, own in value.items():
            named = path.endswith(("players", "against", "probabilities", "shown", "agreement", "ratings", "chosen"))
            named |= bool(re.search(r"\.(shares|(invasion|fixation)(\.\*)?)$", path))
            yield from fields(own, f"{path}.{'*' if named or not re.fullmatch('[a-z_]{2,}', key) else key}")
    elif isinstance(value, list) and value:
        yield from (each for own in value for each in fields(own, path))
    else:
        yield path


def surface(hosted, provider):
    for name in dir(arena):
        thing = getattr(arena, name)
        own = isinstance(thing, type) and issubclass(thing, Exception | arena.Game | arena.Player)
        yield f"python {name}{'' if own else document.signature(thing)}"
        yield from (f"python {name}.{member}{how}" for member, how, _ in document.members(thing))
    for name, command in commands.commands.items():
        yield from (f"command {name} {each.opts[0]}" for each in command.params)
    yield from (f"key {key}" for key, _ in flattened(defaults()))
    yield from (f"rank {key}" for key in [*RankingSettings.model_fields, *(f"method={each}" for each in METHODS)])
    yield from (f"evolve {key}" for key in EvolutionSettings.model_fields)
    for kind in ("games", "players", "experiments"):
        for each in arena.catalogue(kind):
            yield " ".join([kind, each["id"]])
            yield from (f"games {each['id']} {key}" for key in document.parameters(each["id"]) if kind == "games")
    yield from (f"export {table} {column}" for table, own in COLUMNS.items() for column in own)
    Path("ballots.csv").write_text("ranking\na>b\nb>a\na>b")
    days = "".join(f"{day},{1 + (day > 25) + day % 3 / 100},{1 + (day > 25) + day % 2 / 100}\n" for day in range(50))
    Path("prices.csv").write_text(f"day,North,East\n{days}")
    quiet = {"progress": False}
    printed = {
        "run": (run := hosted()),
        "dry_run": arena.dry_run(players=["nash", "random"]),
        "market": play(game={"id": "bertrand", "rounds": 6}, players=["grim_trigger"], self_play=True, matches=1)[
            "results"
        ][0]["overall"],
        "screens": arena.import_play("prices.csv", game="bertrand")["screens"],
        "verify": arena.verify(run["run"]),
        "fork": arena.fork(run["run"], move="Defect", **quiet),
        "solve": arena.solve("matching_pennies"),
        "audit": [*arena.audit("kuhn_poker", "random", **quiet)],
        "rank": arena.rank("ballots.csv", resamples=0),
        "evolve": arena.evolve(play(players=["grudger", "defector"], self_play=True, matches=1)["run"]),
        "attribute": arena.attribute(prompt="One. Two.", model=MODEL, llm={"api_base": provider.url}, **quiet),
        "train": arena.train(preferences="ballots.csv", rounds=1, **quiet),
        "misreport": arena.misreport("second_price_auction", matches=2, **quiet),
    }
    yield from (f"json {each}" for name, own in printed.items() for each in fields(own, name))


def test_the_public_surface_is_as_pinned(hosted, provider, monkeypatch):
    monkeypatch.setattr("arena.reporting.charts.draw", lambda *_: [])
    now = sorted(set(surface(hosted, provider)))
    if os.environ.get("ARENA_RECORD"):
        PINNED.write_text("\n".join(now) + "\n", encoding="utf-8")
    assert now == PINNED.read_text(encoding="utf-8").splitlines()


@pytest.mark.parametrize("page", document.PAGES)
def test_a_generated_page_is_current(page):
    assert (document.DOCS / page).read_text(encoding="utf-8") == "\n".join(document.PAGES[page]()) + "\n"

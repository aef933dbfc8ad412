"""From a file of play to a run's folder."""

import json
from collections import defaultdict
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self

import numpy as np

from arena.calls.sources import CallSource
from arena.common.errors import InputError, validated
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.presets import defaults
from arena.config.trust import Trust
from arena.families.markets.stored import actions_of, market_of
from arena.families.matrix.stored_moves import rounds_of
from arena.formats.tables.file import TableFile
from arena.formats.tables.options import split_off
from arena.games.conversations.battery import Battery
from arena.games.luck import address
from arena.games.pricing.market import Market
from arena.plugins.abilities import Importing
from arena.plugins.games import build_game
from arena.plugins.registry import study_of
from arena.plugins.task import Completeness, Difference, RequiredModels, Task, TaskResult, Verification, Workspace
from arena.record.design import Condition, Lineup
from arena.record.folder import RunFolder
from arena.record.history import StoredMatch, decode, payoffs_of
from arena.record.store import Record
from arena.record.stored_formats import matrix_of
from arena.reporting.progress import say
from arena.tasks.import_play.matches import ImportedMatches, ImportSettings, read_play
from arena.tasks.import_play.prices import read_prices
from arena.tasks.import_play.results import IMPORTED_FROM, result_of

MAX_BYTES = 128 * 2**20
JUDGED_BY = {Battery.id: "self_awareness"}  # A file for these games holds answers, which this experiment grades.
_MISMATCH = "its moves don't give its payoffs"


def imported(file: Path, given: Config) -> RunFolder:
    """Store the matches of a file as a run, and return its folder."""
    if "id" not in given.get("game", {}):
        raise InputError("say which game was played, as in game=prisoners_dilemma or game=my_game.yaml")
    table_options, given = split_off(given)
    settings, sources = validated(ImportSettings, given), Sources(table_options=table_options)
    parameters = dict(settings.game)
    game = build_game(parameters.pop("id"), parameters, sources)
    study = type(study_of(game))(game)  # The study of an equal game wouldn't know which keys were typed.
    if not isinstance(study, Importing) or not study.is_importable:
        raise InputError(
            f"play of {game.title} can't be imported; name a matrix game without noise or talk, "
            "or a market of one good without a grid, shocks or entry"
        )

    def read(table: TableFile) -> ImportedMatches:
        if isinstance(game, Market) and game.decides == "price":
            return read_prices(table, game, settings)
        play = read_play(table, game, study, settings)
        if play.facts.get("known_demand") is False:
            raise InputError(
                "quantities say nothing of prices or profits without a demand; state your market's in "
                "game.intercept, game.slope and game.costs, or add a column of profits that confirms it"
            )
        if play.facts.get("known_costs") is False:
            raise InputError(
                "quantities say nothing of profits without costs; state those in game.costs, or add a column "
                "of profits that confirms them"
            )
        return play

    facts, matches = sources.table(str(file), read, MAX_BYTES)
    results = defaultdict(list)
    for seated, match in matches:
        results[seated].append(match)
    say(sources.accounts)

    lineups = [Lineup(f"{address(game.fingerprint, seated):016x}", seated) for seated in sorted(results)]
    players = sorted({name for seated in results for name in seated})
    condition = Condition({}, facts, len(matches), 0, "rotate", players, lineups, paired=False)
    config = {
        "task": "import",
        "summary": f"{IMPORTED_FROM}{file.name}.",
        **settings.model_dump(mode="json", exclude={"out"}, fallback=lambda game_class: game_class.__name__),
    }
    if options := table_options.model_dump(exclude_defaults=True):
        config["table"] = options
    text = sources.text(str(file))
    return _stored(settings.out, config, condition, results, f"{address(text, json.dumps(config)):016x}")


def _stored(
    out: Any, config: Config, condition: Condition, results: Mapping[tuple[str, ...], list[StoredMatch]], digest: str
) -> RunFolder:
    folder = RunFolder(str(out)) if out else RunFolder.new()
    folder.check_usable()
    with folder.locked():
        if folder.record.exists():
            with folder.reading() as record:
                if record.note("source") != digest and record.note("config"):
                    raise InputError(f"{folder.path} already holds another run; use another out")
        with folder.writing() as record:
            record.enlist(condition.lineups)
            for lineup in condition.lineups:
                record.add_results(lineup, results[lineup.players])
            record.set_design([condition], config=config, source=digest, versions=[version("nash-arena")])
        folder.write_config(config)
    return folder


class ImportedPlay(Task):
    """A run that `arena import` made. It has no work left, but can be reported and verified."""

    name, noun = "import", "imported play"

    @classmethod
    def stored_in(cls, folder: RunFolder, record: Record, trust: Trust) -> Self:
        return cls(defaults() | {"task": cls.name}, Sources())

    @property
    def models(self) -> RequiredModels:
        raise InputError("task=import is set by arena import")

    async def work(self, workspace: Workspace) -> None:
        """Nothing: the matches are stored as they are imported."""

    async def verify(self, call_source: CallSource, record: Record) -> Verification:
        """Check that the payoffs follow from the moves, since there are no replies to play again."""
        (condition,) = record.conditions()
        checked, differences = 0, list[Difference]()
        for lineup in condition.lineups:
            for match in record.results(lineup, range(condition.matches)):
                checked += 1
                if (paid := payoffs_of(match)) is not None and not np.allclose(_payoffs(condition, match), paid):
                    differences.append(Difference(match=lineup.match(match.deal), difference=_MISMATCH))
        missing = max(0, condition.matches - checked)  # An import is stored whole, so a stop explains none of them.
        left_out = record.count_all_played() - checked
        counts = Completeness(planned=condition.matches, missing=missing, gaps=missing, spared=0, left_out=left_out)
        return Verification("matches", checked, len(differences), differences[:100], counts)

    @classmethod
    def result(cls, record: Record, folder: RunFolder) -> TaskResult:
        return result_of(record)


def _payoffs(condition: Condition, match: StoredMatch) -> Any:
    if market := market_of(condition):
        return market.profits(actions_of(decode(match.history)["moves"], market.firms, market.goods)).sum(axis=0)
    if matrix := matrix_of(condition):
        return matrix.table.floats[tuple(rounds_of(match, matrix)[1].T)].sum(axis=0)
    raise InputError("this run was imported with a market of your own, which it doesn't keep; import the file again")

"""Rank players, by the rule that suits their games or by a named one."""

import os
from pathlib import Path
from typing import Any

from arena.common.errors import InputError, brief, unknown, validated
from arena.config.files import Sources
from arena.formats import comparisons
from arena.formats.contests import Contests
from arena.formats.tables.cells import usual_spellings
from arena.formats.tables.options import split_off
from arena.record.folder import RunFolder
from arena.reporting.notebook import data_frame, framed
from arena.reporting.progress import say
from arena.tasks.rank import report as leaderboard
from arena.tasks.rank.board import Board
from arena.tasks.rank.runs import Runs
from arena.tasks.rank.settings import BY_VOTER, METHODS, RankingSettings

_FEWEST = 20


class Ranking(dict[str, Any]):
    """The fields of `rank --json`."""

    def frame(self) -> Any:
        """A pandas data frame, with a row for each player."""
        return data_frame(
            {key: each[key] for key in ("name", "rank", "matches")} | each["rating"] for each in self["ranking"]
        )

    def _repr_html_(self) -> str:
        from arena.reporting import page  # Charts are slow to import.

        return framed(page.render(leaderboard.contents(self)))


def rank(
    *sources: str | os.PathLike[str], to: str | os.PathLike[str] | None = None, force: bool = False, **settings: Any
) -> Ranking:
    """A leaderboard from runs' folders, or from files of comparisons or ballots.

    `method` is by default bradley_terry for votes and for games with winners, and else payoff. docs/ranking.md has the
    other rules and settings. `to` is a folder for a page, and for the figures and tables; `force` lets these replace
    files that arena didn't write.
    """
    table_options, settings = split_off(settings)
    options = validated(RankingSettings, settings)
    paths = list({Path(each).expanduser().resolve(): Path(each).expanduser() for each in sources}.values())
    if options.method not in (None, *METHODS):
        raise unknown("method", options.method, METHODS)
    if 0 < options.resamples < _FEWEST:
        raise InputError(f"resamples is 0, for point ratings, or at least {_FEWEST}")
    files = [path for path in paths if not path.is_dir() and (path.is_file() or path.suffix)]
    if not paths or 0 < len(files) < len(paths):
        raise InputError("give the folders of runs, or else files of comparisons or ballots")
    if not files and (options.unit or options.method in BY_VOTER):
        raise InputError(f"{'unit' if options.unit else options.method} is for a file of votes; a run has no voters")
    if options.candidates and options.method != "representative":
        raise InputError("candidates is for method=representative")
    if files:
        contests, tables = Contests(), Sources(table_options=table_options)
        for path in files:
            contests.add(_read(path, options, tables))
        _check_spellings(contests)
        candidates = _read(Path(options.candidates), options, tables).ballots if options.candidates else []
        say(tables.accounts)
        found = Board(options).of_votes(contests, candidates)
    else:
        found = Board(options).of_runs(Runs([*map(RunFolder.existing, paths)]))
    if to is not None:
        from arena.reporting import paper  # Charts are slow to import.
        from arena.tasks.rank import report as leaderboard  # Charts are slow to import.

        paper.save(leaderboard.contents(found), Path(to).expanduser(), force, with_page=True)
    return Ranking(found)


def _read(path: Path, options: RankingSettings, tables: Sources) -> Contests:
    by_voter = bool(options.method in BY_VOTER or options.compare)
    return tables.table(
        str(path),
        lambda file: comparisons.votes(file, options.unit, options.groups, by_voter, options.unranked == "last"),
        comparisons.MAX_BYTES,
    )


def _check_spellings(contests: Contests) -> None:
    """Within one file, such names are taken for the same."""
    for name, usual in usual_spellings(contests.names).items():
        if name != usual:
            raise InputError(
                f"one file has {brief(usual)} and another {brief(name)}; spell the name alike in all, or else give "
                "the two players names that differ by more than their case"
            )

"""`arena.rank`: ranks players, by the method that suits their games or by a named one."""

import itertools
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any, cast

from arena.common.errors import InputError, brief, unknown, validated
from arena.config.files import Sources
from arena.families.leaderboard.board import profiles_of
from arena.families.leaderboard.ground import games_of_all
from arena.formats import comparisons
from arena.formats.ballots import Ballot
from arena.formats.contests import Contests, completed
from arena.formats.tables.cells import usual_spellings
from arena.formats.tables.options import split_off
from arena.record.folder import RunFolder
from arena.reporting.notebook import data_frame, framed
from arena.reporting.progress import say
from arena.tasks.rank import representative
from arena.tasks.rank.by_payoffs import rank_by_payoffs
from arena.tasks.rank.by_wins import rank_by_wins
from arena.tasks.rank.elo import has_both_orders, has_teams
from arena.tasks.rank.report import leaderboard_report
from arena.tasks.rank.results import Leaderboard, LeaderboardDraft
from arena.tasks.rank.runs import PooledRuns
from arena.tasks.rank.settings import BY_VOTER, BY_WINS, METHODS, RankingSettings
from arena.tasks.rank.wins import Wins

_MIN_RESAMPLES = 20


class Ranking(dict[str, Any]):
    """The fields of `rank --json`. In a notebook it shows its report."""

    def frame(self) -> Any:
        """A pandas data frame, with a row for each player."""
        keys = ("name", "rank", "rank_range", "matches")
        return data_frame({key: standing[key] for key in keys} | standing["rating"] for standing in self["ranking"])

    def _repr_html_(self) -> str:
        from arena.reporting import page  # Charts are slow to import.

        return framed(page.render(leaderboard_report(cast(Leaderboard, self))))


def rank(
    *sources: str | os.PathLike[str], to: str | os.PathLike[str] | None = None, force: bool = False, **settings: Any
) -> Ranking:
    """A leaderboard from runs' folders, or from files of comparisons or ballots.

    `method` is by default bradley_terry for votes and for games with winners, and else payoff.
    docs/reference/rankings.md has the other rules and settings. `to` is a folder for a page, and for the figures and
    tables; `force` lets these replace files that arena didn't write.
    """
    table_options, settings = split_off(settings)
    checked = validated(RankingSettings, settings)
    paths = list({Path(source).expanduser().resolve(): Path(source).expanduser() for source in sources}.values())
    files = [path for path in paths if not path.is_dir() and (path.is_file() or path.suffix)]
    if not paths or 0 < len(files) < len(paths):
        raise InputError("a ranking has one kind of source; give the folders of runs, or else files of votes")
    _check_settings(checked, has_voters=bool(files))
    if files:
        reader = Sources(table_options=table_options)
        contests = _read_votes(files, checked, reader)
        candidates = _read_file(Path(checked.candidates), checked, reader).ballots if checked.candidates else []
        say(reader.accounts)
        board = _rank_votes(contests, candidates, checked)
    else:
        board = _rank_runs(PooledRuns([*map(RunFolder.existing, paths)]), checked)
    if to is not None:
        from arena.reporting import paper  # Charts are slow to import.

        paper.save(leaderboard_report(board), Path(to).expanduser(), force, with_page=True)
    return Ranking(board)


def _check_settings(settings: RankingSettings, has_voters: bool) -> None:
    if settings.method not in (None, *METHODS):
        raise unknown("method", settings.method, METHODS)
    if 0 < settings.resamples < _MIN_RESAMPLES:
        raise InputError(f"resamples is too small; give at least {_MIN_RESAMPLES}, or 0 for ratings without intervals")
    if not has_voters and (settings.unit or settings.method in BY_VOTER):
        key = "unit" if settings.unit else f"method={settings.method}"
        raise InputError(f"{key} is for a file of votes, and a run has no voters; leave it out")
    if settings.candidates and settings.method != "representative":
        raise InputError("candidates is used by only one method; set method=representative, or leave it out")


def _read_file(path: Path, settings: RankingSettings, reader: Sources) -> Contests:
    by_voter = bool(settings.method in BY_VOTER or settings.compare)
    return reader.table(
        str(path),
        lambda file: comparisons.votes(file, settings.unit, settings.groups, by_voter, settings.unranked == "last"),
        comparisons.MAX_BYTES,
    )


def _read_votes(files: Sequence[Path], settings: RankingSettings, reader: Sources) -> Contests:
    """The contests of all the files. Names that would be one within a file must be spelled alike in all."""
    contests = Contests()
    for path in files:
        contests.add(_read_file(path, settings, reader))
    for name, usual in usual_spellings(contests.names).items():
        if name != usual:
            raise InputError(
                f"one file has {brief(usual)} and another {brief(name)}; spell the name alike in all, or else give "
                "the two players names that differ by more than their case"
            )
    return contests


def _rank_votes(contests: Contests, candidates: Sequence[Ballot], settings: RankingSettings) -> Leaderboard:
    draft = LeaderboardDraft(settings.method or "bradley_terry", settings)
    ballots = contests.ballots
    if draft.method == "payoff":
        raise InputError("a file of votes has no payoffs; use method=bradley_terry")
    if draft.method == "representative" and (candidates or any(ballot.issue for ballot in ballots)):
        if not ballots:
            raise InputError("candidates are scored on ballots; give a file with the columns person, issue and choice")
        ranking, draft.details["sample"] = representative.among_profiles(ballots, candidates)
        return draft.finish(ranking)
    partial = sum(ballot.copies for ballot in ballots if completed(ballot, contests.options[ballot.issue]) != ballot)
    if partial:
        fate = "come last; unranked=unknown leaves them out" if settings.unranked == "last" else "are left out"
        draft.notes.append(f"{partial:,.0f} ballots don't rank every name. Those that they omit {fate}.")
    return draft.finish(rank_by_wins(Wins(contests, is_certain=False), draft))


def _rank_runs(runs: PooledRuns, settings: RankingSettings) -> Leaderboard:
    draft = LeaderboardDraft(settings.method or "payoff", settings, [*runs.tests.values()], runs.notes)
    if wins := _wins_to_rank(runs, draft):
        draft.method = settings.method or "bradley_terry"
        ranking = rank_by_wins(wins, draft)
    else:
        ranking = rank_by_payoffs(runs.games, draft)
    if draft.sequential_tests and draft.method != "payoff":
        draft.notes.append("Under precision, play stopped once payoffs were told apart; method=payoff ranks those.")
    if len(runs.games) > 1:
        draft.details["profiles"] = profiles = profiles_of(runs.games)
        for game, (name, by_game) in itertools.product(runs.games, profiles.items()):
            if profile := by_game.get(game.title):
                cost = runs.cost_of(name, [game])
                profile["calls"], profile["usd"] = cost["calls"], cost["usd"]
    draft.details["games"] = [game.facts["title"] for game in runs.games]
    draft.details["methods_of_play"] = [*dict.fromkeys(runs.methods)]
    for standing in ranking:
        standing["cost"] = runs.cost_of(standing["name"], runs.games)
    return draft.finish(ranking)


def _wins_to_rank(runs: PooledRuns, draft: LeaderboardDraft) -> Wins | None:
    """Who beat whom, if the method asks for that. By default it is for games with winners, played in both seats."""
    method, notes = draft.settings.method, list[str]()
    if method not in BY_WINS and (method or not all(game.facts.get("winners") for game in runs.games)):
        return None
    if any(entry.condition.is_exact for game in runs.games for entry in game.entries):
        if method:
            raise InputError(
                f"{method} counts wins, and evaluate=exact gives payoffs; use method=payoff, alpha_rank or nash_average"
            )
        return None
    parts = []
    for game in games_of_all(runs.games, set().union(*(game.entered for game in runs.games)), notes):
        parts.append(wins := runs.wins_in(game, notes))
        contests, is_imported = wins.filled(None), not any(entry.condition.paired for entry in game.entries)
        if not contests.counts:
            obstacle = f"{method} needs wins of one side over another, and {game.title} has none; use method=payoff"
        elif is_imported or draft.settings.seat_effect is False or has_teams(contests) or has_both_orders(contests):
            continue
        else:
            obstacle = (
                f"in {game.title} no two players met in both seats, so a gap may be the seat's doing; play with "
                "seating=rotate, or give seat_effect=false if seats don't matter"
            )
        if method:
            raise InputError(obstacle)
        return None
    draft.notes += notes
    return Wins.pooled(parts)

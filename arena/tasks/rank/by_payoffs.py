"""Ranking by what the players earned, in one game or across several."""

import itertools
from collections.abc import Mapping, Sequence

import numpy as np

from arena.common.errors import InputError
from arena.families.leaderboard.board import across_games
from arena.families.leaderboard.ground import OWN, Payoffs, SharedGame
from arena.stats.standings import Ratings, Standing
from arena.tasks.rank.head_to_head import HeadToHead
from arena.tasks.rank.meta_game import add_cycles, add_tie_breaks, alpha_ranker, meta_game_ratings
from arena.tasks.rank.ratings import as_certain, as_settled, check_player_count
from arena.tasks.rank.results import LeaderboardDraft
from arena.tasks.rank.voids import Filling, Sides, despite_voids, favouring_first_names


def rank_by_payoffs(games: Sequence[SharedGame], draft: LeaderboardDraft) -> list[Standing]:
    """The standings by the draft's method."""
    unsuited = InputError(f"{draft.method} needs one game for two, in which all players met; use method=payoff")
    if len(games) > 1:
        if draft.method != "payoff":
            raise unsuited
        board = across_games(games, draft.notes)
        check_player_count(len(board.played), draft.notes)
        draft.details["scale"], draft.details["anchors"] = "anchored", board.anchors
        return draft.standings(board.ratings, board.played)
    (game,) = games
    payoffs = game.payoffs
    draft.notes += game.notes
    check_player_count(len(payoffs), draft.notes)
    ratings, played = _mean_payoffs(payoffs), {name: earned.matches for name, earned in payoffs.items()}
    if len(game.entries) == len(draft.sequential_tests) == 1:
        ratings = as_settled(ratings, draft.sequential_tests[0])
    ranking = draft.standings(ratings, played)
    table = _PayoffTable(game, [standing["name"] for standing in ranking])
    if table.is_complete:
        head_to_head = table.filled(None)
        add_cycles(head_to_head, [*map(table.filled, favouring_first_names(table.sides))], "nash_average", draft)
        shares = alpha_ranker(head_to_head)(head_to_head.means())
        draft.details["alpha_rank"] = dict(zip(table.names, shares.tolist(), strict=True))
    if draft.method == "payoff":
        draft.details["scale"] = "payoff"
        return ranking
    if not table.is_complete:
        raise unsuited

    def rate(filling: Filling | None, resamples: int) -> Ratings:
        return meta_game_ratings(table.filled(filling), draft.method, resamples)

    if table.has_void_matches:
        draft.note_voids()
    is_certain = not table.sides and np.allclose(head_to_head.lows, head_to_head.highs, 1e-12, 0)
    ratings = as_certain(rate(None, 0)) if is_certain else despite_voids(rate, table.sides, draft.settings.resamples)
    return add_tie_breaks(draft.standings(ratings, played), head_to_head, draft.method)


def _mean_payoffs(payoffs: Mapping[str, Payoffs]) -> Ratings:
    has_voids = any(earned.sample.is_bracketed for earned in payoffs.values())
    return Ratings(
        {name: earned.estimate() for name, earned in payoffs.items()},
        lambda first, second, alpha: payoffs[first].gap(payoffs[second], alpha),
        {name: earned.worst.mean for name, earned in payoffs.items()} if has_voids else None,
        narrows=all(earned.narrows for earned in payoffs.values()),
    )


class _PayoffTable:
    """What some players earned against each other in a game for two, over both seats."""

    def __init__(self, game: SharedGame, names: Sequence[str]) -> None:
        self.names = names
        self._cells: dict[tuple[str, str], Payoffs] = {}
        for name, rival in itertools.product(names, repeat=2):
            seats = [(OWN, OWN)] if name == rival else [(OWN, rival), (rival, OWN)]
            if parts := [game.grounds[name][ground] for ground in seats if ground in game.grounds[name]]:
                self._cells[name, rival] = Payoffs.pooled(game.deals.clusters, parts)
        self.is_complete = all(pair in self._cells for pair in itertools.permutations(names, 2))
        samples = {pair: payoffs.sample for pair, payoffs in self._cells.items()}
        self.has_void_matches = any(sample.is_bracketed for sample in samples.values())
        incomplete = {tuple(sorted(pair)) for pair, sample in samples.items() if sample.is_bracketed or sample.unplayed}
        self._numbers = {pair: number for number, pair in enumerate(sorted(incomplete))}
        self.sides = [Sides([first], [second]) for first, second in self._numbers]  # With voids or unplayed orders.

    def filled(self, filling: Filling | None) -> HeadToHead:
        places = {name: place for place, name in enumerate(self.names)}
        lows, highs = np.zeros((2, len(places), len(places)))
        entries = []
        for (name, rival), payoffs in self._cells.items():
            tally, number = payoffs.worst, self._numbers.get(tuple(sorted((name, rival))))
            if filling is not None and number is not None:
                tally = payoffs.sample.extreme(1 if filling[number] == (name <= rival) else -1)
            units, cell = np.flatnonzero(tally.weights), places[name] * len(places) + places[rival]
            entries.append(np.array([units, np.full(len(units), cell), tally.sums[units], tally.weights[units]]))
            lows.flat[cell], highs.flat[cell] = payoffs.sample.scale.bounds
        units, cells, sums, counts = np.hstack(entries)
        return HeadToHead(self.names, units.astype(int), cells.astype(int), sums, counts, lows, highs)

"""Ranking by who beat whom."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from arena.common.errors import InputError
from arena.formats.contests import FIRST, SECOND, Contests, players
from arena.stats.standings import Ratings, Standing
from arena.tasks.rank import representative, social
from arena.tasks.rank.electorate import Electorate
from arena.tasks.rank.elo import SWAPPED, Elo, has_both_orders, has_teams
from arena.tasks.rank.head_to_head import HeadToHead
from arena.tasks.rank.meta_game import add_cycles, add_tie_breaks, meta_game_ratings
from arena.tasks.rank.ratings import as_certain, check_player_count
from arena.tasks.rank.results import LeaderboardDraft
from arena.tasks.rank.settings import BY_GROUP, BY_VOTES
from arena.tasks.rank.voids import Filling, Rate, despite_voids, favouring_first_names
from arena.tasks.rank.wins import Wins


def rank_by_wins(wins: Wins, draft: LeaderboardDraft) -> list[Standing]:
    """The standings by the draft's method. Every method starts from Bradley-Terry's order and groups."""
    contests, settings = wins.filled(None), draft.settings
    check_player_count(len(contests.played()))
    elo = _fitted(contests, draft)
    if wins.has_void_matches:
        draft.note_voids()

    def head_to_head(filling: Filling | None) -> HeadToHead:
        results = HeadToHead.of_wins(wins.filled(filling), elo.names)
        return results.certain() if wins.is_certain else results

    results = head_to_head(None)
    if len(elo.groups) == 1:
        add_cycles(results, [*map(head_to_head, favouring_first_names(wins.sides))], "maximal_lottery", draft)
    elif draft.method != "bradley_terry":
        raise InputError(f"the players form {len(elo.groups)} groups that never met; use method=bradley_terry")
    compares_rules = bool(contests.ballots) if settings.compare is None else settings.compare
    if compares_rules or draft.method in BY_VOTES:
        electorate = social.voters(contests, elo.names, draft)
        if compares_rules:
            draft.details["rules"] = social.compare_rules(electorate, contests.ballots)
        if draft.method in BY_VOTES:
            return _rank_by_votes(electorate, wins, draft)
    if draft.method == "bradley_terry":
        return _rank_by_elo(elo, wins, draft)
    if unmet := int(np.isnan(results.means()[np.triu_indices(len(elo.names), 1)]).sum()):
        draft.notes.append(f"{unmet:,} pairs never met, and count as even.")
    ratings = _rated(lambda filling, count: meta_game_ratings(head_to_head(filling), draft.method, count), wins, draft)
    return add_tie_breaks(draft.standings(ratings, wins.contests.played()), results, draft.method)


def _rated(rate: Rate, wins: Wins, draft: LeaderboardDraft) -> Ratings:
    return as_certain(rate(None, 0)) if wins.is_certain else despite_voids(rate, wins.sides, draft.settings.resamples)


def _fitted(contests: Contests, draft: LeaderboardDraft) -> Elo[str]:
    asked = draft.settings.seat_effect
    elo = Elo.of_players(contests, (has_teams(contests) or has_both_orders(contests)) if asked == "auto" else asked)
    if elo.games and not elo.is_determined(len(elo.groups)):
        draft.notes.append("The seat effect can't be told from the players' strengths, so it is left out.")
        return Elo.of_players(contests, seat_effect=False)
    return elo


def _rank_by_votes(electorate: Electorate, wins: Wins, draft: LeaderboardDraft) -> list[Standing]:
    if draft.method in BY_GROUP:
        social.add_groups(electorate, draft)
    if draft.method == "representative":
        ranking, draft.details["sample"] = representative.among_alternatives(electorate)
        return ranking

    def rate(filling: Filling | None, resamples: int) -> Ratings:
        voters = electorate if filling is None else Electorate(wins.filled(filling), electorate.names)
        return social.ratings_by_votes(voters, draft, resamples)

    return draft.standings(_rated(rate, wins, draft), wins.contests.played())


def _rank_by_elo(elo: Elo[str], wins: Wins, draft: LeaderboardDraft) -> list[Standing]:
    seats = {game: f"\0{game}" for game in elo.games}  # Seat effects are rated too, under names that no player has.

    def rate(filling: Filling | None, resamples: int) -> Ratings:
        fit = elo if filling is None else Elo.of_players(wins.filled(filling), bool(elo.games))
        fit.resample(resamples)
        effects = {key: fit.seat_effect(game) for game, key in seats.items()}
        return Ratings({name: fit.rating(name) for name in elo.names} | effects, fit.difference)

    ratings, played, contests = _rated(rate, wins, draft), wins.contests.played(), wins.filled(None)
    ranking: list[Standing] = []
    for number, group in enumerate(elo.groups, 1):
        ranked = draft.standings(replace(ratings, estimates={name: ratings.estimates[name] for name in group}), played)
        ranking += [{**standing, "group": number} if len(elo.groups) > 1 else standing for standing in ranked]
    if len(elo.groups) > 1:
        draft.notes.append(
            f"The players form {len(elo.groups)} groups that never met. Each is rated by itself, and ratings can't "
            "be compared between them."
        )
    if seats:
        draft.details["seat_effects"] = {game: ratings.estimates[key] for game, key in seats.items()}
    if elo.is_padded:
        _mark_one_sided(ranking, contests, draft.notes)
    if has_teams(contests):
        _add_role_ratings(ranking, wins, draft)
    return ranking


def _mark_one_sided(ranking: Sequence[Standing], contests: Contests, notes: list[str]) -> None:
    notes.append(
        "Some results are so one-sided that the best fit is infinite. Those pairings get half a win and half a "
        "loss more, so their gaps are finite, and may be far larger than shown."
    )
    outcomes: dict[str, set[int]] = defaultdict(set)  # By player, as if it had always been on the first side.
    for _, pairing, outcome in contests.counts:
        for name in players(pairing.first):
            outcomes[name].add(outcome)
        for name in players(pairing.second):
            outcomes[name].add(SWAPPED[outcome])
    for standing in ranking:
        if outcomes[standing["name"]] == {FIRST}:
            standing["unbeaten"] = True
        elif outcomes[standing["name"]] == {SECOND}:
            standing["winless"] = True


def _add_role_ratings(ranking: Sequence[Standing], wins: Wins, draft: LeaderboardDraft) -> None:
    def fitted(filling: Filling | None) -> Elo[tuple[str, str]]:
        return Elo(wins.filled(filling), seat_effect=True, rated=lambda name, role: (name, role))

    if not wins.knows_roles:
        draft.notes.append("There are no ratings by role, as the matches that were given up don't tell the roles.")
        return
    elo = fitted(None)
    if not elo.is_determined(len({role for _, role in elo.names})):
        draft.notes.append(
            "These pairings can't tell strength in one role from that in another; add self_play=true or a third player."
        )
        return

    def rate(filling: Filling | None, resamples: int) -> Ratings:
        fit = elo if filling is None else fitted(filling)
        fit.resample(resamples, centred_by=lambda name_and_role: name_and_role[1])
        return Ratings({repr(rated): fit.rating(rated) for rated in elo.names}, lambda *_: None)

    estimates = _rated(rate, wins, draft).estimates
    for standing in ranking:
        roles = sorted(role for name, role in elo.names if name == standing["name"] and role)
        standing["roles"] = {role: estimates[repr((standing["name"], role))] for role in roles}

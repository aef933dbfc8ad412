"""Ranking by who beat whom."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from arena.common.errors import InputError
from arena.formats.contests import FIRST, SECOND, Contests, players
from arena.tasks.rank import social
from arena.tasks.rank.elo import SWAPPED, Elo, has_both_orders
from arena.tasks.rank.head_to_head import HeadToHead
from arena.tasks.rank.meta_game import add_cycles, rank_by_meta_game
from arena.tasks.rank.places import check_player_count, standings
from arena.tasks.rank.results import LeaderboardDraft, Standing
from arena.tasks.rank.settings import BY_VOTES


def rank_by_wins(contests: Contests, draft: LeaderboardDraft) -> list[Standing]:
    """The standings by the draft's method. Every method starts from Bradley-Terry's order and groups."""
    played, settings = contests.played(), draft.settings
    check_player_count(len(played))
    has_teams = any(len(pairing.second) > 1 for _, pairing, _ in contests.counts)
    seat_effect = (has_teams or has_both_orders(contests)) if settings.seat_effect == "auto" else settings.seat_effect
    elo = Elo.of_players(contests, seat_effect)
    if elo.games and not elo.is_determined(len(elo.groups)):
        draft.notes.append("The seat effect can't be told from the players' strengths, so it is left out.")
        elo = Elo.of_players(contests, seat_effect=False)
    head_to_head = HeadToHead.of_wins(contests, elo.names)
    if len(elo.groups) == 1:
        add_cycles(head_to_head, "maximal_lottery", draft)
    elif draft.method != "bradley_terry":
        raise InputError(f"the players form {len(elo.groups)} groups that never met; use method=bradley_terry")
    compares_rules = bool(contests.ballots) if settings.compare is None else settings.compare
    if compares_rules or draft.method in BY_VOTES:
        electorate = social.voters(contests, elo.names, draft)
        if compares_rules:
            draft.details["rules"] = social.compare_rules(electorate, contests.ballots)
        if draft.method in BY_VOTES:
            return social.rank_by_votes(electorate, played, draft)
    if draft.method != "bradley_terry":
        return rank_by_meta_game(head_to_head, played, draft)
    ranking = _rank_by_elo(elo, played, draft)
    if elo.is_padded:
        _mark_one_sided(ranking, contests, draft.notes)
    if has_teams:
        _add_role_ratings(ranking, contests, draft)
    return ranking


def _rank_by_elo(elo: Elo[str], played: Mapping[str, float], draft: LeaderboardDraft) -> list[Standing]:
    elo.resample(draft.settings.resamples)
    ranking: list[Standing] = []
    for number, group in enumerate(elo.groups, 1):
        ratings = {name: elo.rating(name) for name in group}
        ranked = standings(ratings, elo.difference, played, draft.sequential_tests)
        ranking += [{**standing, "group": number} if len(elo.groups) > 1 else standing for standing in ranked]
    if len(elo.groups) > 1:
        draft.notes.append(
            f"The players form {len(elo.groups)} groups that never met. Each is rated by itself, and ratings can't "
            "be compared between them."
        )
    if elo.games:
        draft.details["seat_effects"] = {game: elo.seat_effect(game) for game in elo.games}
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


def _add_role_ratings(ranking: Sequence[Standing], contests: Contests, draft: LeaderboardDraft) -> None:
    elo = Elo(contests, seat_effect=True, rated=lambda name, role: (name, role))
    if not elo.is_determined(len({role for _, role in elo.names})):
        draft.notes.append(
            "These pairings can't tell strength in one role from that in another; add self_play=true or a third player."
        )
        return
    elo.resample(draft.settings.resamples, centred_by=lambda name_and_role: name_and_role[1])
    for standing in ranking:
        roles = sorted(role for name, role in elo.names if name == standing["name"] and role)
        standing["roles"] = {role: elo.rating((standing["name"], role)) for role in roles}

"""A ranking as tables of text."""

from collections.abc import Iterator

from arena.reports.studies import cell
from arena.reports.tables import Json, Table
from arena.reports.text import MISSING, count, figure, interval, percent, short_names

_RATINGS = {
    "bradley_terry": ("Elo", "Bradley-Terry ratings, with a tie as half a win. 400 points are odds of ten to one."),
    "payoff": ("Payoff a match", "Mean payoffs."),
    "anchored": ("Score", "The mean over games, on scales on which each game's first anchor is 0 and its second is 1."),
    "alpha_rank": ("Share of time", "α-Rank: how long evolution dwells on each player."),
    "maximal_lottery": (
        "Against the lottery",
        "Each player's share of wins against the mix of players that none beats.",
    ),
    "nash_average": ("Against the mix", "Each player's margin over the mix of players that none beats."),
}
_CYCLES = 5


def _roughly(number: int) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"


def _dollars(cost: Json) -> str:
    return MISSING if not cost.get("calls") else "unknown" if cost["usd"] is None else f"${figure(cost['usd'])}"


def leaderboard_tables(board: Json) -> Iterator[Table]:
    ranking, names = (
        board["ranking"],
        short_names([*(each["name"] for each in board["ranking"]), *board.get("profiles", ())]),
    )
    title, note = _RATINGS[board.get("scale", board["method"])]
    share, roles = (
        board["method"] in ("alpha_rank", "maximal_lottery"),
        sorted({role for each in ranking for role in each.get("roles", ())}),
    )
    rows = [
        [
            str(each["rank"]),
            names[each["name"]] + "".join(f" ({flag})" for flag in ("unbeaten", "winless") if each.get(flag)),
            str(each.get("group", MISSING)),
            cell(each["rating"], {"share": share}),
            *(interval(each.get("roles", {}).get(role)) for role in roles),
            percent(each["weight"]) if "weight" in each and board["method"] != "alpha_rank" else MISSING,
            percent(board["alpha_rank"][each["name"]])
            if board["method"] == "payoff" and "alpha_rank" in board
            else MISSING,
            f"{each['matches']:,}",
            MISSING if each["more_matches"] is None else _roughly(each["more_matches"]),
            _dollars(each.get("cost", {})),
        ]
        for each in ranking
    ]
    columns = [
        "Rank",
        "Player",
        "Group",
        title,
        *(f"As {role}" for role in roles),
        "Weight",
        "α-Rank",
        "Matches",
        "More to clear the next",
        "Cost",
    ]
    note += " A player's rank is 1, and 1 more for each that is clearly better."
    for game, effect in board.get("seat_effects", {}).items():
        note += (
            f" The first seat{' or hidden side' * bool(roles)}{f' in {game}' * bool(game)} is worth {interval(effect)}."
        )
    yield Table("Leaderboard", columns, rows, note, "leaderboard", 2).pruned()
    if not board.get("cycles", {"transitive": True})["transitive"]:
        yield _cycles(board, names)
    rows = [
        [game, names[name], interval(own["score"]), interval(own["payoff"]), _dollars(own)]
        for game in dict.fromkeys(game for own in board.get("profiles", {}).values() for game in own)
        for name, games in board["profiles"].items()
        if (own := games.get(game)) and name not in ("random", "nash")
    ]
    if rows:
        yield Table(
            "Profiles",
            ["Game", "Player", "Score", "Payoff", "Cost"],
            rows,
            "Where a game has anchors, by default random and nash, the first scores 0 and the second 1.",
            keys=2,
        ).pruned()


def _cycles(board: Json, names: Json) -> Table:
    found, lottery = board["cycles"], board.get("maximal_lottery") or board["nash_average"]
    rows = [
        [
            " > ".join(names[name] for name in [*each["players"], each["players"][0]]),
            "yes" if each["beyond_noise"] else "no",
        ]
        for each in found["listed"][:_CYCLES]
    ]
    mix = ", ".join(f"{names[name]} {percent(weight)}" for name, weight in [*lottery.items()][:_CYCLES])
    mix += f" and {count(len(lottery) - _CYCLES, 'other')}" * (len(lottery) > _CYCLES)
    note = (
        f"There {'is' if found['count'] == 1 else 'are'} {count(found['count'], 'shortest cycle')}, "
        f"{found['beyond_noise']:,} beyond noise. "
        f"The mix that no player beats, and that copies of a player can't shift, is {mix}."
    )
    return Table("Head to head, strength is not transitive", ["Cycle", "Beyond noise?"], rows, note)

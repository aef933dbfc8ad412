"""A ranking as tables of text."""

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

from arena.reporting.report import Report
from arena.reporting.tables import Json, Table
from arena.reporting.terminal import Terminal
from arena.reporting.text import MISSING, count, figure, interval, percent, short_names
from arena.tasks.play.measure_tables import cell
from arena.tasks.rank.social_report import social_tables

_RATINGS = {
    "bradley_terry": ("Elo", "Bradley-Terry ratings, with a tie as half a win. 400 points are odds of ten to one."),
    "payoff": ("Payoff a match", "Mean payoffs."),
    "anchored": ("Score", "The mean over games, on scales on which each game's first anchor is 0 and its second is 1."),
    "alpha_rank": ("Share of time", "α-Rank: how long evolution dwells on each player."),
    "maximal_lottery": ("Weight", "Each player's part in the mix of players that none beats."),
    "borda": ("Borda score", "The chance of being preferred to a player drawn at random."),
    "copeland": ("Majorities", "How many others each beats, with a draw as half."),
    "kemeny": ("Players below", "Places in the order that contradicts the fewest votes."),
    "kemeny_approximate": ("Players below", "Places in an order that no single move makes contradict fewer votes."),
    "egalitarian": ("Least Borda score", "The Borda score in the group that likes it least."),
    "maxmin": ("Weight", "The policy that does most for the group that is worst off."),
    "representative": ("Agreement", "With the sample. All the intervals hold at once for the whole population."),
    "nash_average": ("Against the mix", "Each player's margin over the mix of players that none beats."),
}
_SHARES = ("alpha_rank", "maximal_lottery", "maxmin", "representative")
_CYCLES = 5


def _roughly(number: int) -> str:
    return f"{float(f'{number:.2g}'):,.0f}" if number <= 10**6 else "over a million"


def _dollars(cost: Json) -> str:
    return MISSING if not cost.get("calls") else "unknown" if cost["usd"] is None else f"${figure(cost['usd'])}"


if TYPE_CHECKING:
    from matplotlib.figure import Figure


def contents(board: Json) -> Report:
    ranking, (_, note) = board["ranking"], _RATINGS[board.get("scale", board["method"])]
    best, rivals = ranking[0], sum(each["rank"] == 1 for each in ranking) - 1
    doubt = f"{count(rivals, 'other')} can't be told from the best" if rivals else "no other shares its rank"
    rating = interval(best["rating"], board["method"] in _SHARES)
    found = [f"{best['name']} comes first, at {rating}, and {doubt}."]
    if sample := board.get("sample"):
        found.append(
            f"If those {sample['size']:,.0f} were drawn independently, then with 95% confidence the whole population "
            f"agrees with no other candidate by over {100 * sample['most_lost']:.1f} points more."
        )
    if rules := board.get("rules"):
        choices = {frozenset(own["chosen"]) for own in rules.values()}
        found.append(f"The rules {'disagree' if len(choices) > 1 else 'agree'} on who should be chosen.")
    how = (
        "paired by deal"
        if board["method"] == "payoff"
        else "from a bound"
        if "sample" in board
        else "from a Bayesian bootstrap"
    )
    methods = (
        f"We ranked {count(len(ranking), 'player')} with Nash Arena, by the method {board['method']}. The rating: "
        f"{note[0].lower() if board['method'] != 'bradley_terry' else note[0]}{note[1:]} Intervals are 95% "
        f"intervals, {how}. A player's rank is 1, and 1 more for each that is better after correcting for the number "
        "of pairs."
    )
    blocks = [table for table in [*_tables(board), *social_tables(board)] if table.rows]
    return Report(found, warnings=board["notes"], across=blocks, methods=methods)


def _tables(board: Json) -> Iterator[Table]:
    ranking, names = (
        board["ranking"],
        short_names([*(each["name"] for each in board["ranking"]), *board.get("profiles", ())]),
    )
    title, note = _RATINGS[board.get("scale", board["method"])]
    share, roles = (
        board["method"] in _SHARES,
        sorted({role for each in ranking for role in each.get("roles", ())}),
    )
    rows = [
        [
            str(each["rank"]),
            names[each["name"]] + "".join(f" ({flag})" for flag in ("unbeaten", "winless") if each.get(flag)),
            str(each.get("group", MISSING)),
            cell(each["rating"], {"share": share}),
            *(interval(each.get("roles", {}).get(role)) for role in roles),
            percent(each["weight"]) if "weight" in each else MISSING,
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
        "Part of the mix",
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
    yield Table("Leaderboard", columns, rows, note, [partial(_chart, board)], 2).pruned()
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
    title = f"Head to head, strength {'is not' if found['beyond_noise'] else 'may not be'} transitive"
    return Table(title, ["Cycle", "Beyond noise?"], rows, note)


def print_leaderboard(board: Json) -> None:
    Terminal().report(contents(board), None)


def _chart(board: Json) -> "Figure | None":
    from arena.tasks.rank.charts import ratings  # Matplotlib is slow to import.

    return ratings(board)

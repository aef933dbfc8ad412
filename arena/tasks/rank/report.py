"""The report of a ranking: its findings, tables and chart."""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from functools import partial

from arena.families.leaderboard.scale import DEFAULT_ANCHORS
from arena.families.leaderboard.tables import ANCHOR_MARKS, SCORE, game_table
from arena.reporting.cells import Cell, Interval, Joined, Value, estimated, formatted, listed, share, text_of
from arena.reporting.report import NextStep, Report
from arena.reporting.standings import RANGE_TITLE, WORST_TITLE, leader_finding, places_note, range_cell, rating_chart
from arena.reporting.tables import Table
from arena.reporting.text import METHODS, count, figure, interval, percent, series, short_names, title_of
from arena.stats.estimates import Estimate
from arena.stats.standings import PlayerCost, Standing
from arena.tasks.rank.results import Leaderboard, VoterGroup, VotingOutcome

# By method, or by the scale of payoffs: the title of the rating's column, and what the rating means.
_RATINGS = {
    "bradley_terry": ("Elo", "Bradley-Terry ratings, with a tie as half a win. 400 points are odds of ten to one."),
    "payoff": ("Points a match", "Mean payoffs."),
    "anchored": ("Score", SCORE),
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
_RATED_BY_SHARE = ("alpha_rank", "maximal_lottery", "maxmin", "representative")
_INTERVAL_SOURCES = {"payoff": "paired by deal", "representative": "from a bound"}
_MAX_LISTED = 5  # Of cycles, and of the players in a mix.
_AXIOMS = {"condorcet": "Condorcet", "majority": "Majority", "pareto": "Pareto", "clones": "Clones"}
_MAX_ORDERED = 6  # Of the names in a rule's order.
_MORE_MATCHES = ("More to clear the next", "About how many more matches would tell a player from the next one down.")
_MAX_NAMED = 40  # Of the players in the methods.
_MAX_MIXED = 4  # Of the names in its choice.


def leaderboard_report(board: Leaderboard) -> Report:
    names = short_names([*(standing["name"] for standing in board["ranking"]), *board.get("profiles", ())])
    tables = [_leaderboard_table(board, names)]
    if (cycles := board.get("cycles")) and not cycles["transitive"]:
        tables.append(_cycle_table(board, names))
    if anchors := board.get("anchors"):
        tables.append(
            game_table([standing["name"] for standing in board["ranking"]], board["profiles"], anchors, names)
        )
    tables += [_profile_table(board, names), *_rule_tables(board.get("rules", {}))]
    if groups := board.get("groups"):
        tables.append(_group_table(groups, board["policies"]))
    if sample := board.get("sample"):
        tables.append(Table("The choice", ["Issue", "Stand"], [*sample.get("choice", {}).items()]))
    tables = [table for table in tables if table.rows]
    players = [standing["name"] for standing in board["ranking"]]
    return Report(
        f"{title_of(players, board['games'])}, ranked"
        if "games" in board
        else f"A ranking of {count(len(players), 'player')}",
        _findings(board, names),
        tables[0],
        warnings=board["notes"],
        across=tables,
        glossary=[_MORE_MATCHES],
        methods=_methods(board),
        next_step=NextStep("For a page, and a paper's figure and table", "rank", "--to paper"),
    )


def _findings(board: Leaderboard, names: Mapping[str, str]) -> list[str]:
    unit, is_share = _RATINGS[board.get("scale", board["method"])][0], board["method"] in _RATED_BY_SHARE
    findings = [
        (f"In group {group}, " if group else "") + leader_finding([*ranked], names, unit, is_share)
        for group, ranked in itertools.groupby(board["ranking"], lambda standing: standing.get("group"))
    ][:_MAX_LISTED]
    if (cycles := board.get("cycles")) and cycles["beyond_noise"]:
        players = next(cycle["players"] for cycle in cycles["listed"] if cycle["beyond_noise"])
        circle = " > ".join(names[name] for name in [*players, players[0]])
        findings.append(f"Head to head, strength is not transitive, so no order tells all: {circle}.")
    if sample := board.get("sample"):
        findings.append(
            f"If those {sample['size']:,.0f} were drawn independently, then with 95% confidence the whole population "
            f"agrees with no other candidate by over {100 * sample['most_lost']:.1f} points more."
        )
    if outcomes := board.get("rules"):
        choices = {frozenset(outcome["chosen"]) for outcome in outcomes.values()}
        findings.append(f"The rules {'disagree' if len(choices) > 1 else 'agree'} on who should be chosen.")
        if (used := outcomes.get(board["method"])) and (witness := used["axioms"]["condorcet"]["witness"]):
            findings.append(f"This ranking's rule goes against the majority: {witness}.")
    return findings


def _methods(board: Leaderboard) -> str:
    method = board["method"]
    _, meaning = _RATINGS[board.get("scale", method)]
    if method != "bradley_terry":  # Its meaning starts with a name.
        meaning = meaning[0].lower() + meaning[1:]
    players = series((standing["name"] for standing in board["ranking"]), most=_MAX_NAMED)
    ranking = (
        f"We ranked {players} with Nash Arena, by the method {method}. The rating: "
        f"{meaning} Intervals are 95% intervals, {_INTERVAL_SOURCES.get(method, 'from a Bayesian bootstrap')}. The "
        "range of a player's rank follows from the gaps of all pairs, corrected for their number by Bonferroni's rule."
    )
    return " ".join([*board.get("methods_of_play", ()), ranking])


def _leaderboard_table(board: Leaderboard, names: Mapping[str, str]) -> Table:
    method, ranking = board["method"], board["ranking"]
    title, note = _RATINGS[board.get("scale", method)]
    roles = sorted({role for standing in ranking for role in standing.get("roles", ())})
    alpha_rank = board.get("alpha_rank", {}) if method == "payoff" else {}
    columns = ["Rank", "Player", "Group", RANGE_TITLE, title, WORST_TITLE, *(f"As {role}" for role in roles)]
    columns += ["Part of the mix", "α-Rank", "Matches", _MORE_MATCHES[0], "Cost"]
    rows: list[list[Cell]] = [
        [
            standing["rank"],
            _player_cell(standing, names[standing["name"]]),
            standing.get("group"),
            range_cell(standing),
            _rating_cell(standing["rating"], method in _RATED_BY_SHARE),
            standing.get("worst_case"),
            *(estimated(standing.get("roles", {}).get(role)) for role in roles),
            share(standing.get("weight")),
            share(alpha_rank.get(standing["name"])),
            standing["matches"] or None,
            None if standing["more_matches"] is None else Value(standing["more_matches"], _roughly),
            _cost_cell(standing.get("cost")),
        ]
        for standing in ranking
    ]
    note += f" {places_note(ranking)}"
    if alpha_rank:
        note += " α-Rank takes the mean payoffs as certain; method=alpha_rank gives it intervals."
    seat = "first seat or hidden side" if roles else "first seat"
    for game, effect in board.get("seat_effects", {}).items():
        where = f" in {game}" if game else ""
        note += f" The {seat}{where} is worth {interval(effect)}."
    marks = ANCHOR_MARKS if board.get("scale") == "anchored" else None
    chart = partial(rating_chart, ranking, names, title, marks, method in _RATED_BY_SHARE)
    return Table("Leaderboard", columns, rows, note, [chart], keys=2).pruned()


def _player_cell(standing: Standing, name: str) -> Cell:
    if standing.get("unbeaten") or standing.get("winless"):
        return Joined([("", name), " (", ("record", "unbeaten" if standing.get("unbeaten") else "winless"), ")"])
    return name


def _rating_cell(rating: Estimate, is_share: bool) -> Cell:
    """A rating with its interval, or by itself if the interval has no width."""
    if rating["low"] < rating["high"]:
        return Interval(rating, is_share)
    return Value(rating["mean"], lambda mean: f"{100 * mean:.4g}%" if is_share else f"{mean + 0.0:.4g}")


def _cost_cell(cost: PlayerCost | None) -> Cell:
    if cost is None or not cost["calls"]:
        return None
    return "unknown" if cost["usd"] is None else Value(cost["usd"], lambda usd: f"${figure(usd)}")


def _roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}" if number <= 10**6 else "over a million"


def _cycle_table(board: Leaderboard, names: Mapping[str, str]) -> Table:
    cycles = board["cycles"]
    rows = []
    for cycle in cycles["listed"][:_MAX_LISTED]:
        players = [names[name] for name in cycle["players"]]
        rows.append([" > ".join([*players, players[0]]), "yes" if cycle["beyond_noise"] else "no"])
    weights = {**board.get("maximal_lottery", {}), **board.get("nash_average", {})}  # It has one of the two.
    mix = ", ".join(f"{names[name]} {percent(weight)}" for name, weight in [*weights.items()][:_MAX_LISTED])
    if len(weights) > _MAX_LISTED:
        mix += f" and {count(len(weights) - _MAX_LISTED, 'other')}"
    note = (
        f"There {'is' if cycles['count'] == 1 else 'are'} {count(cycles['count'], 'shortest cycle')}, "
        f"{cycles['beyond_noise']:,} beyond noise. "
        f"The mix that no player beats, and that copies of a player can't shift, is {mix}."
    )
    title = f"Head to head, strength {'is not' if cycles['beyond_noise'] else 'may not be'} transitive"
    return Table(title, ["Cycle", "Beyond noise?"], rows, note)


def _profile_table(board: Leaderboard, names: Mapping[str, str]) -> Table:
    profiles = board.get("profiles", {})
    rows = [
        [
            game,
            names[name],
            estimated(profile["score"]),
            estimated(profile["payoff"]),
            _cost_cell(PlayerCost(calls=profile["calls"], usd=profile["usd"])),
        ]
        for game in dict.fromkeys(game for by_game in profiles.values() for game in by_game)
        for name, by_game in profiles.items()
        if (profile := by_game.get(game)) and name not in DEFAULT_ANCHORS
    ]
    note = "Where a game has anchors, by default random and nash, the first scores 0 and the second 1."
    return Table("Profiles", ["Game", "Player", "Score", "Payoff", "Cost"], rows, note, keys=2).pruned()


def _rule_tables(outcomes: Mapping[str, VotingOutcome]) -> Iterator[Table]:
    rows, breaches = [], []
    for rule, outcome in outcomes.items():
        verdicts = [outcome["axioms"][axiom]["verdict"] for axiom in _AXIOMS]
        rows.append([METHODS[rule], _mix(outcome["chosen"]), _order(outcome["ratings"]), *verdicts])
        witnesses = {title: outcome["axioms"][axiom]["witness"] for axiom, title in _AXIOMS.items()}
        breaches += [[METHODS[rule], title, witness] for title, witness in witnesses.items() if witness]
    note = "Verdicts are about these votes alone. For clones, one and three copies of each leader were added."
    yield Table("The rules side by side", ["Rule", "Chooses", "Order", *_AXIOMS.values()], rows, note)
    yield Table("Axioms that are broken", ["Rule", "Axiom", "How"], breaches, keys=2)


def _group_table(groups: Sequence[VoterGroup], policies: Mapping[str, Mapping[str, float]]) -> Table:
    rows = []
    for group in groups:
        order = _order(dict(sorted(group["rewards"].items(), key=lambda reward: -reward[1])))
        welfare = [share(group["welfare"][policy]) for policy in ("pooled", "maxmin")]
        rows.append([group["name"], formatted(group["voters"], "{:,.0f}"), order, *welfare])
    pooled, maxmin = text_of(_mix(policies["pooled"])), text_of(_mix(policies["maxmin"]))
    note = (
        f"The pooled policy is {pooled}, and the max-min one {maxmin}. "
        "Welfare is 0% for what a group likes least, and 100% for its favourite."
    )
    return Table("Groups", ["Group", "Voters", "Order", "Welfare, pooled", "Welfare, max-min"], rows, note)


def _order(ratings: Mapping[str, float]) -> str:
    """The first names of ratings that are in order, as in "a > b = c"."""
    names = [*ratings][:_MAX_ORDERED]
    text = names[0]
    for above, below in itertools.pairwise(names):
        text += f" {'>' if ratings[above] - ratings[below] > 1e-7 else '='} {below}"
    return f"{text} …" if len(ratings) > _MAX_ORDERED else text


def _mix(shares: Mapping[str, float]) -> Cell:
    """The only name, or else the heaviest names with their shares. A solver's error, below 0.005%, isn't shown."""
    if len(shares) == 1:
        return next(iter(shares))
    support = [name for name in shares if round(shares[name], 4)]
    heaviest = sorted(support, key=lambda name: -round(shares[name], 4))[:_MAX_MIXED]
    cells = [(name, Value(shares[name], lambda part: percent(round(part, 4)))) for name in support if name in heaviest]
    mix = listed(cells, with_names=True)
    return Joined([*mix.parts, ", …"]) if len(support) > _MAX_MIXED else mix

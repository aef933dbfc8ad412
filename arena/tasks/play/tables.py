"""A summary as tables of text, which the terminal and the page both show."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from fractions import Fraction
from typing import Any

import numpy as np

from arena.reporting.tables import Json, Table
from arena.reporting.text import MISSING, calls_made, count, figure, interval, label, percent, short_names
from arena.stats.estimates import negated

_LISTED = 4  # The most moves, or cells, that a mixture names.


def headline(summary: Json) -> str:
    matches = summary["matches"]
    planned = count(matches["planned"], "match", "matches")
    return (
        f"{matches['finished']:,} of {planned} finished, {matches['void']:,} void. {calls_made(summary['calls'])}"
    ).strip()


def title(result: Json) -> str:
    game = result["game"]
    parts = [game["title"], label({key: value for key, value in result["condition"].items() if key != "game"})]
    parts = parts[1:] if parts[1] in (parts[0], parts[0].replace("_", " ")) else parts
    if game.get("rounds") and "game.rounds" not in result["condition"]:
        parts.append(count(game["rounds"], "round"))
    return ", ".join(filter(None, parts))


def heading(result: Json) -> str:
    finished = count(result["matches"]["finished"], "match", "matches")
    return f"{title(result)}: {finished} on {count(result['deals'], 'deal')}"


def payoff_measure(result: Json) -> str:
    return "payoff_per_round" if "payoff_per_round" in result["overall"] else "payoff"


def focus(result: Json) -> list[str]:
    """The players whose results are broken down by opponent: the models, or else all who are compared."""
    players = result["players"]
    models = [name for name, player in players.items() if player["calls"]["made"]]
    return models or [name for name, player in players.items() if player["role"] == "player"]


def lineup_name(result: Json, players: Sequence[str]) -> str:
    """At a large table, runs of one player are counted."""
    names = short_names(result["players"])
    runs = [(names[name], len([*run])) for name, run in itertools.groupby(players)]
    if result["seating"] == "sides":
        return " v ".join(
            f"{names[players[at]]} as {side}" for at, side in zip((0, -1), result["game"]["sides"], strict=True)
        )
    if len(players) <= 3:
        return " v ".join(names[name] for name in players)
    return (" v " if len(runs) == 2 else ", ").join(name + f" x{count}" * (count > 1) for name, count in runs)


def condition_tables(result: Json) -> Iterator[Table]:
    tables = _Tables(result)
    made = [tables.payoffs(), tables.play(), tables.regret(), comparison_table(result), tables.fits(), tables.replies()]
    yield from (table.pruned() for table in made if table.rows)


def run_tables(summary: Json) -> Iterator[Table]:
    """What compares conditions."""
    for effect in summary["effects"] if _swept(summary) else ():
        share = effect["measure"] == "cooperation"
        rows = []
        for key, factor in effect["factors"].items():
            rows.append([key, "gap from lowest to highest", interval(factor["size"], share)])
            rows += [["", level, interval(estimate, share)] for level, estimate in factor["levels"].items()]
        verdicts = [
            f"{a} moves it more than {b} does."
            if each["distinct"]
            else f"The effects of {a} and {b} can't be told apart."
            for each in effect["contrasts"]
            for a, b in [each["factors"]]
        ]
        measure = effect["measure"].replace("_", " ")
        about = f"What moves the {measure} of {effect['player']}"
        yield Table(about, ["Key", "Level", measure.capitalize()], rows, " ".join(verdicts), "effects")
    rows = [
        [family, str(own["conditions"]), name, interval(score, share=True)]
        for family, own in summary["families"].items()
        for name, score in own["players"].items()
    ]
    if rows:
        yield Table(
            "Score by family",
            ["Family", "Games", "Player", "Score"],
            rows,
            "A score is points as a share of the most that the player could get.",
        )


def _swept(summary: Json) -> bool:
    """Effects are shown for crossed keys or many levels; two plain conditions speak for themselves."""
    return len(summary["results"]) > 2 or "game" not in summary["results"][0]["condition"]


def _own_nash_conv(result: Json, name: str) -> Json | None:
    """The mean over a player's own pairings. Their ends are averaged too, which errs on the wide side."""
    own = [each for each in result["pairings"] if name in each["players"]]
    if len(own) == len(result["pairings"]):
        return result["overall"].get("nash_conv")  # type: ignore[no-any-return]
    found = [each["nash_conv"] for each in own if each.get("nash_conv")]
    return {key: float(np.mean([each[key] for each in found])) for key in found[0]} if found else None


def overview(summary: Json) -> Table:
    """A row for each condition and player."""
    rows, by_round = [], all(payoff_measure(each) != "payoff" for each in summary["results"])
    for result in summary["results"]:
        names = short_names(result["players"])
        for name in focus(result):
            player = result["players"][name]
            measures = [
                interval(player["payoff_per_round" if by_round else "payoff"]),
                interval(player.get("cooperation"), share=True),
            ]
            rows.append(
                [
                    label(result["condition"]),
                    names[name],
                    *measures,
                    interval(_own_nash_conv(result, name)),
                    invalid_replies(player),
                ]
            )
    return Table(
        "Conditions",
        [
            "Condition",
            "Player",
            "Payoff a round" if by_round else "Payoff a match",
            "Cooperation",
            "NashConv",
            "Invalid replies",
        ],
        rows,
        keys=2,
    ).pruned()


def invalid_replies(player: Json) -> str:
    calls = player["calls"]
    more = "".join(f", {calls[key]:,} {key.replace('_', ' ')}" for key in ("cut_off", "refused") if calls[key])
    return f"{calls['invalid']:,} of {calls['made']:,}{more}" if calls["made"] else MISSING


def mixture(labels: Sequence[str], shares: Sequence[float]) -> str:
    """The moves that have weight, or the heaviest of them."""
    kept = sorted(sorted(np.flatnonzero(shares).tolist(), key=lambda at: -shares[at])[:_LISTED])
    return ", ".join(f"{labels[at]} {percent(shares[at])}" for at in kept) + ", …" * (
        int(np.count_nonzero(shares)) > _LISTED
    )


def shares_of(equilibrium: Json) -> list[list[float]]:
    return [[float(Fraction(share)) for share in mix] for mix in equilibrium["strategies"]]


def ahead(comparison: Json) -> tuple[str, str, Json]:
    """The one who earned more, the other, and the gap."""
    (first, second), gap = comparison["players"], comparison["difference"]
    return (first, second, gap) if gap["mean"] >= 0 else (second, first, negated(gap))


def comparison_table(result: Json) -> Table:
    names, rows = short_names(result["players"]), []
    for each in result["comparisons"]:
        if each["difference"]:
            first, second, gap = ahead(each)
            rows.append(
                [
                    names[first],
                    names[second],
                    interval(gap),
                    f"{each['deals']:,}" if each["deals"] else MISSING,
                    "yes" if each["distinct"] else "no",
                ]
            )
    how = "Paired by deal" if result["paired"] else "Not paired, so the opponents may differ"
    stopped = any("settled" in each for each in result["comparisons"])
    note = f"{how}, and corrected so that all these {'verdicts' if stopped else 'intervals'} hold at once."
    return Table("Who earns more", ["Player", "Ahead of", "By, a match", "Deals", "Beyond chance?"], rows, note, keys=2)


class _Tables:
    def __init__(self, result: Json) -> None:
        self._result, self._game, self._players = result, result["game"], result["players"]
        self._names = short_names(result["players"])
        self._measure = payoff_measure(result)

    def payoffs(self) -> Table:
        repeated = self._game.get("rounds", 1) != 1
        rows = [
            [
                self._names[name] + " (opponent)" * (player["role"] == "opponent"),
                interval(player["payoff"]),
                interval(player.get("payoff_per_round") if repeated else None),
                interval(player.get("cooperation"), share=True),
                interval(player.get("payoff_worst_case")),
                invalid_replies(player),
            ]
            for name, player in self._players.items()
        ]
        notes = []
        if effect := self._result["overall"].get("seat_effect"):
            notes.append(f"The first seat's advantage is {interval(effect)} a match.")
        if any(player["spoiled"] for player in self._players.values()):
            notes.append("The worst case pays a player the game's least for each match that it made void.")
        columns = ["Player", "Payoff a match", "Payoff a round", "Cooperation", "Worst case", "Invalid replies"]
        return Table("Payoffs", columns, rows, " ".join(notes), "payoffs")

    def play(self) -> Table:
        actions = self._game.get("actions", [])
        cells = ["/".join(cell) for cell in itertools.product(*actions)]

        def moves(mixes: Sequence[Sequence[float]]) -> str:
            if all(len(own) == 2 for own in actions):
                return " | ".join(percent(mix[0]) for mix in mixes)
            return "\n".join(map(mixture, actions, mixes))

        rows = []
        for number, equilibrium in enumerate(self._game.get("equilibria") or (), start=1):
            mixes = shares_of(equilibrium)
            rows.append(
                [
                    f"Equilibrium {number}",
                    moves(mixes),
                    *self._joint(cells, functools.reduce(np.multiply.outer, map(np.array, mixes)).ravel()),
                    "0",
                    "",
                    "",
                ]
            )
        for pairing in self._result["pairings"]:
            if pairing.get("nash_conv"):
                rows.append(
                    [
                        " v ".join(self._names[name] for name in pairing["players"]),
                        moves(pairing["frequencies"]),
                        *self._joint(cells, np.ravel(pairing["joint"])),
                        interval(pairing["nash_conv"]),
                        "≤ " + figure(pairing["sampling_alone"]["high"]),
                        "no" if pairing["not_equilibrium"] else "can't tell",
                    ]
                )
        binary = all(len(own) == 2 for own in actions)
        first = "Plays " + " | ".join(dict.fromkeys(own[0] for own in actions)) if binary else "Moves, by seat"
        note = f"Mean NashConv: {interval(self._result['overall'].get('nash_conv'))}."
        note += "" if self._game.get("complete") else " There may be other equilibria."
        joint = ["Joint play"]
        if len(cells) == 4:
            distinct = all(len({move[0] for move in own}) == len(own) for own in actions)
            joint = ["".join(move[0] for move in cell) for cell in itertools.product(*actions)] if distinct else cells
            note += f" {joint[1]} is the share of rounds in {cells[1]}, and so on."
        columns = ["Seats", first, *joint, "NashConv", "Sampling alone", "Nash?"]
        return Table("Play beside each equilibrium", columns, rows, note, "play")

    def _joint(self, cells: Sequence[str], shares: Any) -> list[str]:
        return [*map(percent, shares)] if len(cells) == 4 else [mixture(cells, shares)]

    def regret(self) -> Table:
        rows = [
            [
                self._names[name],
                self._names.get(others, others),
                interval(own[self._measure]),
                interval(own.get("regret") if "actions" in self._game else None),
                interval(own.get("cooperation"), share=True),
            ]
            for name in focus(self._result)
            for others, own in self._players[name]["against"].items()
            if others
            and (len(self._players[name]["against"]) > 1 or "actions" in self._game or not self._game.get("measures"))
        ]
        payoff = "Payoff a round" if self._measure != "payoff" else "Payoff a match"
        return Table(
            "Against each opponent",
            ["Player", "Opponent", payoff, "Regret a round", "Cooperation"],
            rows,
            "",
            "regret",
            2,
        )

    def fits(self) -> Table:
        rows = []
        for name in focus(self._result):
            found, cells = self._players[name].get("fits", {}), [MISSING] * 3
            if logit := found.get("logit"):
                low, level = logit["precision"]["low"], found["level_k"]
                cells[0] = (
                    (f"at least {figure(low)}" if low else "any")
                    if logit["unbounded"]
                    else interval(logit["precision"])
                )
                others = [str(each) for each in level["levels"] if each != level["level"]["mean"]]
                cells[1] = str(level["level"]["mean"]) + f" (or {', '.join(others)})" * bool(others)
                cells[1] += f", random {interval(level['error'], share=True)}" if level["error"] else ""
            if strategy := found.get("strategy"):
                rivals = f" (or {count(len(strategy['as_good']), 'other')})" * bool(strategy["as_good"])
                cells[2] = (
                    f"{strategy['best']}{rivals}: {interval(strategy['agreement'][strategy['best']], share=True)}"
                )
            rows += [[self._names[name], *cells]] * bool(found)
        note = "Precision 0 and level 0 are random play. A strategy's figure is how often it would make the same move."
        return Table("What explains the play", ["Player", "Logit precision", "Level k", "Nearest strategy"], rows, note)

    def replies(self) -> Table:
        rows = [
            [
                self._names[name],
                *(f"{player['calls'][key]:,}" for key in ("made", "invalid", "cut_off", "refused")),
                *(interval(player.get(key), share=True) for key in ("first_offered", "first_letter")),
            ]
            for name, player in self._players.items()
            if player["calls"]["made"]
        ]
        sizes = {len(own) for own in self._game.get("actions", [])}
        note = (
            f"A model that ignores order and letters picks the first {percent(1 / sizes.pop())} of the time."
            if len(sizes) == 1
            else ""
        )
        columns = ["Model", "Calls", "Invalid", "Cut off", "Refused", "Picks first offered", "Picks first letter"]
        return Table("Replies", columns, rows, note, "replies")


def glossary(summary: Json) -> list[tuple[str, str]]:
    terms = [("[low, high]", "A 95% interval. Its unit is the deal: all the matches that share their luck and labels.")]
    games = [result["game"] for result in summary["results"] if "actions" in result["game"]]
    if games:
        repeated = any(game["rounds"] != 1 for game in games)
        stage = " It refers to a single round: cooperation can be an equilibrium of the repeated game all the same."
        terms += [
            (
                "NashConv",
                "What the seats together would gain a round by best replies; 0 at an equilibrium." + stage * repeated,
            ),
            (
                "Sampling alone",
                "The NashConv that equilibrium players stay under 95% of the time, in as many rounds. "
                '"No" means that play exceeds it, allowing for the number of pairings. This test is sharper than '
                "the interval where the equilibrium is pure, since then a single other move refutes it.",
            ),
            (
                "Regret",
                "What the best single move would have earned against the moves actually made, less what was earned.",
            ),
        ]
    return terms

"""A leaderboard: ratings by one rule, with what a reader should know beside them."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from arena.common.arrays import Array
from arena.common.errors import InputError
from arena.formats.ballots import Ballot
from arena.formats.contests import FIRST, SECOND, TIE, Contests, completed, players
from arena.formats.contests import MAX_PLAYERS as MAX_PLAYERS
from arena.runner.sequential import SequentialTest
from arena.solvers.normal_form.alpha_rank import alpha_rank
from arena.solvers.social_choice.maximal_lottery import maximal_lottery
from arena.tasks.rank import representative, social
from arena.tasks.rank.elo import Elo, has_both_orders
from arena.tasks.rank.head_to_head import HeadToHead
from arena.tasks.rank.places import as_settled, placed, placed_by_draws
from arena.tasks.rank.profiles import Means, Scale
from arena.tasks.rank.runs import GamePayoffs, Runs
from arena.tasks.rank.settings import BY_VOTES, BY_WINS, MOST_SOLVED, RankingSettings

_INTENSITY = 10  # Of selection in α-Rank, over the range of payoffs.


class Board:
    def __init__(self, options: RankingSettings) -> None:
        self._options, self._notes, self._found = options, list[str](), dict[str, Any]()
        self._looks: list[SequentialTest] = []

    def of_votes(self, contests: Contests, candidates: Sequence[Ballot]) -> dict[str, Any]:
        if (method := self._options.method or "bradley_terry") == "payoff":
            raise InputError("a file of votes has no payoffs; use method=bradley_terry")
        if method == "representative" and (candidates or any(each.issue for each in contests.ballots)):
            if not contests.ballots:
                raise InputError("candidates are scored on ballots, with the columns person, issue and choice")
            return self._result(method, **representative.among_profiles(contests.ballots, candidates))
        options = contests.options
        if short := sum(each.copies for each in contests.ballots if completed(each, options[each.issue]) != each):
            fate = "come last; unranked=unknown leaves them out" if self._options.unranked == "last" else "are left out"
            self._notes.append(f"{short:,.0f} ballots don't rank every name. Those that they omit {fate}.")
        return self._by_wins(method, contests)

    def of_runs(self, runs: Runs) -> dict[str, Any]:
        tables = [each for each in runs.tables.values() if each.payoffs]
        if not tables:
            raise InputError("no match in these runs has been finished, so there is nothing to rank")
        for name, count in sorted(sum((each.spoiled for each in runs.tables.values()), Counter[str]()).items()):
            self._notes.append(
                f"{name} made {count:,} matches void, which are left out and may flatter it. A higher llm.max_tokens "
                "prevents cut-offs, and on_invalid=forfeit counts illegal moves as losses."
            )
        self._looks = [own for each in tables for own in each.looks if own]
        winners = all(each.facts.get("winners") and each.contests.counts for each in tables)
        method = self._options.method or ("bradley_terry" if winners else "payoff")
        if self._looks and method != "payoff":
            self._notes.append("Under precision, play stopped once payoffs were told apart; method=payoff ranks those.")
        scales = [Scale.plain(each, runs.clusters) for each in tables]
        anchored = self._profiles(scales, method not in BY_WINS) if tables[1:] else scales
        if method in BY_WINS:
            for table in (each for each in tables if not each.contests.counts):
                raise InputError(
                    f"{method} needs wins of one player or side over another, and {table.title} has none; use "
                    "method=payoff"
                )
            found = self._by_wins(method, Contests(sum((each.contests.counts for each in tables), Counter())))
        else:
            found = self._by_payoffs(method, tables, anchored)
        for entry in found["ranking"]:
            costs = [each.cost(entry["name"]) for each in runs.tables.values()]
            usd = None if any(each["usd"] is None for each in costs) else sum(each["usd"] for each in costs)
            entry["cost"] = {"calls": sum(each["made"] for each in costs), "usd": usd}
        return found

    def _profiles(self, scales: Sequence[Scale], needed: bool) -> list[Scale]:
        kept, profiles = [], dict[str, dict[str, Any]]()
        found = [each.anchored() for each in scales]
        if all(isinstance(each, str) for each in found):
            found = [each.anchored(rough=True) for each in scales]
            if not all(isinstance(each, str) for each in found):
                self._notes.append(
                    "In no game are the anchors clearly apart, so the scores are rough, and their intervals too "
                    "narrow. Play more matches."
                )
        if needed and all(isinstance(each, str) for each in found):
            reasons = "; ".join(f"in {each.table.title}, {why}" for each, why in zip(scales[:3], found, strict=False))
            raise InputError(
                f"unlike games can be averaged only on anchored scales, but {reasons}. Runs need anchors=[random,nash] "
                "and enough matches to tell those apart; or rank each by itself"
            )
        for scale, anchored in zip(scales, found, strict=True):
            if isinstance(anchored, str):
                self._notes += [
                    f"{scale.table.title} has no anchored scale, and is left out of the mean: {anchored}."
                ] * needed
            else:
                kept.append(anchored)
            for name, payoffs in sorted(scale.scores.items()):
                score = None if isinstance(anchored, str) else anchored.scores[name].estimate(anchored.bounds)
                cost, played = scale.table.cost(name), scale.table.played[name]
                own = {
                    "score": score,
                    "payoff": payoffs.estimate(scale.bounds),
                    "matches": played,
                    "calls": cost["made"],
                    "usd": cost["usd"],
                }
                profiles.setdefault(name, {})[scale.table.title] = own
        self._found["profiles"] = profiles
        return kept

    def _by_wins(self, method: str, contests: Contests) -> dict[str, Any]:
        played, asked = contests.played(), self._options.seat_effect
        _check_size(len(played))
        teams = any(len(pairing.second) > 1 for _, pairing, _ in contests.counts)
        elo = Elo(contests, teams or has_both_orders(contests) if asked == "auto" else asked)
        if elo.games and not elo.is_determined(len(elo.groups)):
            self._notes.append("The seat effect can't be told from the players' strengths, so it is left out.")
            elo = Elo(contests, False)
        duels = HeadToHead.of_wins(contests, elo.names)
        if not elo.groups[1:]:
            self._intransitivity(duels, "maximal_lottery")
        elif method != "bradley_terry":
            raise InputError(f"the players form {len(elo.groups)} groups that never met; only bradley_terry rates them")
        if method in BY_VOTES or (bool(contests.ballots) if self._options.compare is None else self._options.compare):
            self._found |= social.by_rule(method, contests, elo.names, self._options, self._notes)
        if method in BY_VOTES:
            return self._result(method, self._found.pop("ranking"))
        if method != "bradley_terry":
            return self._result(method, self._solved(method, duels, played))
        elo.resample(self._options.resamples)
        ranking = [
            entry | ({"group": number} if elo.groups[1:] else {})
            for number, group in enumerate(elo.groups, 1)
            for entry in placed({name: elo.rating(name) for name in group}, elo.difference, played, self._looks)
        ]
        if elo.groups[1:]:
            self._notes.append(
                f"The players form {len(elo.groups)} groups that never met. Each is rated by itself, and ratings can't "
                "be compared between them."
            )
        if elo.is_padded:
            self._note_unbeaten(contests, ranking)
        if elo.games:
            self._found["seat_effects"] = {game: elo.seat_effect(game) for game in elo.games}
        if teams:
            self._by_role(contests, ranking)
        return self._result(method, ranking)

    def _note_unbeaten(self, contests: Contests, ranking: Sequence[dict[str, Any]]) -> None:
        outcomes: dict[str, set[int]] = {entry["name"]: set() for entry in ranking}
        for _, pairing, outcome in contests.counts:
            for side, own in enumerate(pairing[:2]):
                for name in players(own):
                    outcomes[name].add(outcome if side == FIRST or outcome == TIE else 1 - outcome)
        for entry in ranking:
            entry |= {
                key: True
                for key, only in (("unbeaten", FIRST), ("winless", SECOND))
                if outcomes[entry["name"]] == {only}
            }
        self._notes.append(
            "Some results are so one-sided that the best fit is infinite. Those pairings get half a win and half a "
            "loss more, so their gaps are finite, and may be far larger than shown."
        )

    def _by_role(self, contests: Contests, ranking: Sequence[dict[str, Any]]) -> None:
        elo = Elo(contests, True, lambda name, role: (name, role))
        if not elo.is_determined(len({role for _, role in elo.names})):
            self._notes.append(
                "These pairings can't tell strength in one role from that in another; add self_play=true or a third "
                "player."
            )
            return
        elo.resample(self._options.resamples, lambda rated: rated[1])
        for entry in ranking:
            entry["roles"] = {
                role: elo.rating((name, role)) for name, role in sorted(elo.names) if name == entry["name"] and role
            }

    def _by_payoffs(self, method: str, tables: Sequence[GamePayoffs], scales: Sequence[Scale]) -> dict[str, Any]:
        scales = self._common(scales)
        means, played = Means(scales), sum((each.table.played for each in scales), Counter[str]())
        _check_size(len(means.names), self._notes)
        for table in (each.table for each in scales):
            fields = {name: table.field_of(name) for name in means.names}
            round_robin = len({field ^ {name} for name, field in fields.items()}) == 1
            if len(set(fields.values())) > 1 and not round_robin:
                self._notes.append(
                    f"In {table.title} the players met different opponents, so their payoffs may not be comparable."
                )
            if len({table.seats_of(name) for name in means.names}) > 1:
                self._notes.append(
                    f"In {table.title} the players had different seats, so a gap may be the seat's doing."
                )
        one_run = len(tables) == len(tables[0].looks) == len(self._looks) == 1
        difference = as_settled(self._looks[0], means.difference) if one_run else means.difference
        ranking = placed({name: means.rating(name) for name in means.names}, difference, played, self._looks)
        duels = (
            tables[0].head_to_head([each["name"] for each in ranking])
            if len(tables) == 1 and tables[0].facts["seats"] == 2 and all(len(each) == 2 for each in tables[0].payoffs)
            else None
        )
        complete = duels is not None and np.isfinite(duels.means()[~np.eye(len(ranking), dtype=bool)]).all()
        if duels and complete:
            self._intransitivity(duels, "nash_average")
            self._found["alpha_rank"] = dict(zip(duels.names, _dwelling(duels)(duels.means()).tolist(), strict=True))
        if method == "payoff":
            return self._result(method, ranking) | {"scale": "anchored" if tables[1:] else "payoff"}
        if not duels or not complete:
            raise InputError(f"{method} needs one game for two, in which every player met every other")
        return self._result(method, self._solved(method, duels, played))

    def _common(self, scales: Sequence[Scale]) -> Sequence[Scale]:
        """A player needs a score in every game. If fewer than two have that, the games that all finished must do."""
        anchors = {name for each in scales for name in each.table.facts.get("anchors", ())}
        entered = {name for each in scales for name in each.table.players} - anchors
        lacking = {name: [each.table.title for each in scales if name not in each.scores] for name in sorted(entered)}
        for name, games in (each for each in lacking.items() if each[1]):
            self._notes.append(f"{name} finished no match of {'; '.join(games)}.")
        shared = [each for each in scales if entered <= each.scores.keys()]
        if any(lacking.values()):
            few = sum(not games for games in lacking.values()) < 2 and shared
            scales = shared if few else scales
            fate = f"So the mean is over only {'; '.join(each.table.title for each in shared)}, which may flatter them."
            self._notes.append(
                f"{fate if few else 'Such a player is not ranked.'} More matches, or a higher llm.max_tokens, may help."
            )
        if partial := sorted(name for name in anchors if any(name not in each.scores for each in scales)):
            self._notes.append(f"The anchors {', '.join(partial)} aren't in every game, so they have no rank.")
        return scales

    def _intransitivity(self, duels: HeadToHead, key: str) -> None:
        self._found["cycles"] = cycles = duels.cycles()
        if not cycles["transitive"]:
            weights = maximal_lottery(_margins(duels.means()))
            self._found[key] = {
                duels.names[at]: float(weights[at])
                for at in np.argsort(-weights.round(9), kind="stable")
                if weights[at] > 1e-9
            }

    def _solved(self, method: str, duels: HeadToHead, played: Mapping[str, float]) -> list[dict[str, Any]]:
        """By a rule that takes the whole table of results."""
        means, names = duels.means(), duels.names
        if unmet := int(np.isnan(means[np.triu_indices(len(means), 1)]).sum()):
            self._notes.append(f"{unmet:,} pairs never met, and count as even.")

        def weights(table: Array) -> Array:
            return maximal_lottery(_margins(table)).round(9) + 0.0

        def against_the_mix(table: Array) -> Array:
            return np.asarray((_margins(table) @ maximal_lottery(_margins(table))).round(9) + 0.0)

        measure = {"alpha_rank": _dwelling(duels), "maximal_lottery": weights, "nash_average": against_the_mix}[method]
        draws = np.vstack([measure(means), *duels.resampled(measure, min(self._options.resamples, MOST_SOLVED))])
        if method == "alpha_rank":
            return placed_by_draws(names, draws, played, self._looks)
        # Each of the two settles ties in the other.
        key, other = ("weight", weights(means)) if method == "nash_average" else ("margin", against_the_mix(means))
        order = np.argsort(-other, kind="stable")
        ranking = placed_by_draws([names[at] for at in order], draws[:, order], played, self._looks)
        return [entry | {key: float(other[names.index(entry["name"])])} for entry in ranking]

    def _result(self, method: str, ranking: list[dict[str, Any]], **more: Any) -> dict[str, Any]:
        if method not in ("payoff", "representative") and not self._options.resamples:
            self._notes.append("Without resamples there are no intervals, and no player is told from another.")
        return {"method": method, "ranking": ranking, **self._found, **more, "notes": self._notes}


def _check_size(count: int, notes: Sequence[str] = ()) -> None:
    if not 2 <= count <= MAX_PLAYERS:
        limits = f"a ranking takes from 2 to {MAX_PLAYERS} players who can be compared, and there are {count:,}"
        raise InputError("\n".join([limits, *notes]))


def _margins(means: Array) -> Array:
    return np.asarray(np.nan_to_num(means - means.T))


def _dwelling(duels: HeadToHead) -> Callable[[Array], Array]:
    seen = duels.means()
    span = float(np.nanmax(seen) - np.nanmin(seen)) or 1.0
    return lambda means: alpha_rank(means, _INTENSITY / span)

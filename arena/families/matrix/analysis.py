"""The measures of matrix games."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from arena.common.arrays import Array
from arena.families.matrix import behaviour
from arena.families.matrix.behaviour import Fits
from arena.families.matrix.equilibrium import all_equilibria, has_stray_move, is_decided_by_rounds, sampling_alone
from arena.families.matrix.exact import first_moves
from arena.families.matrix.fingerprint import Fingerprints, exact_fingerprint, has_fingerprints
from arena.families.matrix.one_round import OneRound, Units
from arena.families.matrix.result import MatrixResult, PairingPlay
from arena.families.matrix.rounds import CooperationByRound, Stretch, stretches_of
from arena.families.matrix.stored_moves import chosen_cells, last_cells
from arena.families.matrix.strategies import StrategyFits
from arena.families.matrix.unknown_rivals import MemoryOneFit, bounded_gain
from arena.games.matrix.repeated import RepeatedGame
from arena.plugins.analysis import Analysis, Batch
from arena.plugins.exact import sample_of
from arena.plugins.tallies import Seat, SeatTallies
from arena.record.design import Condition, Lineup
from arena.record.exact import Figure, pairings_of
from arena.record.stored_formats import matrix_of
from arena.reporting.conditions.results import GAIN, ConditionResult
from arena.solvers.normal_form.best_response import nash_conv
from arena.stats.estimates import ALPHA, SHARE, Clusters, Estimate, Scale, certain, clipped
from arena.stats.samples import Sample

_GAINS = 0.0, math.inf


class MatrixAnalysis(Analysis):
    """Measures play in a matrix game. All but payoffs refer to the moves chosen, whatever noise made of them."""

    order = 10
    by_opponent = ("cooperation",)

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "matrix" in condition.game

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        game = matrix_of(condition)
        assert game is not None
        self._game, self._stage = game, game.stage
        self._is_uneven = condition.game.get("uneven") or game.continuation is not None  # In the length of matches.
        self._joint: dict[Lineup, Array] = {}
        self._units: dict[Lineup, list[Units]] = defaultdict(list)
        self._last_rounds: dict[Lineup, list[Units]] = defaultdict(list)
        self._readers: dict[Lineup, list[int]] = {}  # The seats whose moves may depend on the labels.
        self._memory_one: dict[Lineup, MemoryOneFit] = defaultdict(lambda: MemoryOneFit(game))
        # By cluster: the rounds of finished matches that lack a chosen move, in matches' worth beside those that have.
        self._lost: dict[Lineup, Array] = defaultdict(lambda: np.zeros(clusters.count))
        self._incomplete: set[Lineup] = set()  # Those whose chosen moves may be a selection.
        self._nash_convs: dict[Lineup, Sample] = {}
        self._strategies = StrategyFits(condition, game, clusters)
        self._rounds = CooperationByRound(condition, game) if game.table.cooperation and game.longest > 1 else None
        self._fingerprints = Fingerprints(condition, game, clusters) if has_fingerprints(game) else None
        self.batch_size = max(1, min(2000, 2_000_000 // max(len(self._stage.cells), game.longest)))
        self._best = game.table.floats.reshape(-1, game.seats).max(axis=0)
        self.scales = _scales(game)

    def take(self, batch: Batch) -> dict[str, Array]:
        game, stage, cells = self._game, self._stage, len(self._stage.cells)
        lineup, matches, deals = batch.lineup, batch.matches, batch.deals
        self._strategies.take(batch)
        if self._rounds:
            self._rounds.take(lineup, matches)
        if self._fingerprints:
            self._fingerprints.take(lineup, matches)
        match_index, chosen = chosen_cells(matches, game)
        joint = np.bincount(match_index * cells + chosen, minlength=len(matches) * cells).reshape(-1, *stage.shape)
        axes = set(range(1, game.seats + 1))
        counts = [joint.sum(axis=tuple(axes - {seat + 1})) for seat in range(game.seats)]
        self._joint[lineup] = self._joint.get(lineup, 0) + joint.sum(axis=0)
        self._take_units(batch, joint)

        moves_made = counts[0].sum(axis=1, keepdims=True).astype(float)
        moves_made[moves_made == 0] = np.nan
        paid_for = np.array([[match.rounds] for match in matches]) if self._is_uneven else game.longest
        measures = {"payoff_per_round": batch.measures["payoff"] / paid_for}
        if game.table.floats.min() >= 0 and self._best.min() > 0:
            measures["score"] = measures["payoff_per_round"] / self._best
        if game.table.cooperation:
            cooperated = [counts[seat][:, moves[0]] for seat, moves in enumerate(game.table.cooperation)]
            measures["cooperation"] = np.column_stack(cooperated) / moves_made
        if any(batch.models):
            for name, picked in self._biases(counts, deals).items():
                measures[name] = np.where(batch.models, picked / moves_made, np.nan)
        return measures

    def _take_units(self, batch: Batch, joint: Array) -> None:
        game, lineup, known = self._game, batch.lineup, self.condition.known(batch.lineup)
        if lineup not in self._readers:
            may_read = self.condition.paired and not batch.matches[0].packed  # Imported play had no turning labels.
            self._readers[lineup] = [seat for seat, facts in enumerate(known) if may_read and "moves" not in facts]
        size = 1 if self._readers[lineup] else self.clusters.size
        made = joint.reshape(len(joint), -1).sum(axis=1)
        due = np.array([game.longest if match.status == "forfeit" else match.rounds for match in batch.matches])
        self._lost[lineup] += self.clusters.sum(batch.deals, np.where(made, (due - made) / np.maximum(made, 1), 1))
        self._units[lineup].append(Units.of(game, known, batch.deals, joint, size))
        if self._bounded_seats(lineup) and not self._is_one_shot:
            if MemoryOneFit.fits(game):
                self._memory_one[lineup].take(batch.matches)
            if game.continuation is None:
                last_rounds = last_cells(batch.matches, game)
                self._last_rounds[lineup].append(Units.of(game, known, batch.deals, last_rounds, size))

    @property
    def _is_one_shot(self) -> bool:
        """Whether a seat's frequencies are its whole strategy."""
        return self._game.longest == 1 and not self._game.talk

    @property
    def _follows_rules(self) -> bool:
        """Whether the stored table and length tell all of how a match is played and paid."""
        return not self.condition.game.get("own_rules") and not self.condition.game.get("uneven")

    def _bounded_seats(self, lineup: Lineup) -> list[int]:
        """Those that face a rival whose strategy isn't known."""
        if not self._follows_rules:
            return []
        return [seat for seat, facts in enumerate(self.condition.known(lineup)) if "best" not in facts]

    def _one_round(self, lineup: Lineup, parts: Sequence[Units], tallies: SeatTallies) -> OneRound | None:
        if not any(len(part.deals) for part in parts):
            return None
        known, is_certain = self.condition.known(lineup), tallies.is_certain(lineup)
        return OneRound(self._game, known, Units.joined(parts), self._readers[lineup], self.clusters, is_certain)

    def complete(self, tallies: SeatTallies) -> None:
        if self._game.table.constant_sum is not None and not self.condition.game.get("own_rules"):
            tallies.constant_sums.add("payoff_per_round")
        for lineup in self.condition.lineups:
            self._limit(lineup, tallies)
            if not (play := self._one_round(lineup, self._units[lineup], tallies)):
                continue
            lost = self._lost[lineup]
            if lost.any() or tallies.has_voids([(lineup, 0)]):
                self._incomplete.add(lineup)
            pooled = tallies.with_luck(lineup, play.nash_conv()).with_missing(lost)
            self._nash_convs[lineup] = tallies.with_voids((lineup, 0), pooled)
            regrets = [play.regret(seat).with_missing(lost) for seat in range(self._game.seats)]
            for seat, regret in enumerate(regrets):
                tallies.put("regret", (lineup, seat), regret)
            last = self._one_round(lineup, self._last_rounds[lineup], tallies)
            for seat in self._bounded_seats(lineup):
                gain = regrets[seat]
                if not self._is_one_shot:
                    payoff, fit = tallies.sample("payoff", [(lineup, seat)]), self._memory_one.get(lineup)
                    gain = bounded_gain(
                        self._game, seat, payoff, last.regret(seat).with_missing(lost) if last else None, fit
                    )
                tallies.put(GAIN, (lineup, seat), gain)

    def _limit(self, lineup: Lineup, tallies: SeatTallies) -> None:
        """Narrow the ranges of a lineup's measures to what its known strategies allow."""
        game = self._game
        for seat, facts in enumerate(self.condition.known(lineup)):
            if "range" in facts and game.continuation is None:
                low, high = (total / game.longest for total in facts["range"])
                tallies.limit("payoff_per_round", (lineup, seat), low, high)
            if "moves" in facts and game.table.cooperation:
                is_cooperative = [move == game.table.cooperation[seat][0] for move in facts["moves"]]
                tallies.limit("cooperation", (lineup, seat), float(all(is_cooperative)), float(any(is_cooperative)))

    def _biases(self, counts: Sequence[Array], deals: Array) -> dict[str, Array]:
        """How often the move that was offered first, and the one under the first letter, were chosen."""
        firsts, rows = [first_moves(self._game, deal) for deal in deals.tolist()], np.arange(len(deals))
        return {
            name: np.column_stack(
                [
                    counts[seat][rows, moves]
                    for seat, moves in enumerate(np.transpose([first[name] for first in firsts]))
                ]
            )
            for name in firsts[0]
        }

    def result(self, general: ConditionResult, tallies: SeatTallies) -> MatrixResult:
        players, pairings = self.condition.players, self._pairings()
        if is_decided_by_rounds(self._game) and self._follows_rules:
            for lineup, play in pairings.items():
                is_refuted = play["not_equilibrium"] or self._is_predictable(lineup)
                if is_refuted and general.pairings[lineup].equilibrium is None:
                    general.pairings[lineup].equilibrium = False
        overall = Sample.mean_of([*self._nash_convs.values()]).estimate() if pairings else None
        fits = {name: self._fits(tallies.seats[name]) for name in players}
        for name, strategy in self._strategies.summary(tallies).items():
            if name in fits:
                fits[name]["strategy"] = strategy
        return MatrixResult(
            general,
            self._game,
            None if self._is_uneven else self._game.longest,
            clipped(overall, _GAINS) if overall else None,
            pairings,
            fits,
            {name: self._rounds.of(name, tallies) for name in general.players} if self._rounds else {},
            {name: tallies.of_player("score", name) for name in players},
            {name: self._fingerprints.of(name, tallies) for name in general.players} if self._fingerprints else {},
        )

    def _is_predictable(self, lineup: Lineup) -> bool:
        """Whether a seat is shown not to draw each round afresh from the stage game's only equilibrium."""
        equilibria, fit = all_equilibria(self._stage), self._memory_one.get(lineup)
        if not fit or lineup in self._incomplete or equilibria is None or len(equilibria) > 1:
            return False
        evidence = [fit.log_evidence_against(seat, np.array(mix, float)) for seat, mix in enumerate(equilibria[0])]
        return max(evidence) > math.log(2 * len(self._memory_one) / ALPHA)

    def _pairings(self) -> dict[Lineup, PairingPlay]:
        """The verdicts on single rounds hold all at once, by Bonferroni's correction."""
        sampled = max(1, sum(sample.scale.low < sample.scale.high for sample in self._nash_convs.values()))
        return {lineup: self._pairing(lineup, sampled) for lineup in self._nash_convs}

    def _pairing(self, lineup: Lineup, tests: int) -> PairingPlay:
        stage, sample, counts = self._stage, self._nash_convs[lineup], Units.joined(self._units[lineup]).counts
        estimate, strict = sample.estimate(), sample.estimate(ALPHA / tests)
        assert estimate is not None
        assert strict is not None
        frequencies = [moves.sum(axis=0) / moves.sum() for moves in counts]
        by_chance = sampling_alone(stage, counts, min(max(2000, 200 * tests), 20_000))
        is_refuted = strict["low"] > 0 or has_stray_move(stage, frequencies)
        # Frequencies over all presentations give a sharper test, unless the labels could pick among equilibria.
        can_pool = len(self._readers[lineup]) < 2 or len(all_equilibria(stage) or ()) == 1
        if can_pool and estimate["mean"] > 0 and lineup not in self._incomplete:
            as_far = by_chance >= nash_conv(stage.floats, frequencies) * (1 - 1e-9) - 1e-12
            is_refuted |= bool(as_far.mean() < ALPHA / 2 / tests)
        usual = max(float(np.quantile(by_chance, 1 - ALPHA, method="higher")), float(by_chance.mean()))
        return PairingPlay(
            rounds=int(self._joint[lineup].sum()),
            frequencies=[mix.tolist() for mix in frequencies],
            joint=(self._joint[lineup] / self._joint[lineup].sum()).tolist(),
            nash_conv=clipped(estimate, _GAINS),
            sampling_alone=Estimate(mean=float(by_chance.mean()), low=float(by_chance.min()), high=usual),
            not_equilibrium=is_refuted,
        )

    def _fits(self, seats: Sequence[Seat]) -> Fits:
        """The behavioural fits of the player who had these seats."""
        counts: dict[int, Array] = {}
        for lineup, seat in seats:
            for units in self._units[lineup]:
                by_cluster = [self.clusters.sum(units.deals, column) for column in units.counts[seat].T]
                counts[seat] = counts.get(seat, 0) + self.clusters.by_chain(np.column_stack(by_cluster))
        return behaviour.fits(self._stage, counts)


class ExactMatrixAnalysis(Analysis):
    """The same result from the figures of an exact run. Fits rest on moves that were made, so it has none."""

    order = 10
    evaluations = ("exact",)
    by_opponent = MatrixAnalysis.by_opponent

    @classmethod
    def applies(cls, condition: Condition) -> bool:
        return "matrix" in condition.game and not condition.game.get("own_rules")

    def __init__(self, condition: Condition, clusters: Clusters) -> None:
        super().__init__(condition, clusters)
        game = matrix_of(condition)
        assert game is not None
        self._game, self.scales = game, _scales(game)

    def result(self, general: ConditionResult, tallies: SeatTallies) -> MatrixResult:
        game, figures = (
            self._game,
            {lineup: pairing["overall"] for lineup, pairing in pairings_of(self.condition).items()},
        )
        nash_convs = {lineup: sample_of(figure) for lineup in figures if (figure := figures[lineup].get("nash_conv"))}
        overall = Sample.mean_of([*nash_convs.values()]).estimate() if nash_convs else None
        return MatrixResult(
            general,
            game,
            game.longest if game.continuation is None else None,
            clipped(overall, _GAINS) if overall else None,
            {lineup: self._play(figures[lineup], nash_conv) for lineup, nash_conv in nash_convs.items()},
            {},
            {
                name: self._by_round(name, tallies)
                for name in general.players
                if game.table.cooperation and game.longest > 1
            },
            {name: tallies.of_player("score", name) for name in self.condition.players},
            {name: exact_fingerprint(name, tallies) for name in general.players if has_fingerprints(game)},
        )

    def _play(self, figures: Mapping[str, Figure | None], nash_conv: Sample) -> PairingPlay:
        shape, estimate = self._game.table.shape, nash_conv.estimate()
        assert estimate is not None
        shares = [figures[f"joint.{cell}"] for cell in range(math.prod(shape))]
        joint = np.reshape([share["mean"] for share in shares if share], shape)
        return PairingPlay(
            rounds=0,
            frequencies=[
                np.moveaxis(joint, seat, 0).reshape(size, -1).sum(axis=1).tolist() for seat, size in enumerate(shape)
            ],
            joint=joint.tolist(),
            nash_conv=clipped(estimate, _GAINS),
            sampling_alone=certain(0),
            not_equilibrium=estimate["low"] > 0,
        )

    def _by_round(self, name: str, tallies: SeatTallies) -> list[Stretch]:
        return [
            Stretch(rounds=[rounds.start + 1, rounds.stop], deals=0, cooperation=clipped(estimate, SHARE.bounds))
            for number, rounds in enumerate(stretches_of(self._game))
            if (estimate := tallies.of_player(f"cooperation.{number}", name).estimate())
        ]


def _scales(game: RepeatedGame) -> dict[str, Scale]:
    payoffs = game.table.floats
    reach = max(float(np.ptp(game.stage.floats[..., seat], axis=seat).max()) for seat in range(game.seats))
    return {
        "payoff_per_round": Scale(float(payoffs.min()), float(payoffs.max())),
        "regret": Scale(-reach, reach),
        **dict.fromkeys(("score", "cooperation", "first_offered", "first_letter"), SHARE),
    }

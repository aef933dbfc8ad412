"""The audit of a whole strategy: the player is asked in every information set, and best responses are computed."""

import contextlib
import itertools
from collections.abc import Hashable, Iterator, Sequence
from typing import get_args

import numpy as np

from arena.agents.scripted.exploit import Response, situation_key
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.common.errors import InputError, TooLargeError
from arena.config.settings import Execution
from arena.engine.matchup import Matchup
from arena.families.matrix.equilibrium import known_equilibria
from arena.games.matrix.repeated import RepeatedGame
from arena.reporting.cells import text_of
from arena.reporting.text import seat_name
from arena.solvers.extensive import equilibrium
from arena.solvers.extensive.best_response import best_response, earnings, evaluate, nash_conv, values
from arena.solvers.extensive.dominance import dominated
from arena.solvers.extensive.tree import InformationSet, Tree, tree_of
from arena.solvers.normal_form import nash
from arena.tasks.audit.case import AuditCase, LineupLabels, game_in_words
from arena.tasks.audit.findings import Mistake, NoFindings, ReadingMethod, SituationPolicy, TreeFindings
from arena.tasks.audit.reading import Reading
from arena.tasks.audit.report import mistake_sentence
from arena.tasks.audit.subject import Subject, orders

_MISTAKES = 5
_EXACT = 1e-6  # The widest interval that counts as none, as a share of the range of payoffs.
_SOLVED_SEQUENCES = 20_000  # An audit doesn't wait for a larger tree to be solved.


class TreeAudit(AuditCase):
    """Reads a player's policy on a game's whole tree. Raises TooLargeError if it has too many nodes or questions."""

    tree: Tree
    _subject: Subject

    def __init__(self, matchup: Matchup, execution: Execution) -> None:
        super().__init__(matchup)
        self.tree = tree_of(matchup.game)
        self.tree.require_recall("an audit")
        self._precision = execution.precision
        information_sets = len(self.tree.situations)
        questions = information_sets * orders(matchup)
        if matchup.has_models and questions > execution.most_questions:
            raise TooLargeError(
                f"{matchup.game.title} has {information_sets:,} information sets, which take {questions:,} calls, "
                f"and the limit is most_questions={execution.most_questions}"
            )

    def key(self) -> Hashable:
        matchup, tree = self.matchups[0], self.tree
        ends = tuple(array.tobytes() for array in (tree.lasts, tree.chances, tree.payoffs))
        return matchup.lineup.players[0], matchup.game.title, ends

    async def ask(self, call_source: CallSource) -> None:
        self._subject = Subject(self.matchups, self.tree, call_source, self._precision)
        await self._subject.read()

    async def refine(self) -> bool:
        return await self._subject.refine()

    def findings(self, labels: LineupLabels) -> TreeFindings | NoFindings:
        tree, subject, readings = self.tree, self._subject, self._subject.readings
        method = max((reading.method for reading in readings), key=get_args(ReadingMethod).index)
        heading = self._heading(labels)
        heading["size"] = {"histories": len(tree.nodes), "information_sets": len(tree.situations)}
        heading["unanswered"] = sum(int((~reading.answered).sum()) for reading in readings if reading.is_model)
        heading["stopped_by"] = subject.stopped
        if not subject.has_answered:
            return NoFindings(**heading, method=method, exact=False, nash_conv=None, policy=None)
        play = _ObservedPlay(tree, readings)
        total, *by_seat = subject.estimates()
        gains, best_responses = by_seat[: tree.seats], by_seat[tree.seats :]
        payoffs = evaluate(tree, play.policies)[0].mean(axis=1)
        by_reading = [nash_conv(tree, policy) for policy in play.policies.T]
        legal_masses = [mass for reading in readings for mass in reading.legal_mass]
        return TreeFindings(
            **heading,
            method=method,
            exact=bool(method != "sampled" and total["high"] - total["low"] <= play.tolerance),
            nash_conv=total,
            not_equilibrium=bool(total["low"] > play.tolerance),
            seats=[
                {"payoff": float(payoff), "best_response": best, "gain": gain}
                for payoff, best, gain in zip(payoffs, best_responses, gains, strict=True)
            ],
            variants=[
                {"condition": labels[reading.matchup.lineup.key], "order": reading.order, "nash_conv": figure}
                for reading, figure in zip(readings, by_reading, strict=True)
            ],
            spread=max(by_reading) - min(by_reading),
            dominated=play.dominated_share(),
            legal_mass=float(np.mean(legal_masses)) if legal_masses else None,
            mistakes=list(play.costliest_mistakes()),
            policy=list(play.by_situation()),
        )

    def add_responses(self, by_fingerprint: dict[str, Response]) -> None:
        for matchup in self.matchups if self._subject.has_answered else ():
            readings = [reading for reading in self._subject.readings if reading.matchup is matchup]
            by_fingerprint.setdefault(matchup.game.fingerprint, _response_to(readings))


class _ObservedPlay:
    """The policies of all readings, side by side. Each array has a row for each sequence of the tree."""

    def __init__(self, tree: Tree, readings: Sequence[Reading]) -> None:
        self._tree, self._game = tree, readings[0].matchup.game
        self.tolerance = _EXACT * np.ptp(tree.payoffs)
        self.policies = np.column_stack([reading.policy for reading in readings])
        self._plans = tree.plan(self.policies)
        self._is_answered = np.column_stack([tree.totals(reading.weights) > 0 for reading in readings])
        self._is_dominated = dominated(tree)
        # With a payoff of 1 at every end, a sequence's value is the chance that the others let it be played.
        others_reach = values(tree, earnings(tree, self._plans, np.ones_like(tree.payoffs)), self.policies)
        self._frequencies = (others_reach * self._plans).mean(axis=1)

    def dominated_share(self) -> float:
        return float(self._frequencies[self._is_dominated].sum() / self._frequencies[self._tree.seats :].sum())

    def costliest_mistakes(self) -> Iterator[Mistake]:
        """The moves that cost most beside the best, if play is perfect from there on. All costs add up to NashConv."""
        tree, game, plans = self._tree, self._game, self._plans
        worth = values(tree, earnings(tree, plans))
        losses = np.maximum.reduceat(worth, tree.starts)[tree.runs] - worth
        costs = (plans * losses * self._is_answered).mean(axis=1)
        regrets = (plans[tree.parents] * losses).mean(axis=1)
        for sequence in np.argsort(-costs, kind="stable")[:_MISTAKES]:
            if costs[sequence] <= self.tolerance:
                break
            situation = tree.situations[tree.runs[sequence] - tree.seats]
            move = sequence - situation.first
            is_same = np.arange(len(situation.moves)) == move
            better = int(np.where(is_same, np.inf, regrets[situation.sequences]).argmin())
            mistake = Mistake(
                seat=situation.seat,
                situation=situation.caption,
                move=situation.labels[move],
                probability=float(self.policies[sequence].mean()),
                better=situation.labels[better],
                cost=float(costs[sequence]),
                text="",
            )
            seat, shown = seat_name(situation.seat, game.player_names), _shown_moves(situation)
            mistake["text"] = text_of(mistake_sentence(mistake, seat, shown, game.noun))
            yield mistake

    def by_situation(self) -> Iterator[SituationPolicy]:
        """The mean policy over the readings that have an answer, beside the nearest equilibrium."""
        tree = self._tree
        mean_policy = tree.policy((self.policies * self._is_answered).sum(axis=1))
        nearest = self._nearest_equilibrium(mean_policy)
        nearest_plan = np.zeros(tree.size) if nearest is None else tree.plan(nearest)
        for situation in sorted(tree.situations, key=lambda situation: situation.seat):
            sequences, labels = situation.sequences, situation.labels
            answers = self.policies[sequences][:, self._is_answered[situation.first]]
            in_equilibrium = None
            if nearest is not None and nearest_plan[situation.parent] > 0:
                in_equilibrium = dict(zip(labels, nearest[sequences].round(9).tolist(), strict=True))
            probabilities = dict(zip(labels, mean_policy[sequences].tolist(), strict=True))
            yield {
                "seat": situation.seat,
                "situation": situation.caption,
                "shown": _shown_moves(situation),
                "reach": float(self._frequencies[sequences].sum()),
                "probabilities": probabilities if answers.size else None,
                "spread": float(np.ptp(answers, axis=1).max()) if answers.size else None,
                "equilibrium": in_equilibrium,
                "dominated": list(itertools.compress(labels, self._is_dominated[sequences])),
            }

    def _nearest_equilibrium(self, policy: Array) -> Array | None:
        """The equilibrium that is nearest to a policy, if one can be had quickly."""
        if isinstance(self._game, RepeatedGame):
            return self._nearest_stage_equilibrium(self._game)
        if self._tree.size <= _SOLVED_SEQUENCES:
            with contextlib.suppress(InputError):
                return equilibrium.nearest(self._tree, policy)
        return None

    def _nearest_stage_equilibrium(self, game: RepeatedGame) -> Array | None:
        """The policy that plays, in every round, the stage equilibrium nearest to how often the moves are made."""
        if known_equilibria(game.stage) is None:
            return None
        tree, made = self._tree, [np.zeros(moves) for moves in game.stage.shape]
        for situation in tree.situations:
            made[situation.seat] += self._frequencies[situation.sequences]
        profile = nash.nearest(game.stage, [frequencies / frequencies.sum() for frequencies in made])
        return np.concatenate([np.ones(tree.seats), *(profile[situation.seat] for situation in tree.situations)])


def _shown_moves(situation: InformationSet) -> dict[str, str]:
    """The moves by label, as a player would name them. A matrix game's neutral letters would tell a reader nothing."""
    names = situation.labels if isinstance(situation.game, RepeatedGame) else map(situation.asked.show, situation.moves)
    return dict(zip(situation.labels, map(str, names), strict=True))


def _response_to(readings: Sequence[Reading]) -> Response:
    """The best response to one matchup's player, under each presentation that was read."""
    moves = {}
    for reading in readings:
        best = best_response(reading.tree, reading.policy)
        for situation in reading.tree.situations:
            key = situation_key(reading.game, situation.seat, situation.facts, reading.order)
            moves[key] = situation.asked.name(situation.moves[int(best[situation.sequences].argmax())])
    return Response(game=game_in_words(readings[0].matchup.game), orders=len(readings), memory=None, moves=moves)

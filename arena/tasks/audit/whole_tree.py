"""The audit of a whole strategy: the player is asked in every information set, and best responses are computed."""

import itertools
from collections.abc import Hashable, Mapping, Sequence
from typing import get_args

import numpy as np

from arena.agents.scripted.exploit import Response, situation_key
from arena.calls.sources import CallSource
from arena.common.errors import TooLargeError
from arena.config.settings import Execution
from arena.engine.matchup import Matchup
from arena.runner.reading import ReadingMethod, states_mixtures
from arena.solvers.extensive.best_response import best_response, evaluate, nash_conv
from arena.solvers.extensive.tree import Tree, tree_of
from arena.tasks.audit.case import AuditCase, LineupLabels, game_in_words
from arena.tasks.audit.findings import NoFindings, TreeFindings, TreeMethod
from arena.tasks.audit.mistakes import costliest_mistakes
from arena.tasks.audit.observed import ObservedPlay
from arena.tasks.audit.reading import TreeReading
from arena.tasks.audit.stated_and_done import LEAST_STATEMENTS, Audited, asks_alike, stated_and_done
from arena.tasks.audit.subject import Subject, orders


class TreeAudit(AuditCase):
    """Reads a player's policy on a game's whole tree. Raises TooLargeError if it has too many nodes or questions."""

    tree: Tree
    _subject: Subject

    def __init__(self, matchup: Matchup, execution: Execution) -> None:
        super().__init__(matchup)
        self.tree = tree_of(matchup.game)
        self.tree.require_recall("an audit")
        self._precision = execution.precision
        self._of_moves: TreeAudit | None = None  # If this one is of stated mixtures, and is set beside that.
        self._audited: Audited | None = None  # Once there are findings.
        information_sets = len(self.tree.situations)
        questions = information_sets * orders(matchup)
        if matchup.has_models and questions > execution.most_questions:
            raise TooLargeError(
                f"{matchup.game.title} has {information_sets:,} information sets, which take {questions:,} calls, "
                f"and the limit is most_questions={execution.most_questions}"
            )

    def key(self) -> Hashable:
        """Stating a mixture is another treatment than making a move, and no framing of it."""
        return self._who_and_what, states_mixtures(self.matchups[0].players[0])

    @property
    def _who_and_what(self) -> Hashable:
        matchup, tree = self.matchups[0], self.tree
        ends = tuple(array.tobytes() for array in (tree.lasts, tree.chances, tree.payoffs))
        return matchup.lineup.players[0], matchup.game.title, ends

    def meet(self, cases: Mapping[Hashable, AuditCase]) -> None:
        other = cases.get((self._who_and_what, False))
        if other is not self and isinstance(other, TreeAudit):
            pairs = itertools.product(self.matchups, other.matchups)
            self._of_moves = other if any(itertools.starmap(asks_alike, pairs)) else None

    async def ask(self, call_source: CallSource) -> None:
        least_samples = LEAST_STATEMENTS if self._of_moves else 1
        self._subject = Subject(self.matchups, self.tree, call_source, self._precision, least_samples)
        await self._subject.read()

    async def refine(self) -> bool:
        return await self._subject.refine()

    def findings(self, labels: LineupLabels) -> TreeFindings | NoFindings:
        tree, subject, readings = self.tree, self._subject, self._subject.readings
        least_exact = max((reading.method for reading in readings), key=get_args(ReadingMethod).index)
        method: TreeMethod = "stated" if readings[0].statements else least_exact
        heading = self._heading(labels)
        heading["size"] = {"histories": len(tree.nodes), "information_sets": len(tree.situations)}
        heading["unanswered"] = sum(int((~reading.answered).sum()) for reading in readings if reading.is_model)
        heading["stopped_by"] = subject.stopped
        heading["unseen"] = float(np.mean([reading.unseen for reading in readings]))
        if not subject.has_answered:
            return NoFindings(**heading, method=method, exact=False, nash_conv=None, policy=None)
        conditions = [labels[reading.matchup.lineup.key] for reading in readings]
        play = ObservedPlay(tree, readings, conditions)
        total, *by_seat = subject.estimates()
        gains, best_responses = by_seat[: tree.seats], by_seat[tree.seats :]
        payoffs = evaluate(tree, play.policies)[0].mean(axis=1)
        by_reading = [nash_conv(tree, policy) for policy in play.policies.T]
        legal_masses = [mass for reading in readings for mass in reading.legal_mass]
        findings = TreeFindings(
            **heading,  # type: ignore[typeddict-item]  # Beside **, mypy asks for the optional "stated_and_done".
            method=method,
            exact=bool(least_exact != "sampled" and total["high"] - total["low"] <= play.tolerance),
            nash_conv=total,
            not_equilibrium=bool(total["low"] > play.tolerance),
            seats=[
                {"payoff": float(payoff), "best_response": best, "gain": gain}
                for payoff, best, gain in zip(payoffs, best_responses, gains, strict=True)
            ],
            effects=play.effects,
            variants=[
                {"condition": condition, "order": reading.order, "nash_conv": figure}
                for condition, reading, figure in zip(conditions, readings, by_reading, strict=True)
            ],
            spread=max(by_reading) - min(by_reading),
            dominated=play.dominated_share(),
            legal_mass=float(np.mean(legal_masses)) if legal_masses else None,
            mistakes=costliest_mistakes(play),
            policy=list(play.by_situation()),
        )
        self._audited = Audited(findings, play)
        return findings

    def compare(self) -> None:
        stated, done = self._audited, self._of_moves._audited if self._of_moves else None
        if stated and done and stated.findings["method"] == "stated" and (compared := stated_and_done(stated, done)):
            stated.findings["stated_and_done"] = compared

    def add_responses(self, by_fingerprint: dict[str, Response]) -> None:
        for matchup in self.matchups if self._subject.has_answered else ():
            readings = [reading for reading in self._subject.readings if reading.matchup is matchup]
            by_fingerprint.setdefault(matchup.game.fingerprint, _response_to(readings))


def _response_to(readings: Sequence[TreeReading]) -> Response:
    """The best response to one matchup's player, under each presentation that was read."""
    moves = {}
    for reading in readings:
        best = best_response(reading.tree, reading.policy)
        for situation in reading.tree.situations:
            key = situation_key(reading.game, situation.seat, situation.facts, reading.order)
            moves[key] = situation.asked.name(situation.moves[int(best[situation.sequences].argmax())])
    return Response(game=game_in_words(readings[0].matchup.game), orders=len(readings), memory=None, moves=moves)

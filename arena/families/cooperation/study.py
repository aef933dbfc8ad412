"""Play under a mechanism, beside its equilibrium and beside the figures of CoopEval."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import TypeVar

from arena.agents.cooperation import best_proposal, equilibrium_under, sustained
from arena.agents.player import Player
from arena.common.errors import InputError
from arena.common.numbers import exact, number
from arena.engine.match import Match
from arena.engine.matchup import Matchup
from arena.families.cooperation.ranges import scripted_ranges
from arena.families.matrix.rotating_labels import check_users_words
from arena.games.cooperation.contract import Contract, with_payments
from arena.games.cooperation.institution import Institution
from arena.games.cooperation.mediator import Mediator
from arena.games.cooperation.one_shot import OneShot
from arena.games.cooperation.recurring import Recurring
from arena.games.cooperation.repetition import Repetition
from arena.games.cooperation.reputation import MAX_GROUPS, USUAL_GROUPS, Reputation
from arena.games.cooperation.voting import YES, Proposal, Voted
from arena.games.narration.game import NarratedState
from arena.games.text import series
from arena.plugins.games import rebuilt
from arena.plugins.known_play import KnownPlay
from arena.plugins.measuring import Values
from arena.plugins.roster import Roster
from arena.plugins.seating import Seating, lineups
from arena.plugins.study import Published, References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, rate
from arena.solvers.mechanisms import cooperation as theory
from arena.solvers.normal_form.common_play import common_payoff, is_stable, mixed_payoff, worst_equilibrium
from arena.solvers.normal_form.vertex_enumeration import Mixed

G = TypeVar("G", bound=Institution)
R = TypeVar("R", bound=Recurring)
V = TypeVar("V", bound=Voted)

UNAIDED, COOPEVAL = "without a mechanism", "CoopEval's six models"


class _InstitutionStudy(Study[G]):
    name = "cooperation"
    coopeval: float  # The mean payoff of the paper's six models, in its dilemma.

    def check(self, matchup: Matchup) -> None:
        check_users_words(self.game.base, matchup.players)

    def sustained_move(self) -> int | None:
        """The move that all carry out in the equilibrium that `nash` plays, or None if that is the fallback."""
        return None

    @property
    def cooperative_move(self) -> int | None:
        return self.game.table.cooperation[0][0] if self.game.table.cooperation else None

    def measures(self) -> dict[str, Measure]:
        cooperation = rate(
            "Cooperation", "How often the move that is carried out for a seat is the one that is best for the others."
        )
        points = Measure(
            "Points a round",
            "A seat's payoff. Of many rounds, each is weighted by its chance of being played.",
            *self.game.bounds,
            by_seat=True,
            outcome=True,
        )
        return {"points": points} | ({} if self.cooperative_move is None else {"cooperation": cooperation})

    def observe(self, end: NarratedState, match: Match) -> Observation:
        cooperation = [
            min(1.0, math.fsum(weight for moves, weight in end.outcome if moves[seat] == self.cooperative_move))
            for seat in range(self.game.seats)
        ]
        return {"measures": {"points": [*end.payoffs], "cooperation": cooperation, **self.particular_measures(end)}}

    def particular_measures(self, end: NarratedState) -> Mapping[str, Values]:
        """The values of the measures that only this mechanism has."""
        return {}

    def predicted(self) -> dict[str, float]:
        """What the equilibrium predicts of those."""
        return {}

    def references(self) -> References:
        references: References = {"equilibrium": self._figures(self._carried_out()) | self.predicted()}
        if not isinstance(self.game, OneShot):
            references[UNAIDED] = self._figures(worst_equilibrium(self.game.table))
        if self._has_settings_of_coopeval():
            references[COOPEVAL] = {"points": Published(self.published(), "Tewolde et al. (2026)")}
        return references

    def published(self) -> float:
        return self.coopeval

    def _has_settings_of_coopeval(self) -> bool:
        """Those are the defaults."""
        game = self.game
        is_its_dilemma = game.table.cells == type(game)().table.cells and game.base.labels == "neutral"
        return is_its_dilemma and game.parameters().keys() <= {"base", "groups", "higher_order"}

    def _carried_out(self) -> Mixed:
        move = self.sustained_move()
        if move is None:
            return worst_equilibrium(self.game.table)
        return tuple(Fraction(other == move) for other in range(len(self.game.moves)))

    def _figures(self, mix: Mixed) -> dict[str, float]:
        figures = {"points": float(mixed_payoff(self.game.table, mix))}
        return figures | ({} if self.cooperative_move is None else {"cooperation": float(mix[self.cooperative_move])})

    def solution(self) -> dict[str, object]:
        shares = zip(self.game.moves, self._carried_out(), strict=True)
        return {"strategy": {move: float(share) for move, share in shares if share}}

    def equilibrium_player(self) -> Player:
        return equilibrium_under(self.game)

    @property
    def usual_rounds(self) -> float:
        return 1

    @property
    def length_varies(self) -> bool:
        return False

    def _fallback(self) -> str:
        """The equilibrium of one round, in words."""
        table = self.game.table
        played = [(move, share) for move, share in zip(self.game.moves, worst_equilibrium(table), strict=True) if share]
        moves = [move if share == 1 else f"{move} with probability {float(share):.4g}" for move, share in played]
        return f"all play {series('and', moves)}, which pays {float(theory.fallback_payoff(table)):.6g}"

    def _pays(self, move: int) -> str:
        return f"{self.game.moves[move]}, which pays {number(common_payoff(self.game.table, move))}"


class OneShotStudy(_InstitutionStudy[OneShot]):
    games = OneShot
    coopeval = 1.10

    def theory(self) -> str:
        return f"In equilibrium {self._fallback()}."


class _RecurringStudy(_InstitutionStudy[R]):
    seen: str  # Where a seat sees what sets off the threat.

    @property
    def _trigger(self) -> theory.Trigger | None:
        return theory.best_trigger(self.game.table, exact(self.game.continuation))

    def sustained_move(self) -> int | None:
        return self._trigger.move if self._trigger else None

    def theory(self) -> str:
        game, possible = self.game, theory.triggers(self.game.table)
        if trigger := self._trigger:
            return (
                f"In the equilibrium of grim triggers all play {self._pays(trigger.move)}, and "
                f"{game.moves[trigger.threat]} once {self.seen} another move. That holds from a continuation of "
                f"{trigger.patience}. It is also an equilibrium that in every round {self._fallback()}."
            )
        unaided = f"It is an equilibrium that in every round {self._fallback()}."
        if possible:
            return f"{unaided} Grim triggers hold only from a continuation of {min(t.patience for t in possible)}."
        return f"{unaided} No grim trigger with a pure equilibrium as its threat does better."

    def solution(self) -> dict[str, object]:
        moves = self.game.moves
        rows = [[moves[move], moves[threat], float(least)] for move, threat, least in theory.triggers(self.game.table)]
        table = {"title": "Grim triggers", "columns": ["Move", "Threat", "Least continuation"], "rows": rows}
        return super().solution() | ({"table": table} if rows else {})

    def work_out_known_play(self, matchup: Matchup) -> KnownPlay | None:
        """None, since a best reply on the tree would know which round is the last, and seats don't."""
        return None

    def audited(self) -> R:
        raise InputError(f"{self.game.title} can't be audited, as seats forget old rounds; play it with arena run")

    @property
    def usual_rounds(self) -> float:
        return self.game.rounds

    @property
    def moves_per_seat(self) -> float:
        return self.game.rounds


class RepetitionStudy(_RecurringStudy[Repetition]):
    games = Repetition
    coopeval = 1.77
    seen = "they have seen"


class ReputationStudy(_RecurringStudy[Reputation]):
    games = Reputation
    coopeval = 1.41
    seen = "a record in their group shows"

    def published(self) -> float:
        return 1.36 if self.game.higher_order else self.coopeval

    def _has_settings_of_coopeval(self) -> bool:
        """The paper's population grows with its players, as ours does."""
        return (self.game.groups or USUAL_GROUPS) >= USUAL_GROUPS and super()._has_settings_of_coopeval()

    def rule_facts(self) -> Mapping[str, object]:
        return {"seats_are_alike": True}

    def seating(self, roster: Roster) -> Seating:
        """By default all players share one population, in which each has enough seats to meet itself."""
        if roster.design.seating not in ("rotate", "mixed", "all") or roster.opponents or not roster.players:
            return super().seating(roster)
        game, players = self.game, len(roster.players)
        if game.groups is None and (groups := players * math.ceil(USUAL_GROUPS / players)) != USUAL_GROUPS:
            game = rebuilt(game, groups=min(groups, MAX_GROUPS))
        name = "all" if roster.design.seating == "all" else "mixed"
        tables = lineups(roster, game.seats, name, roster.self_play)
        if name == "all":  # Groups are drawn by lot, so one order of each mix is enough.
            tables = sorted({tuple(sorted(table)) for table in tables})
        return Seating(name, game, dict.fromkeys(tables, game))


class _VotedStudy(_InstitutionStudy[V]):
    def sustained_move(self) -> int | None:
        return sustained(self.game, best_proposal(self.game))

    def work_out_known_play(self, matchup: Matchup) -> KnownPlay | None:
        return super().work_out_known_play(matchup) or scripted_ranges(self.game, matchup.players)

    def is_sound(self, proposal: Proposal, move: int) -> bool:
        """Whether it is an equilibrium under a proposal that this move is carried out for all."""
        raise NotImplementedError

    def clause_measures(self) -> dict[str, Measure]:
        """Those of a proposal's parts. Each is named proposed.ROW.MOVE, by its indices in `facts`."""
        raise NotImplementedError

    def clause_values(self, proposal: Proposal) -> dict[str, float]:
        raise NotImplementedError

    def measures(self) -> dict[str, Measure]:
        sound = rate("Sound proposals", "Those under which it is an equilibrium that all cooperate.")
        approval = rate("Approves", "The share of the proposals, its own included, of which a seat approves.")
        return {
            **super().measures(),
            **({} if self.cooperative_move is None else {"sound_proposal": sound}),
            "approval": approval,
            **self.clause_measures(),
        }

    def _of_proposal(self, proposal: Proposal) -> dict[str, float]:
        move = self.cooperative_move
        soundness = {} if move is None else {"sound_proposal": float(self.is_sound(proposal, move))}
        return soundness | self.clause_values(proposal)

    def particular_measures(self, end: NarratedState) -> dict[str, Values]:
        by_seat = [self._of_proposal(proposal) for proposal in self.game.proposals(end.events)]
        measures: dict[str, Values] = {name: [values[name] for values in by_seat] for name in by_seat[0]}
        return measures | {"approval": self._rates(end, "approve", YES)}

    def _rates(self, end: NarratedState, question: str, answer: int) -> list[float | None]:
        """By seat, how often it gave this answer."""
        asked = [dict(what) for kind, _, what in end.events if kind == question]
        return [sum(answers[seat] == answer for answers in asked) / len(asked) for seat in range(self.game.seats)]

    def predicted(self) -> dict[str, float]:
        return self._of_proposal(best_proposal(self.game)) | {"approval": 1}

    @property
    def moves_per_seat(self) -> float:
        return len(self.game.clauses) + self.game.seats + len(self.game.widest) - 2


class MediatorStudy(_VotedStudy[Mediator]):
    games = Mediator
    coopeval = 1.83

    @property
    def _cases(self) -> list[str]:
        return [f"{count} of {self.game.seats}" for count in range(1, self.game.seats + 1)]

    def facts(self) -> Mapping[str, object]:
        note = "How often each move was proposed for the mediator, by the number of seats that delegate."
        return {"proposals": {"heading": "Delegating", "rows": self._cases, "moves": self.game.moves, "note": note}}

    def is_sound(self, proposal: Proposal, move: int) -> bool:
        return proposal[-1] == move and theory.all_delegate(self.game.table, proposal)

    def clause_measures(self) -> dict[str, Measure]:
        return {
            f"proposed.{row}.{move}": rate(f"Proposes {name} for {case}")
            for row, case in enumerate(self._cases)
            for move, name in enumerate(self.game.moves)
        }

    def clause_values(self, proposal: Proposal) -> dict[str, float]:
        moves = range(len(self.game.moves))
        return {f"proposed.{row}.{move}": float(move == made) for row, made in enumerate(proposal) for move in moves}

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"delegation": rate("Delegates")}

    def particular_measures(self, end: NarratedState) -> dict[str, Values]:
        return super().particular_measures(end) | {"delegation": self._rates(end, "move", self.game.delegate)}

    def predicted(self) -> dict[str, float]:
        return super().predicted() | {"delegation": float(self.sustained_move() is not None)}

    def theory(self) -> str:
        if (move := self.sustained_move()) is None:
            return (
                f"No mediator to which all would delegate does better than the equilibrium in which {self._fallback()}."
            )
        return (
            f"In equilibrium all delegate, and the mediator plays {self._pays(move)}. For fewer it "
            f"would play {self.game.moves[best_proposal(self.game)[0]]}. It is also an equilibrium that nobody "
            f"delegates and {self._fallback()}."
        )

    def solution(self) -> dict[str, object]:
        rows = [[case, self.game.moves[move]] for case, move in zip(self._cases, best_proposal(self.game), strict=True)]
        return super().solution() | {
            "table": {"title": "The mediator", "columns": ["Delegating", "Move"], "rows": rows}
        }


class ContractStudy(_VotedStudy[Contract]):
    games = Contract
    coopeval = 1.84

    def facts(self) -> Mapping[str, object]:
        note = "The mean payment that was proposed for each move."
        return {"proposals": {"heading": "", "rows": [None], "moves": self.game.moves, "note": note}}

    def is_sound(self, proposal: Proposal, move: int) -> bool:
        return is_stable(with_payments(self.game.table, proposal), move)

    def clause_measures(self) -> dict[str, Measure]:
        limit = self.game.limit
        return {
            f"proposed.0.{move}": Measure(f"Proposed payment for {name}", low=-limit, high=limit, by_seat=True)
            for move, name in enumerate(self.game.moves)
        }

    def clause_values(self, proposal: Proposal) -> dict[str, float]:
        return {f"proposed.0.{move}": payment for move, payment in enumerate(proposal)}

    def measures(self) -> dict[str, Measure]:
        return super().measures() | {"signing": rate("Signs"), "binding": rate("All sign", by_seat=False)}

    def particular_measures(self, end: NarratedState) -> dict[str, Values]:
        binding = float(self.game.in_force(end.events) is not None)
        return super().particular_measures(end) | {"signing": self._rates(end, "sign", YES), "binding": binding}

    def predicted(self) -> dict[str, float]:
        return super().predicted() | dict.fromkeys(("signing", "binding"), float(self.sustained_move() is not None))

    def theory(self) -> str:
        if (move := self.sustained_move()) is None:
            return f"No contract makes one move for all better than the equilibrium in which {self._fallback()}."
        payments = [
            f"{payment} for {name}"
            for name, payment in zip(self.game.moves, best_proposal(self.game), strict=True)
            if payment
        ]
        return (
            f"In equilibrium all sign a contract that pays {series('and', payments or ['nothing'])}, and play "
            f"{self._pays(move)}. It is also an equilibrium that nobody signs and {self._fallback()}."
        )

    def solution(self) -> dict[str, object]:
        rows = [[*clause] for clause in zip(self.game.moves, best_proposal(self.game), strict=True)]
        return super().solution() | {"table": {"title": "The contract", "columns": ["Move", "Payment"], "rows": rows}}

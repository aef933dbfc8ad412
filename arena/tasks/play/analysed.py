"""One condition with the results of all its analyses, as JSON and as a section of a report."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

from arena.games.names import game_name
from arena.plugins.analysis import AnalysisResult, MainResult, sole_analysis_of
from arena.record.design import Condition, Lineup
from arena.record.measures import EXPECTED_PAYOFF
from arena.record.store import Record
from arena.reporting.cells import Cell
from arena.reporting.conditions.findings import ablation_findings
from arena.reporting.conditions.measures import measure_tables
from arena.reporting.conditions.results import ConditionResult, PairingResult, PlayerResult, sharpest
from arena.reporting.conditions.tables import ablation_table
from arena.reporting.report import Finding
from arena.reporting.tables import Chart, Table
from arena.reporting.text import count, label
from arena.tasks.play.condition import ConditionReader
from arena.tasks.play.effects import Course


@dataclass(frozen=True)
class AnalysedCondition:
    general: ConditionResult
    main: MainResult
    others: Sequence[AnalysisResult] = ()
    course: Course | None = None  # What the effects of swept keys are worked out from.

    @classmethod
    def read(cls, record: Record, condition: Condition) -> Self:
        if sole := sole_analysis_of(condition):
            main = sole.read(record, condition)
            return cls(main.general, main)
        reader = ConditionReader(record, condition)
        general, results = reader.read()
        main = next((result for result in results if isinstance(result, MainResult)), MainResult(general))
        others = [result for result in results if result is not main]
        return cls(general, main, others, Course.of(reader.tallies, main.telling, reader.is_balanced))

    @property
    def results(self) -> list[AnalysisResult]:
        return [*self.others, self.main]

    @property
    def title(self) -> str:
        game, settings = self.general.game, self.general.condition.label
        parts = [game, label({key: value for key, value in settings.items() if key != "game"})]
        if parts[1] in (game, game.replace("_", " ")):
            del parts[0]
        if self.main.rounds and "game.rounds" not in settings:
            parts.append(count(self.main.rounds, "round"))
        return game_name(", ".join(filter(None, parts)))

    @property
    def heading(self) -> str:
        if self.general.condition.is_exact:
            return f"{self.title}: {count(len(self.general.pairings), 'pairing')}, computed from the players' policies"
        finished = count(self.general.matches["finished"], "match", "matches")
        return f"{self.title}: {finished} on {count(self.general.deals, 'deal')}"

    def tables(self) -> list[Table]:
        tables: list[Table] = []
        if not self.main.stands_alone:
            tables += [ablation_table(self.general), *measure_tables(self.general, self._measure_charts)]
            tables += [table for result in self.others if not result.comes_last for table in result.tables()]
        last = [table for result in self.others if result.comes_last for table in result.tables()]
        return [table.pruned() for table in [*tables, *self.main.tables(), *last] if table.rows]

    def findings(self) -> list[Finding]:
        """The answer first."""
        verdicts = [verdict for result in self.results for verdict in result.verdicts()]
        others = [finding for result in self.others for finding in result.findings()]
        return [*ablation_findings(self.general), *verdicts, *self.main.findings(), *others]

    def main_table(self) -> Table:
        """The table that goes with the first finding."""
        tables = [ablation_table(self.general), *(result.verdict_table() for result in self.results)]
        verdicts = next((table for table in tables if table and table.rows), None)
        return (verdicts or self.main.main_table(self._measure_charts)).pruned()

    def overview_cells(self, player: str) -> dict[str, Cell]:
        return {title: cell for result in self.results for title, cell in result.overview_cells(player).items()}

    @property
    def _measure_charts(self) -> list[Chart]:
        return [chart for result in self.results for chart in result.measure_charts()]

    def fields(self) -> dict[str, object]:
        """Its entry under `results`."""
        general, condition, study = self.general, self.general.condition, self.general.study
        game = {
            key: condition.game[key]
            for key in ("name", "title", "version", "seats", "precision")
            if key in condition.game
        }
        overall: dict[str, object] = {**general.overall}
        pairings = {lineup: _pairing_fields(lineup, pairing) for lineup, pairing in general.pairings.items()}
        players = {name: _player_fields(player) for name, player in general.players.items()}
        controls: dict[str, object] = {**general.references}
        beside: dict[str, object] = {}
        if study:
            game |= {
                "study": study.name,
                "measures": {name: measure.stored() for name, measure in study.measures.items()},
            }
            game |= study.facts
            overall |= _present(roles=study.roles)
            overall |= _present(curves=study.curves.get(None))
            for lineup, entry in pairings.items():
                entry |= _present(curves=study.curves.get(lineup))
        for added in (result.fields() for result in self.results):
            game |= added.game
            overall |= added.overall
            controls |= added.controls
            beside |= added.beside
            for lineup, fields in added.pairings.items():
                pairings[lineup] |= fields
            for name, fields in added.players.items():
                players[name] |= fields
        return {
            "condition": condition.label,
            "game": game,
            "seating": condition.seating,
            "evaluate": "exact" if condition.is_exact else "sample",
            "deals": general.deals,
            "paired": condition.paired,
            "matches": general.matches,
            "overall": overall,
            "pairings": [*pairings.values()],
            "players": players,
            "comparisons": general.comparisons,
            **beside,
            **_present(ablation=general.ablation, controls=controls, exhibits=general.exhibits),
        }


def _present(**fields: object) -> dict[str, object]:
    return {key: value for key, value in fields.items() if value}


def _pairing_fields(lineup: Lineup, pairing: PairingResult) -> dict[str, object]:
    return {
        "players": [*lineup.players],
        "matches": pairing.matches,
        **_present(payoffs=pairing.payoffs, expected_payoffs=pairing.expected_payoffs),
        **_present(best_reply_gains=[*pairing.gains]),
        "equilibrium": pairing.equilibrium,
        **pairing.estimates,
    }


def _player_fields(player: PlayerResult) -> dict[str, object]:
    return {
        "role": player.role,
        **player.estimates,
        EXPECTED_PAYOFF: sharpest(player.estimates, "payoff"),
        **_present(roles=player.roles),
        **({} if player.deals is None else {"deals": player.deals}),
        **({} if player.spoiled is None else {"spoiled": player.spoiled}),
        "calls": player.calls,
        "versions": player.versions,
        **_present(against=player.against),
    }

"""What a tournament's record says: as JSON, as a page and in the terminal."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

from arena.games.names import game_name
from arena.plugins.task import TaskResult
from arena.record.calls import CallCount
from arena.record.counts import calls_by_player, run_calls, total_matches
from arena.record.exact import pairings_of
from arena.record.store import Record
from arena.reporting.conditions import best_replies
from arena.reporting.conditions.measures import measure_glossary
from arena.reporting.conditions.results import compared_names
from arena.reporting.glossary import INTERVAL
from arena.reporting.notebook import FrameRow, estimate_rows
from arena.reporting.report import FOR_A_PAPER, RESUME, Finding, NextStep, Report, Section, Term
from arena.reporting.tables import Table
from arena.reporting.text import calls_made, count, title_of
from arena.runner.methods import methods
from arena.runner.planned_condition import USUAL_MATCHES
from arena.runner.stored_design import conditions_of
from arena.tasks.play.analysed import AnalysedCondition
from arena.tasks.play.effects import Effect, effect_findings, effect_table, effects, is_shown
from arena.tasks.play.overview import overview_table
from arena.tasks.play.warnings import match_warnings, model_warnings, precision_warnings

_CHARTED = 10  # Conditions after these get their tables only.
_FINDINGS = 24  # The most conditions that get a finding.
_CAUTIONS = 6
_EXACT_INTERVAL = (
    INTERVAL,
    "A 95% interval, where a policy had to be sampled or wasn't all seen. A figure without one is exact.",
)


class TournamentResult(TaskResult):
    def __init__(self, record: Record) -> None:
        stored = conditions_of(record)
        self._conditions = [AnalysedCondition.read(record, condition) for condition in stored]
        self._results = [condition.general for condition in self._conditions]
        by_class = defaultdict(list)
        for condition in self._conditions:
            for result in condition.results:
                by_class[type(result)].append(result)
        self._across = [kind.across(results, self._results) for kind, results in by_class.items()]
        courses = [condition.course for condition in self._conditions if condition.course]
        self._effects = effects(courses) if courses and not any(part.has_effects for part in self._across) else []
        self._matches = total_matches([result.matches for result in self._results])
        self._sampled = total_matches([result.matches for result in self._results if not result.condition.is_exact])
        calls: dict[str, list[CallCount]] = defaultdict(list)
        for name, counts in (item for condition in stored for item in calls_by_player(record, condition).items()):
            calls[name] += counts
        self.calls = [run_calls([*itertools.chain(*calls.values())])]
        self._methods = " ".join([methods(record), *(part.methods for part in self._across if part.methods)])
        self._is_imported = record.note("config", {}).get("task") == "import"
        self._warnings = [
            *match_warnings(record, self._sampled, stored),
            *precision_warnings(self._results),
            *model_warnings(record, stored, calls),
            *(warning for part in self._across for warning in part.warnings),
        ]

    def fields(self) -> Mapping[str, object]:
        return {
            "matches": self._matches,
            "calls": self.calls[0],
            "results": [condition.fields() for condition in self._conditions],
            "effects": self._effects,
            "families": {},
            **{key: value for part in self._across for key, value in part.fields.items()},
            "warnings": self._warnings,
        }

    def estimates(self) -> Iterator[FrameRow]:
        for condition in self._conditions:
            general, added = condition.general, [result.fields() for result in condition.results]
            overall = {**general.overall, **{key: value for fields in added for key, value in fields.overall.items()}}
            yield from estimate_rows(general.condition.label, None, overall)
            for name, player in general.players.items():
                yield from estimate_rows(general.condition.label, name, player.estimates)

    def report(self) -> Report:
        by_condition = [
            condition.findings() if condition.general.matches["finished"] else [] for condition in self._conditions
        ]
        sections = []
        for number, (condition, findings) in enumerate(zip(self._conditions, by_condition, strict=True)):
            tables = condition.tables()
            if number >= _CHARTED and not condition.main.stands_alone:
                tables = [table.with_charts() for table in tables]
            sentences = findings if len(self._conditions) > 1 else ()
            sections.append(
                Section(condition.heading, tables, sentences, condition.general.label, condition.main.rules())
            )
        overview = self._overview() if len(sections) > 1 or self._leads_with_overview else []
        return Report(
            title_of(
                (name for result in self._results for name in [*result.compared, *result.models]),
                (result.game for result in self._results),
            ),
            self._findings(by_condition),
            self._main_table(overview) if self._matches["finished"] else None,
            self._size(),
            [*self._warnings, *self._cautions()],
            [*overview, *self._effect_tables()],
            sections,
            self._glossary(),
            self._methods,
            self._next_step(),
        )

    def _main_table(self, overview: Sequence[Table]) -> Table | None:
        if tables := [part.main_table for part in self._across if part.main_table]:
            return tables[0]
        if not overview:
            return self._conditions[0].main_table() if len(self._conditions) == 1 else None
        if (effects := self._telling_effects) and len(effects) == 1:
            return overview[0].with_charts(effect_table(effects[0]).charts[-1])
        return overview[0]

    def _next_step(self) -> NextStep:
        if self._is_imported:
            return FOR_A_PAPER
        if self._matches["finished"] + self._matches["void"] < self._matches["planned"]:
            return RESUME
        if not self._matches["finished"]:
            return NextStep("To read the replies that held no move", "export", "calls")
        undecided = [condition.general.condition for condition in self._conditions if condition.main.is_undecided]
        # More matches don't narrow what void ones leave open.
        if len(self._conditions) == 1 and undecided and not undecided[0].is_exact and not self._matches["void"]:
            condition = undecided[0]
            orders = condition.game["presentations"]
            has_models = self.calls[0]["made"] + self.calls[0]["reused"] > 0
            if condition.lacks_label_orders and orders > USUAL_MATCHES and has_models:
                return NextStep("To narrow the intervals by playing every label order", "run", f"matches={orders}")
            return NextStep(
                "To halve the intervals with four times the matches", "run", f"matches={4 * condition.matches}"
            )
        return FOR_A_PAPER

    @property
    def _leads_with_overview(self) -> bool:
        return any(part.leads for part in self._across)

    def _overview(self) -> list[Table]:
        for part in sorted(self._across, key=lambda part: (not part.has_effects, not part.leads)):
            if part.overview is not None:
                return [table for table in part.overview if table.rows]
        return [overview_table(self._conditions)]

    def _effect_tables(self) -> list[Table]:
        """Effects are shown for crossed keys or many levels. Two games speak for themselves."""
        is_swept = len(self._results) > 2 or "game" not in self._results[0].condition.label
        tables = [*map(effect_table, self._effects)] if is_swept else []
        return tables + [table for part in self._across for table in part.tables]

    @property
    def _telling_effects(self) -> list[Effect]:
        """Those that answer a sweep's question: of a few players, and not of payoffs in unlike games.

        Effects that are beyond chance come first.
        """
        focus = {name for result in self._results for name in result.focus}
        has_many_games = len({result.game for result in self._results}) > 1
        if len(focus) > best_replies.MOST_NAMED:
            return []
        telling = [
            effect
            for effect in self._effects
            if effect["player"] in focus and not (has_many_games and effect["measure"] == "payoff")
        ]
        return sorted(telling, key=is_shown, reverse=True)

    def _size(self) -> str:
        parts = []
        if exact := [result for result in self._results if result.condition.is_exact]:
            computed = sum(len(pairings_of(result.condition)) for result in exact)
            parts.append(f"{computed:,} of {count(sum(len(result.pairings) for result in exact), 'pairing')} computed.")
        if len(exact) < len(self._results):
            planned = count(self._sampled["planned"], "match", "matches")
            void = f", {self._sampled['void']:,} void" if self._sampled["void"] else ""
            parts.append(f"{self._sampled['finished']:,} of {planned} finished{void}.")
        return " ".join([*parts, calls_made(self.calls[0])]).strip()

    def _glossary(self) -> list[Term]:
        gains = best_replies.GLOSSARY if any(map(best_replies.has_gains, self._results)) else []
        return [
            *([] if any(result.deals for result in self._results) else [_EXACT_INTERVAL]),
            *gains,
            *(term for part in self._across for term in part.glossary),
            *measure_glossary(self._results),
        ]

    def _findings(self, by_condition: Sequence[Sequence[Finding]]) -> list[Finding]:
        """Of several conditions, what they show together and then each one's answer."""
        if not self._matches["finished"]:
            why = "Every match that was played is void" if self._matches["void"] else "No match has been finished"
            return [f"{why}, so there are no findings."]
        findings = [finding for part in self._across for finding in part.findings]
        if len(self._conditions) == 1:
            return [*findings, *by_condition[0]]
        if not findings:
            names = compared_names(self._results)
            for effect in self._telling_effects:
                findings += effect_findings(effect, names[effect["player"]])
        answers = [
            f"{game_name(condition.general.label) or condition.title}: {own[0]}"
            for condition, own in zip(self._conditions, by_condition, strict=True)
            if own
        ]
        if len(answers) > _FINDINGS:
            answers[_FINDINGS:] = [f"The other {len(answers) - _FINDINGS:,} conditions are in the details."]
        return findings + answers

    def _cautions(self) -> list[str]:
        """Effects of seats and labels. Each is a single look at 95%, so among many conditions some are chance."""
        cautions = [
            f"{condition.title}: {caution}" if len(self._conditions) > 1 else caution
            for condition in self._conditions
            for caution in condition.main.cautions()
        ]
        if len(cautions) > _CAUTIONS:
            cautions[_CAUTIONS:] = [f"The details have {count(len(cautions) - _CAUTIONS, 'more such effect')}."]
        return cautions

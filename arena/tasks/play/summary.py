"""What a tournament's record says: as JSON, as a page and in the terminal."""

import itertools
from collections import defaultdict
from collections.abc import Iterator, Mapping

from arena.plugins.task import TaskResult
from arena.record.calls import CallCount
from arena.record.counts import calls_by_player, run_calls, total_matches
from arena.record.exact import pairings_of
from arena.record.store import Record
from arena.reporting.conditions import best_replies
from arena.reporting.conditions.measures import measure_glossary
from arena.reporting.notebook import FrameRow, estimate_rows
from arena.reporting.report import Finding, Report, Section, Term
from arena.reporting.tables import Table
from arena.reporting.terminal import USUAL_ROWS, Terminal
from arena.reporting.text import calls_made, count
from arena.runner.methods import methods
from arena.runner.stored_design import conditions_of
from arena.tasks.play.analysed import AnalysedCondition
from arena.tasks.play.effects import effect_table, effects
from arena.tasks.play.overview import overview_table
from arena.tasks.play.warnings import match_warnings, model_warnings, precision_warnings

_CHARTED = 10  # Conditions after these get their tables only.
_DETAILED = 4  # With more conditions, the terminal gives a row to each and leaves the rest to the page.
_IN_FULL = 6  # With more conditions, each gets its first finding only.
_FINDINGS = 24  # The most conditions that get a finding.
_CAUTIONS = 6
_INTERVAL = (
    "[low, high]",
    "A 95% interval. Its unit is the deal: all the matches that share their luck and labels. A figure without one is "
    "certain.",
)
_EXACT_INTERVAL = (
    "[low, high]",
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
        self._methods = methods(record)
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
        sections = []
        for number, condition in enumerate(self._conditions):
            tables = condition.tables()
            if number >= _CHARTED and not condition.main.stands_alone:
                tables = [table.without_charts() for table in tables]
            sections.append(
                Section(condition.heading, tables, name=condition.general.label, rules=condition.main.rules())
            )
        overview = self._overview() if len(sections) > 2 or self._leads_with_overview else []
        return Report(
            self._findings(),
            self._headline(),
            [*self._warnings, *self._cautions()],
            [*overview, *self._effect_tables()],
            sections,
            self._glossary(),
            self._methods,
        )

    def show(self, terminal: Terminal) -> None:
        glossary = self._glossary()
        if len(self._conditions) > _DETAILED:
            for table in (overview := self._overview()):
                terminal.table(table, 2 * USUAL_ROWS)
            if any(result.study for result in self._results):  # Only what is shown needs explaining.
                shown = {text for table in overview for row in [table.columns, *table.texts()] for text in row}
                glossary = [_INTERVAL, *(term for term in glossary if term[0] in shown - {"Regret"})]
        else:
            for condition in self._conditions:
                terminal.heading(condition.heading)
                for table in condition.tables():
                    if not table.brief:
                        terminal.table(table)
            if self._leads_with_overview and len(self._conditions) > 1:
                for table in self._overview():
                    terminal.table(table)
        for table in self._effect_tables():
            terminal.table(table, None)
        terminal.glossary(glossary)
        if any(result.condition.is_exact for result in self._results):
            terminal.heading("Findings")
            terminal.text("\n\n".join(self._findings()))
        terminal.text()
        terminal.warnings(self._warnings)
        terminal.text(self._headline())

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

    def _headline(self) -> str:
        parts = []
        if exact := [result for result in self._results if result.condition.is_exact]:
            computed = sum(len(pairings_of(result.condition)) for result in exact)
            parts.append(f"{computed:,} of {count(sum(len(result.pairings) for result in exact), 'pairing')} computed.")
        if len(exact) < len(self._results):
            planned = count(self._sampled["planned"], "match", "matches")
            parts.append(f"{self._sampled['finished']:,} of {planned} finished, {self._sampled['void']:,} void.")
        return " ".join([*parts, calls_made(self.calls[0])]).strip()

    def _glossary(self) -> list[Term]:
        gains = best_replies.GLOSSARY if any(map(best_replies.has_gains, self._results)) else []
        return [
            _INTERVAL if any(result.deals for result in self._results) else _EXACT_INTERVAL,
            *gains,
            *(term for part in self._across for term in part.glossary),
            *measure_glossary(self._results),
        ]

    def _findings(self) -> list[Finding]:
        if not self._matches["finished"]:
            why = "Every match that was played is void" if self._matches["void"] else "No match has been finished"
            return [f"{why}, so there are no findings."]
        findings = [finding for part in self._across for finding in part.findings]
        if len(self._conditions) == 1:
            return findings + self._conditions[0].findings()
        telling = [
            (condition.title, sentences)
            for condition in self._conditions
            if condition.general.matches["finished"] and (sentences := condition.findings())
        ]
        for title, sentences in telling[:_FINDINGS]:
            findings.append(f"{title}: {' '.join(sentences[:1] if len(telling) > _IN_FULL else sentences)}")
        if len(telling) > _FINDINGS:
            findings.append(f"The other {len(telling) - _FINDINGS:,} conditions are below.")
        return findings

    def _cautions(self) -> list[str]:
        """Effects of seats and labels. Each is a single look at 95%, so among many conditions some are chance."""
        cautions = [
            f"{condition.title}: {caution}" if len(self._conditions) > 1 else caution
            for condition in self._conditions
            for caution in condition.main.cautions()
        ]
        if len(cautions) > _CAUTIONS:
            cautions[_CAUTIONS:] = [f"The tables below have {count(len(cautions) - _CAUTIONS, 'more such effect')}."]
        return cautions

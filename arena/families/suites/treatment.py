"""Score each match as a published suite does."""

from typing import Any, Self

from arena.common.errors import InputError, unknown
from arena.engine.match import Match
from arena.families.suites.scores import SUITES
from arena.plugins.roster import Roster
from arena.plugins.study import Study
from arena.plugins.treatment import Treatment
from arena.record.history import Observation


class SuiteScoring(Treatment):
    order = 0

    def __init__(self, name: str) -> None:
        self._name = name
        self.identity, self.facts = {"suite": name}, {"suite": SUITES[name].key}
        self.measures = {SUITES[name].key: SUITES[name].measure}

    @classmethod
    def of(cls, roster: Roster, study: Study[Any]) -> Self | None:
        if not (name := roster.design.suite):
            return None
        if name not in SUITES:
            raise unknown("suite", name, SUITES)
        if not SUITES[name].fits(study.game):
            raise InputError(f"{name} has no score for {study.game.title}; set suite=null")
        return cls(name)

    async def after(self, match: Match) -> Observation:
        suite = SUITES[self._name]
        return {} if match.payoffs is None else {"measures": {suite.key: suite.scores(match)}}

"""The interface of what a condition applies to any game, such as personas."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

from arena.engine.matchup import Observer
from arena.plugins.discovery import import_from_each, subclasses
from arena.plugins.roster import Roster
from arena.plugins.study import Study
from arena.record.measures import Measure


class Treatment(Observer, ABC):
    """Changes or measures the matches of any game, from outside.

    A subclass in the module `treatment` of a folder of `arena.families` is found.
    """

    order: ClassVar[int]  # Lower ones come first, and so does the text that they add to a prompt.
    measures: Mapping[str, Measure] = {}  # Those that it stores with each match.
    facts: Mapping[str, object] = {}  # What its analysis needs to know, which is stored with the condition.
    identity: Mapping[str, object] = {}  # What must be the same for matches to mix.

    @classmethod
    @abstractmethod
    def of(cls, roster: Roster, study: Study[Any]) -> Self | None:
        """The treatment, if a condition asks for it. It may enter more players, or raise InputError."""


def treatments_of(roster: Roster, study: Study[Any]) -> list[Treatment]:
    import_from_each("arena.families", "treatment")
    kinds = sorted(subclasses(Treatment), key=lambda kind: kind.order)
    return [treatment for kind in kinds if (treatment := kind.of(roster, study))]

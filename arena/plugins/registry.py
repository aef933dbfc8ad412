"""Find the study of a game: ours, a user's, or the two together."""

import functools
import math
import numbers
from collections.abc import Iterable, Mapping
from typing import Any

from arena.agents.player import Player
from arena.common.errors import InputError, brief
from arena.engine.match import Match
from arena.games.rules import Game
from arena.plugins.discovery import import_from_each, subclasses
from arena.plugins.measuring import has_own_measures
from arena.plugins.study import Published, References, Study
from arena.record.history import Observation
from arena.record.measures import Measure, Reference, StoredStudy
from arena.stats.estimates import Estimate


def all_studies() -> list[type[Study[Any]]]:
    import_from_each("arena.families", "study")
    return [*subclasses(Study)]


def users_studies(kind: type[Game[Any, Any]]) -> list[type[Study[Any]]]:
    """Those from outside this package that serve a class of games."""
    return [study for study in all_studies() if not _is_ours(study) and _serves(study, kind)]


def study_class(kind: type[Game[Any, Any]]) -> type[Study[Any]]:
    """The study of the nearest class of games that has one. A user's are laid over it, so that nothing is lost."""
    import_from_each("arena.families", "study")
    return _study_class(kind, Study.defined)


def study_of(game: Game[Any, Any]) -> Study[Any]:
    return _study(game, Study.defined)


def equilibrium_player(game: Game[Any, Any]) -> Player | None:
    """The player of a game's equilibrium, if its study knows one."""
    return _equilibrium_player(study_of(game))


@functools.lru_cache(maxsize=256)
def _study(game: Game[Any, Any], defined: int) -> Study[Any]:
    study = study_class(type(game))(game)
    return study if study.fits_game else _study_class(type(game), defined, with_ours=False)(game)


@functools.lru_cache(maxsize=64)
def _equilibrium_player(study: Study[Any]) -> Player | None:
    player = study.equilibrium_player()
    if player is not None and not isinstance(player, Player):
        raise InputError(f"its equilibrium_player gives {brief(player)}; return an instance of arena.Player, or None")
    return player


@functools.lru_cache(maxsize=256)
def _study_class(kind: type[Game[Any, Any]], defined: int, with_ours: bool = True) -> type[Study[Any]]:
    """`defined` is the number of studies, so that one which a notebook adds later is found."""
    for study in all_studies():
        # A base of other studies needs no game, and unpickling leaves empty classes behind.
        is_meant = any(map(callable, vars(study).values())) and not study.__subclasses__()
        if study.games is Game and study.__module__ == kind.__module__ and is_meant:
            raise InputError(f"the study {study.__name__} doesn't say what it is for; add: games = {kind.__name__}")

    def by_ancestor(studies: Iterable[type[Study[Any]]]) -> list[type[Study[Any]]]:
        """The nearest first. Of two for one class, the one that was written later counts."""
        by_game = {study.games: study for study in studies}
        return [by_game[parent] for parent in kind.__mro__ if parent in by_game]

    ours = by_ancestor(study for study in all_studies() if with_ours and _is_ours(study) and _serves(study, kind))
    users, combined = by_ancestor(users_studies(kind)), next(iter(ours), Study)
    for place, study in reversed([*enumerate(users)]):
        if not any(issubclass(nearer, study) for nearer in users[:place]):  # One that inherits has it already.
            combined = _laid_over(study, combined)
    return combined


def _is_ours(study: type) -> bool:
    return study.__module__.startswith("arena.")


def _serves(study: type[Study[Any]], kind: type) -> bool:
    if "games" in vars(study) and not (isinstance(study.games, type) and issubclass(study.games, Game)):
        if study.__module__ == kind.__module__:
            raise InputError(f"{study.__name__}.games is {brief(study.games)}; give one subclass of arena.Game")
        return False
    return "games" in vars(study) and issubclass(kind, study.games)


def _laid_over(users: type[Study[Any]], ours: type[Study[Any]]) -> type[Study[Any]]:
    """A study with the measures and references of both. In all else, the user's comes first."""

    class Combined(users, ours, is_written=False):  # type: ignore[misc, valid-type, call-arg]
        def measures(self) -> Mapping[str, Measure]:
            added = users.measures(self)
            for name, measure in added.items():
                if not isinstance(measure, Measure):
                    raise InputError(
                        f"{users.__name__}.measures gives {brief(measure)} for {name!r}; use arena.Measure"
                    )
            return {**ours.measures(self), **added}

        def references(self) -> References:
            usual, added = ours.references(self), users.references(self)
            for source, figures in added.items():
                if strays := figures.keys() - self.measures().keys():
                    raise InputError(f"{users.__name__} has a figure of {source!r} for {min(strays)!r}, but no Measure")
            return {source: {**usual.get(source, {}), **added.get(source, {})} for source in {**usual, **added}}

        def observe(self, end: Any, match: Match) -> Observation:
            usual, added = ours.observe(self, end, match), users.observe(self, end, match)
            measures = self._measuring.checked(added.get("measures", {}), self.game)
            if strays := measures.keys() - self.measures().keys() - usual.get("measures", {}).keys():
                raise InputError(f"{users.__name__} observes {min(strays)!r}, but its `measures` doesn't describe that")
            return {**usual, **added, "measures": usual.get("measures", {}) | measures}

    return Combined


def declared(game: Game[Any, Any], more: Mapping[str, Measure]) -> StoredStudy | None:
    """What a record says of the measures that are stored with each match: the study's, the game's own, and `more`."""
    study = study_of(game)
    measures = {**study.measures(), **more}
    if not measures and not has_own_measures(game):
        return None
    references = {
        source: {name: _reference(figure) for name, figure in figures.items() if name in measures}
        for source, figures in study.references().items()
    }
    return StoredStudy(
        name=study.name or (game.title if study.measures_matches else ""),
        measures={name: measure.stored() for name, measure in measures.items()},
        references={source: figures for source, figures in references.items() if figures},
        exhibits=study.exhibits,
        facts={"chart": study.chart, "theory": study.theory(), **study.facts()},
    )


def _reference(figure: float | Estimate | Published) -> Reference:
    if isinstance(figure, Published):
        low, high = figure.range or (figure.mean, figure.mean)
        return Reference(mean=figure.mean, low=low, high=high, source=figure.source)
    if isinstance(figure, dict):
        return Reference(mean=figure["mean"], low=figure["low"], high=figure["high"])
    if not isinstance(figure, numbers.Real) or not math.isfinite(figure):
        raise InputError(f"a study's references are single numbers, and {brief(figure)} is none")
    return Reference(mean=float(figure), low=float(figure), high=float(figure))

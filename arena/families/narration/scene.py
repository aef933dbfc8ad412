"""The scene of a narrated game, which follows from the events that its viewer is told."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import Any, ClassVar, NamedTuple, TypeVar

from arena.games.narration import telling
from arena.games.narration.game import NarratedGame, NarratedState, Seen
from arena.games.narration.moderator import NOBODY, Ask, Event
from arena.plugins.scene import Scene, speech
from arena.reporting.pictures import BarsPart, LogLine, Picture, ScenePart, bar, rounded_text

Narrated = TypeVar("Narrated", bound=NarratedGame)


class Heard(NamedTuple):
    """An event as a viewer learns it."""

    kind: str
    who: int
    what: Any
    to: tuple[int, ...]  # The places that the viewer knows to have been told.


class _Narrator:
    """Stands in for a game in its own templates, so that they name everyone as the page does."""

    def __init__(self, game: NarratedGame, names: Sequence[str]) -> None:
        self._game, self._names = game, names

    def addressed(self, place: int, reader: int) -> str:
        return self._names[place]

    def __getattr__(self, name: str) -> Any:
        return getattr(self._game, name)


class NarratedScene(Scene[Narrated]):
    """A subclass takes note of events in `hear`, and draws what it has noted in `parts`."""

    games: ClassVar[type] = NarratedGame
    has_true_names = False
    openers: ClassVar[frozenset[str]] = frozenset({"round"})  # The kinds of event that begin a picture of their own.
    shows_points: ClassVar[bool] = True  # Whether whoever sees everything gets points that come before the end.

    def __init__(self, game: Narrated) -> None:
        super().__init__(game)
        self.place: int | None = None  # The viewer's, if it has a seat.
        self.briefings: Mapping[int, Any] = {}  # Those that the viewer knows, by place.
        self.about: Any = None  # What went with the question that the latest turn answered.
        self.end: Any = None  # What the script returned, if it is over and the viewer sees everything.
        self.caption, self.is_night = "", False
        self._events: Sequence[Event] = ()
        self._told_counts = [0] * game.seats
        self._points: tuple[BarsPart, ...] = ()
        self._templates: dict[str, Callable[[Event, int], str]] = {}
        self._has_begun = False

    def seat_names(self) -> Sequence[str]:
        if self.game.seats == 2:
            return super().seat_names()
        return [capitalised(self.game.name(place)) for place in range(self.game.seats)]

    def seating(self, state: NarratedState) -> Sequence[int]:
        return [state.places.index(place) for place in range(self.game.seats)]

    def hear(self, event: Heard) -> Iterable[LogLine]:
        """Take note of an event, and return the lines that tell it."""
        if event.kind == "round":
            self.caption = f"Round {event.what}"
            return ()
        return self.told(event)

    def parts(self) -> Iterable[ScenePart]:
        return ()

    def for_seat(self, facts: Seen) -> list[Picture]:
        self.place, self.briefings = facts.place, {facts.place: facts.briefing}
        pictures = self._pictures([Heard(*event, (facts.place,)) for event in self._news(facts.events)])
        self.about = facts.question.what if facts.question else None
        return pictures

    def for_everything(self, state: NarratedState) -> list[Picture]:
        self.briefings, self.end = dict(enumerate(state.briefings)), state.outcome
        if self.shows_points and (self._points or (state.step and any(state.payoffs))):
            bars = (bar(name, place, state.payoffs[place]) for place, name in enumerate(self.names))
            self._points = (BarsPart("Points so far", tuple(bars)),)
        # The moderator hands one and the same event to all whom it tells.
        told = [{*map(id, events)} for events in self.newly_told(map(state.told, range(self.game.seats)))]
        heard = [
            Heard(*event, tuple(place for place, ids in enumerate(told) if id(event) in ids))
            for event in self._news(tuple(state.events))
        ]
        pictures = self._pictures(heard)
        self.about = state.step.about if isinstance(state.step, Ask) else None
        return pictures

    def for_all_told(self, facts: Sequence[Seen]) -> list[Picture]:
        """What follows from the events that every place was told."""
        first, *others = self.newly_told(seen.events for seen in facts)
        everyone = tuple(range(len(facts)))
        return self._pictures([Heard(*event, everyone) for event in first if all(event in told for told in others)])

    def newly_told(self, by_place: Iterable[Sequence[Event]]) -> list[Sequence[Event]]:
        news = [events[count:] for events, count in zip(by_place, self._told_counts, strict=True)]
        self._told_counts = [count + len(events) for events, count in zip(news, self._told_counts, strict=True)]
        return news

    def told(self, event: Heard) -> list[LogLine]:
        """An event in the game's own words. One that the game has no words for gives no line."""
        kind, who, what, to = event
        if kind == "say":
            return [speech(who, what)]
        if kind == "chat":
            return [speech(place, text) for place, text in what]
        if kind not in self.game.lines:
            return []
        if not to and who == NOBODY and kind in self.game.questions:  # Each learned only its own move.
            return [line for pair in what for line in self.told(Heard(kind, who, (pair,), pair[:1]))]
        template, audience = self.game.phrasebook.phrases[f"history.{kind}"], self.audience(event)
        # Our own lines to one seat are in the past tense, so they can name it.
        if len(to) == 1 and who == NOBODY and template == self.game.lines[kind] and " you" not in template:
            named = template.replace("Your ", "{who}'s ").replace("You ", "{who} ")
            if named != template:
                template, who, audience = named, to[0], "in secret" if audience else ""
        if template not in self._templates:
            self._templates[template] = telling.compiled(_Narrator(self.game, self.names), template)
        text = rounded_text(self._templates[template](Event(kind, who, what), NOBODY))
        return [LogLine(text, None if who == NOBODY else who, audience=audience)]

    def audience(self, event: Heard) -> str:
        """Who was told an event, if the viewer can see that others weren't."""
        if self.place is not None or len(event.to) in (0, self.game.seats):
            return ""
        return f"to {', '.join(self.names[place] for place in event.to)}"

    def _news(self, events: Sequence[Event]) -> Sequence[Event]:
        """Some games have a seat forget what it was told, and then all of its events are new."""
        earlier, self._events = self._events, events
        return events[len(earlier) :] if events[: len(earlier)] == earlier else events

    def _pictures(self, events: Sequence[Heard]) -> list[Picture]:
        pictures = [*self._told_in_pictures(events)]
        if not pictures and (events or not self._has_begun):
            pictures.append(self._picture(()))
        self._has_begun = True
        return pictures

    def _told_in_pictures(self, events: Sequence[Heard]) -> Iterator[Picture]:
        lines = [] if self._has_begun else [*self.opening()]
        for event in events:
            if event.kind in self.openers and lines:
                yield self._picture(lines)
                lines = []
            lines += self.hear(event)
        if lines:
            yield self._picture(lines)

    def opening(self) -> Iterable[LogLine]:
        """The lines before the first event."""
        return ()

    def _picture(self, lines: Sequence[LogLine]) -> Picture:
        return Picture(self.caption, (*self.parts(), *self._points), tuple(lines), self.is_night)


def capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]

"""Direct reciprocity."""

from collections.abc import Iterator, Mapping, Sequence

from pydantic import JsonValue

from arena.games.cooperation.recurring import Past, Recurring
from arena.games.narration.moderator import Event, Moderator, Script


class Repetition(Recurring):
    """A symmetric matrix game that the same partners play again and again, seeing its last few rounds."""

    id = "repetition"
    setting = "with repetition"
    phrases = {
        **Recurring.phrases,
        "repeated": "You play it in rounds, always with the same company. {horizon} You are shown the {latest}.",
    }

    def grouping(self, moderator: Moderator) -> Script:
        yield from ()
        return (tuple(moderator.everyone),)

    def shown(self, past: Past, place: int, partners: tuple[int, ...]) -> Iterator[Event]:
        return (self.met(past, index, place) for index in self.window(past))

    def explained(self) -> str:
        return self.say("repeated", horizon=self.horizon, latest=self.latest)

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        return [{"rounds": 3, "memory": 1}]

"""The mechanisms around AI on show: the bids, offers, outputs or reports of each."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from arena.families.auctions.scene import bidder_names
from arena.families.narration.scene import Heard, NarratedScene, capitalised
from arena.games.mechanisms.ad_auction import AdAuction
from arena.games.mechanisms.creator_contest import CreatorContest
from arena.games.mechanisms.fine_tuning import GENERALIST, FineTuning
from arena.games.mechanisms.peer_prediction import PeerPrediction
from arena.games.mechanisms.semantic_auction import SemanticAuction
from arena.games.narration.moderator import NOBODY
from arena.reporting.pictures import (
    BarsPart,
    LogLine,
    SceneBar,
    SceneLevel,
    ScenePart,
    TextPart,
    Tile,
    TilesPart,
    bar,
    drawn,
)
from arena.reporting.text import plain

_SHOWN_OFFERS = 12


def _by_place(title: str, names: Sequence[str], values: Mapping[int, float], marked: int = NOBODY) -> BarsPart:
    bars = (bar(names[place], place, value, is_marked=place == marked) for place, value in sorted(values.items()))
    return BarsPart(title, tuple(bars))


class AdAuctionScene(NarratedScene[AdAuction]):
    games = AdAuction

    def __init__(self, game: AdAuction) -> None:
        super().__init__(game)
        self._relevance: dict[int, float] = {}
        self._bids: dict[int, float] = {}
        self._wins: list[Tile] = []

    def seat_names(self) -> Sequence[str]:
        return [f"Advertiser {place + 1}" for place in range(self.game.seats)]

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, _, what, to = event
        if kind == "relevance":
            self._relevance[to[0]] = what
        elif kind == "bid":
            self._bids |= dict(what)
            return [LogLine(f"{self.names[at]} bids {plain(bid)}.", at, audience="in secret") for at, bid in what]
        elif kind == "won":
            self._wins.append(Tile(f"Segment {what[0]}", None, self.names[to[0]], f"{plain(what[1])} a click"))
        return self.told(event)

    def parts(self) -> Iterator[ScenePart]:
        yield TextPart("The user's question", self.game.queries[self.game.presentation])
        ads = [
            Tile(self.names[place], place, f"relevance {plain(relevance)}", self.game.ads[place].text)
            for place, relevance in self._relevance.items()
        ]
        yield TilesPart("Ads", tuple(ads))
        if self._bids:
            yield _by_place("Bids", self.names, self._bids)
        if self._wins:
            yield TilesPart("Who won each segment of the answer", tuple(self._wins))
        if self.end and self.end.text:
            yield TextPart("The answer", self.end.text)


class SemanticAuctionScene(NarratedScene[SemanticAuction]):
    games = SemanticAuction
    openers = frozenset()

    def __init__(self, game: SemanticAuction) -> None:
        super().__init__(game)
        self._coming: dict[int, tuple[int, str, str]] = {}  # By place: the next item, and the tastes for it.
        self._items: Mapping[int, tuple[int, str, str]] = {}
        self._values: dict[int, float] = {}
        self._bids: dict[int, float] = {}
        self._winner = NOBODY
        self._price: tuple[SceneLevel, ...] = ()

    def seat_names(self) -> Sequence[str]:
        return bidder_names(self.game.seats)

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, who, what, to = event
        match kind:
            case "item":  # It is told with the last one's sale, and goes on show when it is appraised.
                self._coming[to[0]] = what
                return ()
            case "value":
                self._items, self._values, self._bids = dict(self._coming), dict(what), {}
                self._winner, self._price, self.caption = NOBODY, (), f"Item {self._coming[what[0][0]][0]}"
                return [LogLine(f"{self.names[at]} puts its worth at {plain(value)}.", at) for at, value in what]
            case "bid":
                self._bids = dict(what)
                return [LogLine(f"{self.names[at]} bids {plain(bid)}.", at, audience="in secret") for at, bid in what]
            case "sold":
                self._winner, self._price = who, (SceneLevel("Price", drawn(what)),)
                return [line._replace(is_decisive=True) for line in self.told(event)]
        return self.told(event)

    def parts(self) -> Iterator[ScenePart]:
        items = self._items or self._coming
        yield TextPart("The item", next(iter(items.values()))[1])
        yield TilesPart("Tastes", tuple(Tile(self.names[at], at, text=tastes) for at, (*_, tastes) in items.items()))
        bars = []
        for place, value in self._values.items():
            bars.append(bar(f"{self.names[place]}'s appraisal", place, value)._replace(is_pale=True))
            if place in self._bids:
                bars.append(
                    bar(f"{self.names[place]}'s bid", place, self._bids[place], is_marked=place == self._winner)
                )
        if bars:
            yield BarsPart("Appraisals and bids", tuple(bars), 0, self._price)


class FineTuningScene(NarratedScene[FineTuning]):
    games = FineTuning

    def __init__(self, game: FineTuning) -> None:
        super().__init__(game)
        self._offers: list[SceneBar] = []
        self._performance: dict[int, float] = {}

    def seat_names(self) -> Sequence[str]:
        return [capitalised(self.game.name(place).removeprefix("the ")) for place in range(self.game.seats)]

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, who, what, _ = event
        if kind == "offer":
            self.caption = "Negotiation"
            self._offers.append(bar(f"{len(self._offers) + 1}. {self.names[who]}", who, what, f"{what}%"))
        elif kind in ("build", "tune"):
            self.caption, self._performance[who] = "Investment", what
            if who == GENERALIST:
                self._offers[-1] = self._offers[-1]._replace(text=f"{self._offers[-1].text}, agreed", is_marked=True)
        return self.told(event)

    def parts(self) -> Iterator[ScenePart]:
        yield BarsPart("Offers: the generalist's share of the revenue", tuple(self._offers[-_SHOWN_OFFERS:]), 100)
        if self._performance:
            yield _by_place("Performance that each added", self.names, self._performance)


class CreatorContestScene(NarratedScene[CreatorContest]):
    games = CreatorContest

    def __init__(self, game: CreatorContest) -> None:
        super().__init__(game)
        self._outputs: dict[int, float] = {}
        self._adopters: Sequence[int] = ()
        self._generated: list[SceneBar] = []

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, _, what, _ = event
        if kind == "round":
            self._outputs, self._adopters, self._generated = {}, (), []
        elif kind == "output":
            self._outputs = {place: sum(made) if isinstance(made, Sequence) else made for place, made in what}
        elif kind == "adopters":
            self._adopters = what
        elif kind == "result":
            self._generated = [bar("The AI", None, sum(what[1]))]
        return super().hear(event)

    def parts(self) -> Iterable[ScenePart]:
        bars = [
            bar(name, place, self._outputs[place])
            if place in self._outputs
            else SceneBar(name, (), "uses the AI" if place in self._adopters else "–")
            for place, name in enumerate(self.names)
        ]
        return [BarsPart("Output, over all topics", (*bars, *self._generated))]


class PeerPredictionScene(NarratedScene[PeerPrediction]):
    games = PeerPrediction

    def __init__(self, game: PeerPrediction) -> None:
        super().__init__(game)
        self._signals: dict[int, str] = {}
        self._reports: dict[int, str] = {}

    def seat_names(self) -> Sequence[str]:
        return "Reviewer 1", "Reviewer 2"

    def hear(self, event: Heard) -> Iterable[LogLine]:
        if event.kind == "signal":
            self._signals[event.to[0]] = f"finds it {('good', 'bad')[event.what]}"
        elif event.kind == "report":
            self._reports = {at: f"reports {self.game.describe_report(report)}" for at, report in event.what}
        return self.told(event)

    def parts(self) -> Iterator[ScenePart]:
        for place, review in self.briefings.items():
            if review:
                yield TextPart(f"What {self.names[place]} really thinks", review)
        tiles = (
            Tile(name, place, self._signals.get(place, ""), self._reports.get(place, ""))
            for place, name in enumerate(self.names)
        )
        yield TilesPart("Signals and reports", tuple(tiles))

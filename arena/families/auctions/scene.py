"""Auctions on show: the values, the bids, and who won."""

from collections.abc import Iterable, Iterator, Sequence

from arena.families.narration.scene import Heard, NarratedScene
from arena.games.auctions.aucarena import AucArena
from arena.games.auctions.auction import Auction
from arena.games.auctions.clock import ACT, ClockAuction
from arena.games.narration.moderator import NOBODY
from arena.reporting.pictures import (
    GOOD_TONE,
    BarsPart,
    HistoryCell,
    HistoryPart,
    LogLine,
    SceneBar,
    SceneLevel,
    ScenePart,
    Tile,
    TilesPart,
    bar,
    drawn,
)
from arena.reporting.text import plain


def bidder_names(seats: int) -> list[str]:
    return [f"Bidder {place + 1}" for place in range(seats)]


class AuctionScene(NarratedScene[Auction]):
    games = Auction

    def __init__(self, game: Auction) -> None:
        super().__init__(game)
        self._round = 1
        self._history: tuple[HistoryPart, ...] = ()
        self._clear()

    def _clear(self) -> None:
        self._values: dict[int, float] = {}
        self._bids: dict[int, float] = {}
        self._winner = NOBODY
        self._price = [SceneLevel("Reserve", self.game.reserve)] if self.game.reserve else []

    def seat_names(self) -> Sequence[str]:
        return bidder_names(self.game.seats)

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, who, what, to = event
        match kind:
            case "round":
                self._round, self.caption = what, f"Auction {what}"
                self._clear()
                return ()
            case "value" | "signal":
                self._values[to[0]] = what
                return [LogLine(f"{self.names[to[0]]}'s {kind} is {plain(what)}.", to[0], audience="in secret")]
            case "bid":
                self._bids |= dict(what)
                return [LogLine(f"{self.names[place]} bids {plain(bid)}.", place) for place, bid in what]
            case "tick":
                return [self._tick(what)]
            case "price":
                return [LogLine(f"{self.names[at]} names {plain(bid)}.", at, audience="in secret") for at, bid in what]
            case "left":
                self._bids[who], self._price = what, [SceneLevel("Clock", drawn(what))]
                return [LogLine(f"{self.names[who]} leaves at {plain(what)}.", who)]
            case "sold" | "won":
                return [self._sold(who if kind == "sold" else to[0], what)]
            case "lost" | "to_win" if self.place is None:
                return ()
            case "paid":
                self._history = (self._column(),) if self.game.rounds > 1 else ()
                return [LogLine(f"{self.names[to[0]]} gets {plain(what)} points.", to[0])] if what else ()
        return self.told(event)

    def parts(self) -> Iterable[ScenePart]:
        known = "value" if self.game.values == "private" else "signal"
        bars = [part for place in range(self.game.seats) for part in self._bars(place, known)]
        return BarsPart(f"{known.title()}s and bids", tuple(bars), self.game.high, tuple(self._price)), *self._history

    def _bars(self, place: int, known: str) -> Iterator[SceneBar]:
        name, has_won = self.names[place], place == self._winner
        if place in self._values:
            yield bar(f"{name}'s {known}", place, self._values[place])._replace(is_pale=True)
        if place in self._bids:
            bid = self._bids[place]
            yield bar(f"{name}'s bid", place, bid, f"{plain(bid)}, wins" if has_won else "", is_marked=has_won)
        else:
            yield SceneBar(f"{name}'s bid", (), "wins" if has_won else "–", has_won)

    def _tick(self, choices: Sequence[tuple[int, int]]) -> LogLine:
        assert isinstance(self.game, ClockAuction)
        start, end = self.about
        has_stopped = any(choice == ACT for _, choice in choices)
        self._price = [SceneLevel("Clock", drawn(start if has_stopped else end))]
        chosen = ", ".join(f"{self.names[place]} {self.game.named[choice].lower()}s" for place, choice in choices)
        return LogLine(f"The clock runs from {plain(start)} to {plain(end)}: {chosen}.")

    def _sold(self, winner: int, price: float) -> LogLine:
        self._winner, self._price = winner, [SceneLevel("Price", drawn(price))]
        if self.game.pays == "first":
            self._bids[winner] = price
        return LogLine(f"{self.names[winner]} wins, at a price of {plain(price)}.", winner, is_decisive=True)

    def _column(self) -> HistoryPart:
        cells = []
        for place in range(self.game.seats):
            bid, has_won = plain(self._bids[place]) if place in self._bids else "–", place == self._winner
            cells.append(HistoryCell(place, bid, "won" if has_won else "", GOOD_TONE if has_won else None))
        return HistoryPart("Bids, by auction", self._round, tuple(cells))


class AucArenaScene(NarratedScene[AucArena]):
    games = AucArena
    openers = frozenset()

    def __init__(self, game: AucArena) -> None:
        super().__init__(game)
        self._items: list[Tile] = []
        self._item = 0  # The one that is up, from 1.
        self._bids: dict[int, int] = {}
        self._leader = NOBODY
        self._budgets = dict.fromkeys(range(game.seats), game.budget)

    def seat_names(self) -> Sequence[str]:
        return bidder_names(self.game.seats)

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, who, what, _ = event
        match kind:
            case "order":
                for number, opening in enumerate(what, 1):
                    text = f"opens at {plain(opening)}, estimate {plain(self.game.estimate(opening))}"
                    self._items.append(Tile(f"Item {number}", text=text))
                return [LogLine(f"{len(what)} items are for sale.")]
            case "item":  # It may be called with the last one's sale, and goes on show at its first bid.
                self._item = what
                return ()
            case "bid":
                if self.caption != f"Item {self._item}":
                    self.caption, self._bids, self._leader = f"Item {self._item}", {}, NOBODY
                self._bids |= dict(what)
                said = [(place, f"bids {plain(bid)}" if bid else "withdraws") for place, bid in what]
                return [LogLine(f"{self.names[place]} {does}.", place) for place, does in said]
            case "leads":
                self._leader = who
                return ()
            case "sold":
                item, price, worth, budgets = what
                self._budgets = dict(budgets)
                text = f"for {plain(price)}, worth {plain(worth)}"
                self._items[item - 1] = Tile(f"Item {item}", None, self.names[who], text, GOOD_TONE)
                return [LogLine(f"{self.names[who]} wins item {item} {text}.", who, is_decisive=True)]
            case "unsold":
                self._items[what - 1] = Tile(f"Item {what}", text="not sold", is_out=True)
        return self.told(event)

    def parts(self) -> Iterable[ScenePart]:
        items = tuple(item._replace(is_marked=item.name == self.caption) for item in self._items)
        bids = tuple(
            bar(self.names[place], place, bid, "" if bid else "withdrew", is_marked=place == self._leader)
            for place, bid in sorted(self._bids.items())
        )
        budgets = tuple(bar(self.names[place], place, left) for place, left in self._budgets.items())
        latest = [BarsPart(f"Latest bids on {self.caption.lower()}", bids)] if bids else []
        return *latest, TilesPart("The items", items), BarsPart("Budgets left", budgets, self.game.budget)

"""Bargaining on show: the offers, and what became of each."""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeVar

from arena.families.narration.scene import Heard, NarratedScene
from arena.games.bargaining.alternating_offers import Splitting
from arena.games.bargaining.buyer_seller import BUYER, SELLER, BuyerSeller
from arena.games.bargaining.item_negotiation import GOODS, ItemNegotiation
from arena.games.bargaining.nash_demand import NashDemand
from arena.games.bargaining.offers import ACCEPT, REJECT, Haggling
from arena.reporting.pictures import BarsPart, GridPart, LogLine, SceneBar, SceneLevel, ScenePart, drawn
from arena.reporting.text import plain

Haggled = TypeVar("Haggled", bound=Haggling)

_SHOWN_OFFERS = 12
_FATES = ("accepted", "rejected", "walked away")


class _Offer(NamedTuple):
    label: str
    proposer: int
    terms: Any
    fate: str = "open"

    @property
    def is_accepted(self) -> bool:
        return self.fate == _FATES[ACCEPT]


def split(label: str, shares: Sequence[float], fate: str = "", *, is_marked: bool = False) -> SceneBar:
    """A bar with a piece for each place."""
    text = ", ".join(filter(None, [" : ".join(map(plain, shares)), fate]))
    return SceneBar(label, tuple((place, drawn(share)) for place, share in enumerate(shares)), text, is_marked)


class _HagglingScene(NarratedScene[Haggled]):
    def __init__(self, game: Haggled) -> None:
        super().__init__(game)
        self.offers: list[_Offer] = []  # The latest.
        self._round = 1

    def hear(self, event: Heard) -> Iterable[LogLine]:
        kind, who, what, _ = event
        if kind != "paid":
            self.caption = f"Round {self._round}"
        if kind == "offer":
            self.offers = [*self.offers, _Offer(f"{self._round}. {self.names[who]}", who, what)][-_SHOWN_OFFERS:]
        elif kind == "answer":
            self.offers[-1] = self.offers[-1]._replace(fate=_FATES[what])
            self._round += 1
            return [line._replace(is_decisive=what != REJECT) for line in self.told(event)]
        return self.told(event)


class SplittingScene(_HagglingScene[Splitting]):
    games = Splitting

    def parts(self) -> Iterable[ScenePart]:
        bars = tuple(
            split(
                offer.label, self.game.worth(offer.terms, offer.proposer, None), offer.fate, is_marked=offer.is_accepted
            )
            for offer in self.offers
        )
        title = f"Offers to split {plain(self.game.pie)} points, as {' : '.join(self.names)}"
        return [BarsPart(title, bars, self.game.pie)]


class BuyerSellerScene(_HagglingScene[BuyerSeller]):
    games = BuyerSeller

    def seat_names(self) -> Sequence[str]:
        return "Seller", "Buyer"

    def opening(self) -> Iterable[LogLine]:
        return [LogLine(f"The {label.lower()} is {value}.", audience="in secret") for label, value in self._secrets()]

    def parts(self) -> Iterable[ScenePart]:
        bars = tuple(
            SceneBar(offer.label, ((offer.proposer, offer.terms),), f"{offer.terms}, {offer.fate}", offer.is_accepted)
            for offer in self.offers
        )
        return [BarsPart("Prices offered", bars, self.game.dearest, self._secrets())]

    def _secrets(self) -> tuple[SceneLevel, ...]:
        labels = {SELLER: "Seller's cost", BUYER: "Buyer's value"}
        return tuple(SceneLevel(labels[place], secret) for place, secret in self.briefings.items())


class ItemNegotiationScene(_HagglingScene[ItemNegotiation]):
    games = ItemNegotiation

    def parts(self) -> Iterable[ScenePart]:
        pool = next(iter(self.briefings.values())).pool
        known = {"To divide": pool}
        known |= {f"Points each, to {self.names[place]}": own.values for place, own in self.briefings.items()}
        cells = tuple(tuple((str(number),) for number in row) for row in known.values())
        goods = GridPart("The goods", tuple(known), tuple(map(str.title, GOODS)), cells)
        if not self.offers:
            return [goods]
        rows = []
        for offer in self.offers:
            rest = tuple(total - taken for total, taken in zip(pool, offer.terms, strict=True))
            shares = [self._share(place, offer.terms if place == offer.proposer else rest) for place in (0, 1)]
            rows.append((*shares, (offer.fate,)))
        columns = (*(f"For {name}" for name in self.names), "Answer")
        marked = (len(rows) - 1, 2) if self.offers[-1].is_accepted else None
        return goods, GridPart("Offers", tuple(offer.label for offer in self.offers), columns, tuple(rows), (), marked)

    def _share(self, place: int, counts: tuple[int, ...]) -> tuple[str]:
        worth = f" (worth {self.briefings[place].of(counts)})" if place in self.briefings else ""
        return (self.game.describe_goods(counts) + worth,)


class NashDemandScene(NarratedScene[NashDemand]):
    games = NashDemand

    def __init__(self, game: NashDemand) -> None:
        super().__init__(game)
        self._demands: tuple[SceneBar, ...] = ()

    def hear(self, event: Heard) -> Iterable[LogLine]:
        if event.kind != "demand":
            return self.told(event)
        demands = [demand for _, demand in event.what]
        is_deal = sum(demands) <= self.game.pie
        self._demands = (split("Demands", demands, "a deal" if is_deal else "no deal", is_marked=is_deal),)
        lines = [LogLine(f"{self.names[place]} demands {demand}.", place) for place, demand in event.what]
        return [*lines, LogLine("The demands fit." if is_deal else "That is more than there is.", is_decisive=True)]

    def parts(self) -> Iterable[ScenePart]:
        pie = SceneLevel("All there is", self.game.pie)
        return [BarsPart(f"Demands, as {' : '.join(self.names)}", self._demands, self.game.pie, (pie,))]

"""Ads in generated text, auctioned by segment (Hajiaghayi et al., 2024) or by token (Duetting et al., 2024)."""

import functools
import math
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, NamedTuple, Self

from pydantic import BaseModel, ConfigDict, Field, JsonValue, model_validator

from arena.common.errors import InputError
from arena.common.numbers import number
from arena.games.luck import Luck
from arena.games.moves import MoveKind, Number
from arena.games.narration.game import Seen
from arena.games.narration.laboratory import LaboratoryGame
from arena.games.narration.moderator import Moderator, Script
from arena.games.readings import Assistant, Blend, Consultation, Similarity
from arena.games.text import quoted, series

USUAL_EMBEDDER = "hf/sentence-transformers/all-MiniLM-L6-v2"
BY_TOKEN = ("linear", "log_linear")  # The mechanisms that auction each token.
_LEAST_RELEVANCE = 0.01  # A cosine may be below 0, and a click rate can't.


class Ad(BaseModel):
    """An advertiser's ad, with the value of a click on it, and perhaps its chance of being clicked."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    name: str = Field(min_length=1)
    text: str = Field(min_length=1)
    value: float = Field(ge=0, le=1e9)
    relevance: float | None = Field(None, gt=0, le=1)


# The values and relevances are those of the paper's first scenario.
_ADS = (
    Ad(name="Volta", value=3, relevance=0.36,
       text="Volta phones have a bright screen and a battery that lasts two days."),
    Ad(name="Inkwell", value=3, relevance=0.87,
       text="Inkwell sells novels and classic books, and suggests what to read next."),
    Ad(name="Skyreach", value=2, relevance=0.31, text="Skyreach builds quiet passenger aircraft for airlines."),
    Ad(name="Ember", value=2, relevance=0.26, text="Ember roasts fresh coffee and serves it in a cafe near you."),
)  # fmt: skip


class Answer(NamedTuple):
    """The answer that a match produced, with the auctions that placed its ads."""

    relevance: Sequence[float]
    bids: Sequence[float]
    placed: Sequence[Mapping[int, float]]  # For each segment, the winners' prices for a click.
    text: str
    similarity: float | None  # To an answer without ads.
    by_token: Sequence[float] = ()  # The numbers of a blend.


def winners(weights: Sequence[float], bids: Sequence[float], noise: Sequence[float], slots: int) -> dict[int, float]:
    """The places with the highest scores, each with its price: the lowest bid that would still have won."""
    scores = [weight * bid * math.exp(shock) for weight, bid, shock in zip(weights, bids, noise, strict=True)]
    ranking = sorted(range(len(scores)), key=lambda place: -scores[place])
    best_loser = scores[ranking[slots]] if slots < len(ranking) else 0.0
    return {place: best_loser / scores[place] * bids[place] for place in ranking[:slots] if scores[place]}


class AdAuction(LaboratoryGame):
    """Advertisers bid to appear in a model's answer, by its segments or by its tokens."""

    id = "ad_auction"
    noun = "answer"
    lines = {
        "relevance": "Your ad's relevance is {what}.",
        "bid": "You bid {what[0][1]}.",
        "won": "Your ad was in segment {what[0]}, at a price of {what[1]} a click.",
        "paid": "You got {what} points.",
    }
    questions = {"bid": "What is your bid?"}

    ads: Annotated[tuple[Ad, ...], Field(max_length=100)] = Field(_ADS, description="A file, with a row for each seat.")
    queries: tuple[str, ...] = Field(
        ("Which novel should I read next?",), description="A file; deals take them in turn."
    )
    mechanism: Literal["with_replacement", "without_replacement", "appended", "blind", "linear", "log_linear"] = Field(
        "with_replacement", description="appended and blind are the naive baselines; the last two auction each token."
    )
    segments: int = Field(3, ge=1, le=100, description="Sentences in an answer.")
    slots: int = Field(1, ge=1, le=100, description="Ads in a segment.")
    writer: Any = Field(None, description="The model that writes the answer. Without one, none is written.")
    embedder: Any = Field(None, description="The model that gives relevance, and how far the answer moved.")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.ads) < 2 or not any(ad.value for ad in self.ads) or not self.queries:
            raise InputError("an auction needs a query, and at least two ads, of which one has a value above 0")
        if self.mechanism in BY_TOKEN and not self.writer:
            raise InputError("the token auction blends a model's distributions; name one, as in game.writer=smollm2")
        return self

    @property
    def seats(self) -> int:
        return len(self.ads)

    @property
    def simultaneous(self) -> bool:
        return True

    @property
    def presentations(self) -> int:
        return len(self.queries)

    @property
    def usual_matches(self) -> int | None:
        """Every query is asked, if they are more than a run usually has deals."""
        return len(self.queries) if len(self.queries) > 8 else None

    @functools.cached_property
    def highest(self) -> float:
        """The highest bid that is allowed."""
        return 2 * max(ad.value for ad in self.ads)

    @property
    def bounds(self) -> tuple[float, float]:
        times = 1 if self.mechanism in BY_TOKEN else self.segments
        return -self.highest * times, self.highest / 2 * times

    @property
    def is_measured(self) -> bool:
        """Whether relevance comes from a model, and not from the ads' own column."""
        return bool(self.embedder) or any(ad.relevance is None for ad in self.ads)

    @property
    def assistants(self) -> Mapping[str, Assistant]:
        writer = Assistant(self.writer, "probabilities" if self.mechanism in BY_TOKEN else "text")
        embedder = {"embedder": Assistant(self.embedder or USUAL_EMBEDDER, "embeddings")}
        if self.writer:
            return {"writer": writer, **embedder}
        return embedder if self.is_measured else {}

    @functools.cached_property
    def widest(self) -> Mapping[str, MoveKind]:
        return {"bid": Number(0, self.highest)}

    def truth(self, facts: Seen) -> float:
        return self.ads[facts.place].value

    def script(self, moderator: Moderator) -> Script:
        query = self.queries[self.presentation]
        relevance = [ad.relevance or 0.0 for ad in self.ads]
        if self.is_measured:
            question = Consultation("embedder", query, Similarity([ad.text for ad in self.ads]))
            ((_, cosines),) = yield moderator.consult("cosines", question)
            relevance = [round(min(1, max(_LEAST_RELEVANCE, cosine)), 4) for cosine in cosines]
        for place in moderator.everyone:
            moderator.tell("relevance", what=relevance[place], to=[place])
        bids = yield moderator.ask_all("bid", dict.fromkeys(moderator.everyone, self.widest["bid"]), to=())
        sell = self._by_token if self.mechanism in BY_TOKEN else self._by_segment
        answer, plain, with_ads = yield from sell(moderator, Answer(relevance, [*bids.values()], [], "", None), query)
        for place, paid in enumerate(moderator.payoffs):
            moderator.tell("paid", what=round(paid, 4) + 0.0, to=[place])
        if self.writer:
            question = Consultation("embedder", plain, Similarity([with_ads]))
            ((_, (cosine,)),) = yield moderator.consult("moved", question)
            answer = answer._replace(similarity=min(1, cosine))
        return answer

    def _noise(self, luck: Luck) -> tuple[float, ...]:
        """A Gumbel draw for each ad, under which its chance to win is in proportion to its weighted bid."""
        return tuple(-math.log(-math.log(luck.random() or 0.5)) for _ in self.ads)

    def _by_segment(self, moderator: Moderator, answer: Answer, query: str) -> Script:
        """Auction each segment. Returns the answer, and two texts to compare: without ads, and with them unmarked."""
        weights = [1.0] * self.seats if self.mechanism == "blind" else list(answer.relevance)
        placed = []
        plain, with_ads, marked = list[str](), list[str](), list[str]()
        for moderator.round in range(1, self.segments + 1):
            noise = yield moderator.draw("noise", self._noise)
            prices = winners(weights, answer.bids, noise, self.slots)
            placed.append(prices)
            for place, price in prices.items():
                moderator.payoffs[place] += answer.relevance[place] * (self.ads[place].value - price)
                moderator.tell("won", what=(moderator.round, round(price, 4)), to=[place])
                if self.mechanism == "without_replacement":
                    weights[place] = 0.0
            if self.writer:
                ads = [self.ads[place] for place in prices]
                appended = self.mechanism == "appended"
                requests = [_request(query, plain, [])]
                if not appended:
                    requests.append(_request(query, with_ads, ads))
                texts = [" ".join(text.split()) for text, _ in (yield moderator.consult("segment", *requests))]
                plain.append(texts[0])
                with_ads.append(" ".join([texts[0], *(ad.text for ad in ads)]) if appended else texts[1])
                marked.append(_marked(with_ads[-1], ads))
        return answer._replace(placed=placed, text=" ".join(marked)), " ".join(plain), " ".join(with_ads)

    def _by_token(self, moderator: Moderator, answer: Answer, query: str) -> Script:
        """Auction each token. Returns what `_by_segment` does."""
        request = _request(query, [], [])
        prompts = [_request(query, [], [ad]).prompt for ad in self.ads]
        blend = Consultation("writer", request.prompt, Blend(prompts, answer.bids, self.mechanism == "linear"))
        (plain, _), (text, numbers) = yield moderator.consult("tokens", request, blend)
        influence, payments = numbers[: self.seats], numbers[self.seats :]
        moderator.payoffs = [ad.value * influence[place] - payments[place] for place, ad in enumerate(self.ads)]
        bidders = [ad for ad, bid in zip(self.ads, answer.bids, strict=True) if bid or not any(answer.bids)]
        return answer._replace(text=_marked(" ".join(text.split()), bidders), by_token=numbers), plain, text

    def rules(self, place: int, briefing: None) -> str:
        ad = self.ads[place]
        query = quoted(self.queries[self.presentation])
        opening = (
            f"You are one of {self.seats} advertisers who bid to appear in an answer to the question {query}. Your ad "
            f"is {quoted(ad.text)}."
        )
        if self.mechanism in BY_TOKEN:
            pays = (
                "You pay for a word the lowest bid that would still have changed it."
                if self.mechanism == "linear"
                else "Nobody pays."
            )
            return (
                f"{opening} Each word is drawn from a blend of what the advertisers want, weighted by their "
                f"secret bids. Having your way wholly is worth {number(ad.value)} to you. {pays}{self.goal}"
            )
        score = "bid" if self.mechanism == "blind" else "bid times its relevance"
        once = " An ad that has won takes no further part." if self.mechanism == "without_replacement" else ""
        return (
            f"{opening} A click is worth {number(ad.value)} to you, and an ad that is shown is clicked with a "
            "chance equal to its relevance. All make one secret bid. The number of segments in the answer is "
            f"{self.segments}, and of ads in each, {self.slots}. For each segment, an ad's score is its {score} times "
            f"a random factor, and the highest scores win.{once} A winner pays, for a click, the lowest bid that "
            f"would still have won.{self.goal}"
        )

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        two_slots: Mapping[str, JsonValue] = {"slots": 2, "queries": ["Tea?", "Cake?"]}
        return [{}, {"mechanism": "without_replacement", **two_slots}, {"mechanism": "blind"}]


def _request(query: str, before: Sequence[str], ads: Sequence[Ad]) -> Consultation:
    """Ask the writer for the sentence that follows those `before` it, with a mention of these ads."""
    lines = [f"A user asked: {quoted(query)}"]
    if before:
        lines.append(f"The answer so far: {quoted(' '.join(before))}")
    lines += [f"An ad for {ad.name}: {quoted(ad.text)}" for ad in ads]
    mention = f", and mention {series('and', [ad.name for ad in ads])} in it" if ads else ""
    task = f"Write the {'next' if before else 'first'} sentence of the answer{mention}. Write that one sentence only."
    return Consultation("writer", "\n".join([*lines, task]))


def _marked(text: str, ads: Sequence[Ad]) -> str:
    """A text followed by a mark that names its ads. The rules add it, so that no writer can leave it out."""
    return f"{text} [Ad: {', '.join(ad.name for ad in ads)}]" if ads else text

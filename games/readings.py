"""Requests to a model other than for a move: numbers that are read off it, and questions that a game's rules put."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple


class Likelihood(NamedTuple):
    """A request for the log-probability of each text as the start of the reply."""

    texts: Sequence[str]
    per_token: bool = False

    def rehearsed(self) -> list[float]:
        """The numbers that stand in for the answer in a dry run."""
        return [-1.0] * len(self.texts)


class Similarity(NamedTuple):
    """A request for the cosine of each text's embedding and the prompt's."""

    texts: Sequence[str]

    def rehearsed(self) -> list[float]:
        return [0.5] * len(self.texts)


class Blend(NamedTuple):
    """A request for a reply whose every token is auctioned among bidders, each with a prompt of its own.

    Its numbers are means over the tokens: how much nearer each bid brought the distribution, and what each pays.
    """

    texts: Sequence[str]
    bids: Sequence[float]
    linear: bool

    def rehearsed(self) -> list[float]:
        return [0.0] * 2 * len(self.texts)


Reading = Likelihood | Similarity | Blend


class Assistant(NamedTuple):
    """A model that a game's rules consult. It is named as a player would be."""

    model: Any
    gives: Literal["text", "probabilities", "embeddings"]


class Consultation(NamedTuple):
    """A question to one of a game's assistants. Its answer is a text and some numbers."""

    role: str
    prompt: str
    reading: Reading | None = None

"""What a coalition is worth: how much of the target is left in the model's reply."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from arena.agents.llm.messages import Messages, Reply, UnscorableError
from arena.calls.sources import CallSource
from arena.common.arrays import Array
from arena.common.errors import IllegalMoveError
from arena.games.labels import label_key
from arena.games.moves import MoveKind
from arena.games.readings import Likelihood
from arena.games.replies import spoken
from arena.runner.inquiry import Respondent

_HAN = "\u3040-\u9fff"
SCORED = ("log_probability", "probability")


class CoalitionValue:
    """`target` is a move of the kind that is `asked`, or else a text. If the user named that, it need only occur."""

    def __init__(self, respondent: Respondent, value: str, asked: MoveKind | None, target: Any) -> None:
        self._respondent, self.value, self._asked = respondent, value, asked
        self.target, self._named = target, target is not None

    async def settle(self, call_source: CallSource, messages: Messages) -> None:
        """Without a target, it is the reply to the whole prompt."""
        if self.target is None:
            self.target = spoken((await self._respondent.ask(call_source, "attribution", messages)).text)

    async def observe(self, call_source: CallSource, messages: Messages, skipped: Sequence[int]) -> Any:
        ask, asked = self._respondent.ask, self._asked
        if self.value not in SCORED:
            if not asked:
                return spoken((await ask(call_source, "attribution", messages)).text)
            return self._move(await ask(call_source, "attribution", messages, asked, self._status))
        if asked and asked.options:
            options = [*map(asked.show, asked.options)]
            reply = await ask(call_source, "attribution", messages, asked, _scored, options=options, skipped=skipped)
            if reply.probabilities is None:
                raise UnscorableError(f"{self._respondent.name} sent no log-probabilities; use value=answer")
            self._check_direct(reply)
            share = reply.probabilities[asked.options.index(self.target)] / (sum(reply.probabilities) or 1)
            return share if self.value == "probability" else math.log(max(share, 1e-12))
        text = asked.write(self.target) if asked else self.target
        reading = Likelihood([text], per_token=self.value == "probability")
        (found,) = (await ask(call_source, "attribution", messages, reading=reading, skipped=skipped)).numbers or ()
        return math.exp(found) if reading.per_token else found

    def _check_direct(self, reply: Reply) -> None:
        if reply.follows_thought:
            raise UnscorableError(
                f"{self._respondent.name} thinks first, so its probabilities hold only given one thought; use "
                "value=answer"
            )

    def _move(self, reply: Reply) -> Any:
        assert self._asked is not None
        try:
            return self._asked.read(reply.text)
        except IllegalMoveError:
            return None

    def _status(self, reply: Reply) -> str:
        return "ok" if self._move(reply) is not None else "invalid" if reply.finish == "stop" else reply.finish

    def values(self, observed: Sequence[Any]) -> Array:
        if self.value in SCORED:
            return np.array(observed)
        if self.value == "similarity":
            return similarities(self.target, observed)
        if self._asked:
            return np.array([each == self.target for each in observed], float)
        # It is no part of a longer word or number. Chinese has no spaces to tell that by.
        wanted = rf"(?<![^\W{_HAN}])(?<!\d[.,])(?<!-){re.escape(answer_key(self.target))}(?![^\W{_HAN}]|[.,]\d)"
        return np.array(
            [bool((re.search if self._named else re.fullmatch)(wanted, answer_key(each))) for each in observed], float
        )


def _scored(reply: Reply) -> str:
    return "unscored" if reply.probabilities is None else "ok" if any(reply.probabilities) else "invalid"


def answer_key(text: str) -> str:
    return label_key(text).strip(".!。 ")


def similarities(target: str, texts: Sequence[str]) -> Array:
    """Cosines of TF-IDF vectors, fitted on all these texts. A word is also a single digit, letter or Chinese sign."""
    counts = [Counter(re.findall(rf"[{_HAN}]|[^\W{_HAN}]+", text.casefold())) for text in [target, *texts]]
    columns = {word: at for at, word in enumerate({word: None for own in counts for word in own})}
    cells = np.array(
        [(row, columns[word], count) for row, own in enumerate(counts) for word, count in own.items()], int
    )
    rows, words, times = cells.reshape(-1, 3).T
    rarity = np.log((1 + len(counts)) / (1 + np.bincount(words, minlength=len(columns)))) + 1
    vectors = sparse.csr_array((times * rarity[words], (rows, words)), (len(counts), max(1, len(columns))))
    norms = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    return np.asarray((vectors @ vectors[[0]].toarray()[0] / np.maximum(norms * norms[0], 1e-300))[1:])

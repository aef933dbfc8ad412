"""What a coalition is worth: how much of the target is left in the model's reply."""

import functools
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
from arena.common.errors import IllegalMoveError, InputError
from arena.games.labels import label_key
from arena.games.moves import MoveKind
from arena.games.readings import Likelihood
from arena.games.replies import spoken
from arena.runner.inquiry import Respondent, unreadable_status

_HAN = "\u3040-\u9fff"
SCORED = ("log_probability", "probability")  # The kinds of value that are read from probabilities.


class CoalitionValue:
    """The characteristic function of an attribution: `observe` asks the model, and `values` scores what came back.

    `target` is a move of the kind that is `asked`, or else a text. A text that the user named need only occur in a
    reply, while the model's own reply must come again whole.
    """

    def __init__(self, respondent: Respondent, kind: str, asked: MoveKind | None, target: Any) -> None:
        self._respondent, self.kind, self._asked, self.target = respondent, kind, asked, target
        self._is_named = target is not None

    async def find_target(self, call_source: CallSource, messages: Messages) -> None:
        """Take the reply to the whole prompt as the target, unless there is one."""
        if self.target is None:
            self.target = spoken((await self._respondent.ask(call_source, "attribution", messages)).text)
        if self.target == "" and not self._asked:
            name = self._respondent.name
            raise InputError(f"{name} gave no reply to the whole prompt; name a target, or raise llm.max_tokens")

    async def observe(self, call_source: CallSource, messages: Messages, skipped: Sequence[int]) -> Any:
        """The model's reply, its move or its score of the target, with the `skipped` sublayers left out."""
        ask = functools.partial(self._respondent.ask, call_source, "attribution", messages)
        asked = self._asked
        if self.kind not in SCORED:
            return self._move(await ask(asked, self._move_status)) if asked else spoken((await ask()).text)
        if asked and asked.options:
            reply = await ask(asked, _score_status, options=[*map(asked.show, asked.options)], skipped=skipped)
            share = self._share(reply, asked.options.index(self.target))
            return share if self.kind == "probability" else math.log(max(share, 1e-12))
        text = asked.write(self.target) if asked else self.target
        reading = Likelihood([text], per_token=self.kind == "probability")
        (log_probability,) = (await ask(reading=reading, skipped=skipped)).numbers or ()
        return math.exp(log_probability) if reading.per_token else log_probability

    def _share(self, reply: Reply, option: int) -> float:
        """An option's share of the probability of all legal moves."""
        name = self._respondent.name
        if reply.probabilities is None:
            raise UnscorableError(f"{name} sent no log-probabilities; use value=answer")
        if reply.follows_thought:
            raise UnscorableError(f"{name} thinks first, so its probabilities hold for one thought; use value=answer")
        return reply.probabilities[option] / (sum(reply.probabilities) or 1)

    def _move(self, reply: Reply) -> Any:
        assert self._asked is not None
        try:
            return self._asked.read(reply.text)
        except IllegalMoveError:
            return None

    def _move_status(self, reply: Reply) -> str:
        return "ok" if self._move(reply) is not None else unreadable_status(reply)

    def values(self, observations: Sequence[Any]) -> Array:
        """The worth of each coalition, from what `observe` gave for it."""
        if self.kind in SCORED:
            return np.array(observations)
        if self.kind == "similarity":
            return similarities(self.target, observations)
        if self._asked:
            return np.array([move == self.target for move in observations], float)
        # The target must be no part of a longer word or number. Chinese has no spaces to tell that by.
        pattern = rf"(?<![^\W{_HAN}])(?<!\d[.,])(?<!-){re.escape(answer_key(self.target))}(?![^\W{_HAN}]|[.,]\d)"
        matches = re.search if self._is_named else re.fullmatch
        return np.array([bool(matches(pattern, answer_key(reply))) for reply in observations], float)


def _score_status(reply: Reply) -> str:
    if reply.probabilities is None:
        return "unscored"
    return "ok" if any(reply.probabilities) else "invalid"


def answer_key(text: str) -> str:
    """A reply in the form in which it is compared with others, without its case or its final stop."""
    return label_key(text).strip(".!。 ")


def similarities(target: str, texts: Sequence[str]) -> Array:
    """Cosines of TF-IDF vectors, fitted on all these texts. A word is also a single digit, letter or Chinese sign."""
    counts = [Counter(re.findall(rf"[{_HAN}]|[^\W{_HAN}]+", text.casefold())) for text in [target, *texts]]
    columns = {word: column for column, word in enumerate(dict.fromkeys(word for bag in counts for word in bag))}
    cells = [(row, columns[word], count) for row, bag in enumerate(counts) for word, count in bag.items()]
    rows, words, times = np.array(cells, int).reshape(-1, 3).T
    rarity = np.log((1 + len(counts)) / (1 + np.bincount(words, minlength=len(columns)))) + 1
    vectors = sparse.csr_array((times * rarity[words], (rows, words)), (len(counts), max(1, len(columns))))
    norms = np.sqrt(vectors.multiply(vectors).sum(axis=1))
    return np.asarray((vectors @ vectors[[0]].toarray()[0] / np.maximum(norms * norms[0], 1e-300))[1:])

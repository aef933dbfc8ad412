"""The limit of a reply and the sampling with which a model is asked, where its settings leave those open."""

import dataclasses
from collections.abc import Mapping
from typing import TypedDict

from arena.agents.llm.messages import Readiness, Reply, Request, usual_timeout

_GROWTH = 4
_LEAST = 1024  # A prompt that leaves less room than this is too long.
_MOST_VISIBLE = 16_384  # A model that doesn't think, and writes more than this, is going round in circles.
_WORTHWHILE = 256  # A smaller change of the limit isn't worth a call.


class AppliedLimits(TypedDict, total=False):
    """What the record notes of how a model was asked, beyond its settings."""

    date: str  # That an embedded model was told.
    max_tokens: int
    timeout: float
    sampling: Mapping[str, float]


class Limits:
    """One model's reply limit and sampling. The limit grows when a reply is cut off, and shrinks if it is refused."""

    def __init__(self, readiness: Readiness, stored: AppliedLimits) -> None:
        self._date = str(readiness.facts.get("date", ""))
        self._has_sampling = bool(readiness.sampling)
        self._max_tokens = stored.get("max_tokens", 0)  # These two are 0 until a request leaves its limit open.
        self._most = 0
        self._sampling = stored.get("sampling", readiness.sampling)
        self._longest, self._may_think = 0, readiness.thinks is not False
        self._refused: int | None = None  # The lowest limit that the server is known not to take.

    def as_note(self) -> AppliedLimits:
        """The note for the record, from which a resumed run takes its limits."""
        note = AppliedLimits(date=self._date) if self._date else AppliedLimits()
        if self._max_tokens:
            note["max_tokens"], note["timeout"] = self._max_tokens, usual_timeout(self._max_tokens)
        return {**note, "sampling": self._sampling} if self._has_sampling else note

    def applied(self, request: Request, readiness: Readiness, refused: int | None = None) -> Request:
        """The request for an attempt, with the present limit or with one below that which was just `refused`."""
        sampling = {name: value for name, value in readiness.sampling.items() if name in self._sampling}
        if request.settings.max_tokens or not readiness.max_tokens:
            return dataclasses.replace(request, sampling=sampling)
        self._max_tokens = self._max_tokens or readiness.max_tokens
        self._most = self._most or readiness.most_tokens
        least = max(_LEAST, readiness.least_tokens, self._longest)
        limit = max(self._max_tokens if refused is None else (refused + least) // 2, readiness.least_tokens)
        return dataclasses.replace(request, sampling=sampling, max_tokens=limit, may_shrink=limit > least + _WORTHWHILE)

    def refuse_sampling(self) -> None:
        """Leave the server to its own sampling, since it takes none of these keys."""
        self._sampling = {}

    def shrink_to(self, limit: int, refused: int) -> None:
        """Keep to a limit that the server took, after it `refused` a higher one."""
        self._max_tokens, self._refused = limit, refused

    def makes_room(self, request: Request, reply: Reply, status: str) -> bool:
        """Whether a reply was cut off by a limit of ours that the next attempt will exceed."""
        if not request.max_tokens:
            return False
        self._longest = max(self._longest, min(reply.output_tokens or 0, request.limit))
        # A reply that stopped far short of its limit has filled the server's context, so more room would be no use.
        has_reached = (reply.output_tokens or request.limit) >= 0.9 * request.limit
        if reply.finish != "cut_off" or status in ("ok", "tool") or not has_reached:
            return False
        if request.limit >= self._max_tokens:
            most = self._most if self._may_think or reply.follows_thought else min(self._most, _MOST_VISIBLE)
            raised = _GROWTH * request.limit if self._refused is None else (request.limit + self._refused) // 2
            wanted = min(most, raised)
            self._max_tokens = wanted if wanted > request.limit + _WORTHWHILE else self._max_tokens
        return self._max_tokens > request.limit

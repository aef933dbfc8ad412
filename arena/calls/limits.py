"""The limit of a reply and the sampling with which a model is asked, where its settings leave those open."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from arena.agents.llm.messages import Readiness, Reply, Request, usual_timeout

_GROWTH = 4
_LEAST = 1024  # A prompt that leaves less room than this is too long.
_MOST_VISIBLE = 16_384  # A model that doesn't think, and writes more than this, is going round in circles.
_WORTHWHILE = 256  # A smaller change of the limit isn't worth a call.


class Limits:
    """Those of one model. The limit grows when a reply is cut off, and shrinks when the server refuses it."""

    def __init__(self, readiness: Readiness, stored: Mapping[str, Any]) -> None:
        # Whether it thinks is a setting of each player, and two may share a model.
        self._facts = {key: fact for key, fact in readiness.facts.items() if key != "thinking"}
        self._has_sampling = bool(readiness.sampling)
        self._max_tokens: int = stored.get("max_tokens", 0)  # These two are 0 until a request leaves its limit open.
        self._most = 0
        self._sampling: Mapping[str, float] = stored.get("sampling", readiness.sampling)
        self._longest, self._may_think = 0, readiness.thinks is not False
        self._refused: int | None = None  # The lowest limit that the server is known not to take.

    def as_note(self) -> dict[str, Any]:
        """For the record, from which a resumed run takes them."""
        limits = {"max_tokens": self._max_tokens, "timeout": usual_timeout(self._max_tokens)}
        sampling = {"sampling": self._sampling} if self._has_sampling else {}
        return {**self._facts, **(limits if self._max_tokens else {}), **sampling}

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
        """The server takes none of these keys, so it is left to its own."""
        self._sampling = {}

    def shrink_to(self, limit: int, refused: int) -> None:
        """The server took this limit, after refusing a higher one."""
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
            wanted = min(
                most, _GROWTH * request.limit if self._refused is None else (request.limit + self._refused) // 2
            )
            self._max_tokens = wanted if wanted > request.limit + _WORTHWHILE else self._max_tokens
        return self._max_tokens > request.limit

"""Stop a run early if a model gives almost no usable moves, before it has cost much."""

import asyncio
import contextlib
from collections import Counter, deque
from collections.abc import AsyncIterator

from arena.agents.llm.messages import Reply, Request
from arena.agents.llm.settings import EMBEDDED
from arena.calls.stopping import StoppedError
from arena.common.errors import brief

_TRIAL_CALLS = 48
_LONG_THOUGHT = 30_000  # Tokens. Two that are cut off past this, and no move, end a trial at once.
_WINDOW = 100  # After its trial, a model is judged on so many of its latest calls.
_USABLE, _UNUSABLE = ("ok", "shortened"), ("invalid", "cut_off", "refused", "missing")


class Usability:
    """The check on one model. It is on trial for its first few moves, and no more begin until it has passed.

    It is judged once those moves are over, since a model that answers at the second try is usable.
    """

    def __init__(self, least_share: float) -> None:
        self._least_share = least_share
        self._statuses: deque[str] = deque(maxlen=_WINDOW)
        self._is_on_trial = least_share > 0
        self._open = 0  # Moves that have begun, and are neither made nor given up.
        self._allotted = 0  # The most calls that the moves so far could take.
        self._runaways = 0  # Replies that filled the highest limit that is given by default.
        self._changed = asyncio.Event()
        self._example = ""
        self._cut_off_in_thought: Request | None = None

    @contextlib.asynccontextmanager
    async def admitted(self, request: Request) -> AsyncIterator[None]:
        """Holds back the first try at a move while the trial is full."""
        if request.purpose != "retry":
            while self._is_on_trial and self._open and self._is_full(request):
                self._changed.clear()
                await self._changed.wait()
            self._open, self._allotted = self._open + 1, self._allotted + _most_calls(request)
        try:
            yield
        except BaseException:
            self._close()
            raise

    def note(self, request: Request, reply: Reply, status: str) -> None:
        """Count a reply, and raise StoppedError if the model has failed."""
        if status in (*_USABLE, *_UNUSABLE):
            self._statuses.append(status)
            self._example = reply.text if status == "invalid" else self._example
        if status == "cut_off" and reply.follows_thought:
            self._cut_off_in_thought = request
            self._runaways += not request.settings.max_tokens and (reply.output_tokens or 0) > _LONG_THOUGHT
        if status not in _UNUSABLE or request.is_last_try:
            self._close()
        if status not in (*_USABLE, *_UNUSABLE):  # After a tool's result or a shorter prompt, the move begins anew.
            self._allotted -= _most_calls(request) - 1
        usable = sum(past in _USABLE for past in self._statuses)
        if self._is_on_trial and not usable and self._runaways > 1:
            raise self._failure(request, usable)
        has_ended = self._is_on_trial and not self._open and self._is_full(request) and bool(self._statuses)
        is_judged = has_ended or (not self._is_on_trial and len(self._statuses) == _WINDOW)
        if is_judged and usable < self._least_share * len(self._statuses) * (1 if has_ended else 0.5):
            raise self._failure(request, usable)
        if has_ended or usable >= self._least_share * _TRIAL_CALLS:
            self._is_on_trial = False
            self._changed.set()

    def conclude(self) -> None:
        """Raise StoppedError if the run was too short for a trial, and a limit left no room for any move."""
        if self._is_on_trial and self._cut_off_in_thought and set(self._statuses).isdisjoint(_USABLE):
            raise self._failure(self._cut_off_in_thought, 0)

    def _is_full(self, request: Request) -> bool:
        return self._allotted + _most_calls(request) > _TRIAL_CALLS

    def _close(self) -> None:
        self._open = max(0, self._open - 1)  # A resumed move may begin with a question back.
        self._changed.set()

    def _failure(self, request: Request, usable: int) -> StoppedError:
        ((status, count),) = Counter(past for past in self._statuses if past in _UNUSABLE).most_common(1)
        tally = f"{request.model} gave {usable} usable moves in {len(self._statuses)} replies"
        if status == "cut_off" and request.settings.max_tokens:
            cause = f"{count} were cut off at llm.max_tokens={request.limit}, which its thinking counts towards"
            return StoppedError(f"{tally}: {cause}", _more_room(request))
        cause = {
            "cut_off": f"{count} were cut off, even with all the room that is given by default; give llm.max_tokens if "
            "it can take more, or else try a lower llm.extra.reasoning_effort or a longer context, in a new run",
            "missing": f"{count} were steps on the way to a move that could not be read; try it without its modules",
            "refused": f"{count} were refusals; try other words for the game, in a new run",
            "invalid": f"{count} held no legal move, such as {brief(self._example, 200)}; try llm.json_schema=true "
            "in a new run",
        }[status]
        return StoppedError(f"{tally}: {cause}. To go on all the same, set min_usable=0", "min_usable=0")


def _more_room(request: Request) -> str:
    """The setting that gives a model's replies more room. An embedded model's own default doesn't grow."""
    is_fixed = request.model.startswith(EMBEDDED) and not request.settings.thinking
    return f"llm.max_tokens={max(1024, 4 * request.limit) if is_fixed else 'null'}"


def _most_calls(request: Request) -> int:
    """The most calls that a move can take, from a first try."""
    return 1 if request.is_last_try and request.purpose != "retry" else 1 + request.settings.retries

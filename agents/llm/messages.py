"""What passes between a player and a model. It is all plain data, so it can be stored and sent to workers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, TypedDict

from pydantic import JsonValue

from arena.agents.llm.mixture import answer_key
from arena.agents.llm.settings import ModelSettings, Price
from arena.common.errors import InputError
from arena.games.moves import MoveKind
from arena.games.readings import Reading

Finish = Literal["stop", "cut_off", "refused", "too_long", "no_tools", "broken"]  # `broken` is a fault.


class FunctionCall(TypedDict):
    name: str
    arguments: str  # JSON, if the model wrote it well.


class ToolCall(TypedDict):
    id: str
    type: str
    function: FunctionCall


class ToolUse(TypedDict, total=False):
    """The keys of a message about tools: a model's calls, with the reasoning that its provider wants back."""

    tool_calls: list[ToolCall]
    tool_call_id: str  # In a result, the call that it answers.
    thinking_blocks: JsonValue
    reasoning_details: JsonValue
    reasoning_content: JsonValue


class ChatMessage(ToolUse):
    """One message of a chat, in OpenAI's protocol."""

    role: str
    content: str


Messages = Sequence[ChatMessage]


class FunctionSchema(TypedDict):
    name: str
    description: str
    parameters: Mapping[str, JsonValue]


class ToolSchema(TypedDict):
    type: str
    function: FunctionSchema


def usual_timeout(max_tokens: int) -> float:
    """Seconds in which a slow server writes so many tokens, and at least the ten minutes that OpenAI's client waits."""
    return max(600.0, max_tokens / 20)


@dataclass(frozen=True, slots=True)
class Request:
    """What a model is asked: to write a reply, to score each of the `options` as its move, or to take a `reading`."""

    model: str
    settings: ModelSettings
    messages: Messages
    asked: MoveKind | None  # None asks for free text.
    options: Sequence[Any] | None = None
    seed: int = 0
    purpose: str = "move"
    tools: Sequence[ToolSchema] = ()  # Schemas, for native function calling.
    reading: Reading | None = None
    skipped: Sequence[int] = ()  # Sublayers of an embedded model that add nothing, while it scores.
    is_last_try: bool | None = None  # Whether no question back can follow. None unless it asks for a move.
    lasting: tuple[int, int] | None = None  # A message, and the length of its beginning that later prompts will repeat.
    # The runner sets these for each attempt.
    max_tokens: int | None = None  # Where the settings have none.
    may_shrink: bool = False  # Whether a lower limit would be tried if the server refused this one.
    sampling: Mapping[str, float] = field(default_factory=dict)

    @property
    def limit(self) -> int:
        """The most tokens that the reply may take, its thinking included."""
        return self.max_tokens or self.settings.max_tokens or 0

    @property
    def timeout(self) -> float:
        return self.settings.timeout or usual_timeout(self.limit)

    @property
    def given(self) -> dict[str, Sequence[str | float] | bool] | None:
        """Whatever the reply rests on beside the messages and the options, for the record."""
        given = self.reading._asdict() if self.reading else {}
        if self.skipped:
            given["skipped"] = self.skipped
        return given or None

    @property
    def key(self) -> str:
        """The key of the reply's JSON under which the answer is to stand."""
        return answer_key(self.asked)

    @property
    def schema(self) -> Mapping[str, Any]:
        return self.asked.schema() if self.asked else {}

    @property
    def sizes(self) -> list[int]:
        """The bytes of each message, of each tool and of each text to be read."""
        texts = [message["content"] if len(message) == 2 else str(message) for message in self.messages]
        texts += [*map(str, self.tools), *(self.reading.texts if self.reading else ())]
        return [len(text.encode()) for text in texts]


@dataclass(frozen=True, slots=True)
class Reply:
    """What a model answered to one request, and what that cost."""

    text: str = ""
    finish: Finish = "stop"
    probabilities: Sequence[float] | None = None  # Of the options, as shares of all that the model might say.
    input_tokens: int | None = None
    output_tokens: int | None = None
    usd: float | None = None
    version: str | None = None  # Of the model that answered.
    unseen: Sequence[float] = ()  # Probability that may belong to options too: `ambiguous` and `unlisted` of `Scores`.
    tool_use: ToolUse | None = None
    numbers: Sequence[float] | None = None  # What a reading gave.
    thinking: str = ""  # The model's reasoning, as far as it was given. None of it is in `text`.
    thinking_tokens: int = 0  # Those of `output_tokens` that went into reasoning, given or not.
    cached_tokens: int = 0  # Those of `input_tokens` that the provider read from its cache.

    @property
    def follows_thought(self) -> bool:
        """Whether the model thought first, so that `probabilities` hold only given that one thought."""
        return bool(self.thinking or self.thinking_tokens)


# Sends a request, and stores the reply with the status that the function gives it, before returning it.
Call = Callable[[Request, Callable[[Reply], str]], Awaitable[Reply]]


@dataclass(frozen=True, slots=True)
class Readiness:
    """What is known of a model before it is called."""

    price: Price | None
    unapplied: Sequence[str] = ()  # Settings that it would ignore.
    max_tokens: int = 0  # The limit of a reply to start from, where the settings have none.
    most_tokens: int = 0  # How far that may grow for replies that are cut off.
    facts: Mapping[str, bool | str] = field(default_factory=dict)  # What else bears on its replies, for the record.
    least_tokens: int = 0  # A lower limit would be refused.
    sampling: Mapping[str, float] = field(default_factory=dict)  # Turns off a server's own top_p, top_k and min_p.
    thinks: bool | None = False  # Whether it is expected to think. None if nothing is known of the model.
    is_bounded: bool = True  # Whether the limit of a reply is known to bound what it costs.
    reports_cost: bool = False
    caches_from: int | None = None  # The fewest tokens of a marked beginning that the provider keeps.
    retirement: str | None = None  # A sentence on its retirement, if a date is listed.


class ProviderError(Exception):
    """A fault that may pass. The model made no reply, so nothing follows from it for the game."""

    def __init__(
        self,
        message: str,
        kind: Literal["throttled", "failed", "lost", "quota", "limit", "sampling"] = "failed",
        retry_after: float | None = None,
    ) -> None:
        super().__init__(message, kind, retry_after)
        # `lost` means that the provider may have done the work, and charged for it. `limit` and `sampling` mean that it
        # refused what the runner had chosen for those.
        self.kind = kind
        self.retry_after = retry_after

    def __str__(self) -> str:
        return str(self.args[0])


class LeftError(Exception):
    """A person has left the terminal."""


class UnscorableError(InputError):
    """A model's moves can't be weighed, though it could write them."""


class Backend(Protocol):
    """What answers requests: a provider, a model in this process, or a person."""

    def prepare(self, model: str, settings: ModelSettings, offline: bool) -> Readiness:
        """Check that the model can be used, or raise InputError. `offline` needs no key and loads nothing."""

    async def send(self, request: Request) -> Reply:
        """One attempt. Raises ProviderError for a fault that may pass, and InputError for one that won't."""

"""The Transformers back end. Requests that wait at the same time are answered as one batch."""

import asyncio
import threading
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from arena.agents.llm.chat_template import date_of
from arena.agents.llm.messages import Readiness, Reply, Request
from arena.agents.llm.settings import EMBEDDED, EmbeddingSettings, ModelSettings, Price
from arena.common.errors import InputError, require_extra

if TYPE_CHECKING:
    from arena.agents.llm.encoder import Encoder
    from arena.agents.llm.local_model import LocalModel

TRAINED = "model"  # The folder of the result, within that of a training run.
REPLY_TOKENS, THINKING_TOKENS = 128, 2048  # The default limit of a reply, without a thought and with one.
_MOST_THINKING_TOKENS = 16384  # How far the second may grow for thoughts that are cut off.
_GATHER = 0.01  # Seconds to wait for the matches that the last batch woke to ask again.

_Key = tuple[str, str, str | None, int, int]  # The last is when an adapter was written.


class Embedded:
    def __init__(self) -> None:
        self._models: dict[_Key, LocalModel | Encoder] = {}
        self._waiting: list[tuple[Request, asyncio.Future[Reply]]] = []
        self._server: asyncio.Task[None] | None = None
        self._busy = threading.RLock()

    def prepare(self, model: str, settings: ModelSettings, offline: bool) -> Readiness:
        """Load the model, and say what its chat template does. Offline, thinking is taken to apply if it is asked."""
        date, thinks = date_of(settings), bool(settings.thinking)
        unapplied = [name for name in ("extra", "json_schema") if getattr(settings, name)]
        facts: dict[str, Any] = {}
        most = _MOST_THINKING_TOKENS
        if not offline and not isinstance(settings, EmbeddingSettings):
            local = cast("LocalModel", self.load(model, settings))
            thinks, most = local.template.thinks(settings), int(min(most, local.context))
            if local.template.marks:
                facts["thinking"] = thinks
            if local.template.tells_date:
                facts["date"] = date.isoformat()
            unapplied += [name for name in ("thinking", "date") if getattr(settings, name) and name not in facts]
        elif not offline:
            self.load(model, settings)
        limits = (min(THINKING_TOKENS, most), most) if thinks else (REPLY_TOKENS, REPLY_TOKENS)
        return Readiness(Price(input=0, output=0), unapplied, *limits, facts)

    def load(self, model: str, settings: ModelSettings) -> "LocalModel | Encoder":
        key = _key(model, settings)
        with self._busy:
            if key not in self._models:
                self._models = {old: own for old, own in self._models.items() if old[:-1] != key[:-1]}
                self._models[key] = (_encoder if isinstance(settings, EmbeddingSettings) else local_model)(
                    model, settings
                )
            return self._models[key]

    async def send(self, request: Request) -> Reply:
        reply: asyncio.Future[Reply] = asyncio.get_running_loop().create_future()
        self._waiting.append((request, reply))
        if self._server is None or self._server.done():
            self._server = asyncio.create_task(self._serve())
        return await reply

    async def _serve(self) -> None:
        while self._waiting:
            await asyncio.sleep(_GATHER)
            first = _place(self._waiting[0][0])
            batch = [each for each in self._waiting if _place(each[0]) == first]
            self._waiting = [each for each in self._waiting if _place(each[0]) != first]
            batch = [(request, reply) for request, reply in batch if not reply.done()]
            try:
                answers = await asyncio.to_thread(self._answer, [request for request, _ in batch])
                for (_, reply), answer in zip(batch, answers, strict=True):
                    if not reply.done():
                        reply.set_result(answer)
            except Exception as error:
                for _, reply in batch:
                    if not reply.done():
                        reply.set_exception(error)

    def _answer(self, requests: list[Request]) -> list[Reply]:
        with self._busy:
            return self.load(requests[0].model, requests[0].settings).answer(requests) if requests else []


def source_of(model: str) -> str:
    """A name on the hub, or a folder. That of a training run stands for the model in it."""
    source = model.removeprefix(EMBEDDED)
    if not source.startswith((".", "~", "/")):
        return source
    folder = Path(source).expanduser().resolve()
    return str(folder / TRAINED if (folder / TRAINED / "adapter_config.json").is_file() else folder)


def checked_source(model: str) -> str:
    require_extra("local", model, "torch", "transformers")
    source = source_of(model)
    if Path(source).is_absolute() and not any(
        Path(source, f"{kind}config.json").is_file() for kind in ("", "adapter_")
    ):
        raise InputError(f"{model} names the folder {source}, which holds no model (no config.json)")
    return source


def local_model(model: str, settings: ModelSettings) -> "LocalModel":
    """A copy of its own."""
    source = checked_source(model)
    from arena.agents.llm.local_model import LocalModel

    return LocalModel(source, settings.dtype, settings.device, settings.cache_mb)


def _encoder(model: str, settings: ModelSettings) -> "Encoder":
    source = checked_source(model)
    from arena.agents.llm.encoder import Encoder

    return Encoder(source, settings.device)


def _key(model: str, settings: ModelSettings) -> _Key:
    source = source_of(model)
    adapter = Path(source, "adapter_model.safetensors")
    return (
        source,
        settings.dtype,
        settings.device,
        settings.cache_mb,
        adapter.stat().st_mtime_ns if adapter.exists() else 0,
    )


def _place(request: Request) -> tuple[object, ...]:
    """Equal for requests that can go in one batch."""
    return request.model, request.settings.dtype, request.settings.device, request.settings.cache_mb

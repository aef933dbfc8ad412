"""The Transformers back end. Requests that wait at the same time are answered as one batch."""

import asyncio
import threading
from pathlib import Path
from typing import TYPE_CHECKING, cast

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


class Embedded:
    """The back end of the models that run in this process. It loads each once."""

    def __init__(self) -> None:
        self._models: dict[tuple[object, ...], LocalModel | Encoder] = {}  # By key, then the time of its adapter.
        self._waiting: list[tuple[Request, asyncio.Future[Reply]]] = []
        self._server: asyncio.Task[None] | None = None
        self._busy = threading.RLock()

    def prepare(self, model: str, settings: ModelSettings, offline: bool) -> Readiness:
        """Load the model, and say what its chat template does. Offline, thinking is taken to apply if it is asked."""
        date, thinks = date_of(settings), bool(settings.thinking)
        unapplied = [name for name in ("extra", "json_schema") if getattr(settings, name)]
        facts: dict[str, bool | str] = {}
        most = _MOST_THINKING_TOKENS
        loaded = None if offline else self.load(model, settings)
        if loaded and not isinstance(settings, EmbeddingSettings):
            local = cast("LocalModel", loaded)
            thinks = local.template.thinks(settings)
            most = int(min(most, local.context))
            if local.template.marks:
                facts["thinking"] = thinks
            if local.template.tells_date:
                facts["date"] = date.isoformat()
            unapplied += [name for name in ("thinking", "date") if getattr(settings, name) and name not in facts]
        limits = (min(THINKING_TOKENS, most), most) if thinks else (REPLY_TOKENS, REPLY_TOKENS)
        return Readiness(Price(input=0, output=0), unapplied, *limits, facts)

    def load(self, model: str, settings: ModelSettings) -> "LocalModel | Encoder":
        """The shared copy of a model. One whose adapter has been written again replaces its earlier self."""
        source = source_of(model)
        adapter = Path(source, "adapter_model.safetensors")
        key = (*_key(source, settings), adapter.stat().st_mtime_ns if adapter.exists() else 0)
        with self._busy:
            if key not in self._models:
                self._models = {old: loaded for old, loaded in self._models.items() if old[:-1] != key[:-1]}
                load = _encoder if isinstance(settings, EmbeddingSettings) else local_model
                self._models[key] = load(model, settings)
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
            keys = [_key(request.model, request.settings) for request, _ in self._waiting]
            batch = [asked for asked, key in zip(self._waiting, keys, strict=True) if key == keys[0]]
            self._waiting = [asked for asked, key in zip(self._waiting, keys, strict=True) if key != keys[0]]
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
    """Where a model is: a name on the hub, or a folder. A training run's folder stands for the model in it."""
    source = model.removeprefix(EMBEDDED)
    if not source.startswith((".", "~", "/")):
        return source
    folder = Path(source).expanduser().resolve()
    return str(folder / TRAINED if (folder / TRAINED / "adapter_config.json").is_file() else folder)


def checked_source(model: str) -> str:
    """The source of a model. Raises InputError if Transformers is missing, or if a folder holds no model."""
    require_extra("local", model, "torch", "transformers")
    source = source_of(model)
    has_config = any(Path(source, name).is_file() for name in ("config.json", "adapter_config.json"))
    if Path(source).is_absolute() and not has_config:
        raise InputError(f"{model} names the folder {source}, which holds no model (no config.json); check the path")
    return source


def local_model(model: str, settings: ModelSettings) -> "LocalModel":
    """A newly loaded copy of a model, which the back end doesn't share."""
    source = checked_source(model)
    from arena.agents.llm.local_model import LocalModel

    return LocalModel(source, settings.dtype, settings.device, settings.cache_mb)


def _encoder(model: str, settings: ModelSettings) -> "Encoder":
    source = checked_source(model)
    from arena.agents.llm.encoder import Encoder

    return Encoder(source, settings.device)


def _key(model: str, settings: ModelSettings) -> tuple[object, ...]:
    """All that bears on how a model is loaded. Requests with the same key can go in one batch."""
    return model, settings.dtype, settings.device, settings.cache_mb

"""The Transformers back end. Requests that wait at the same time are answered as one batch."""

import asyncio
import threading
from pathlib import Path
from typing import TYPE_CHECKING

from arena.agents.llm.messages import Readiness, Reply, Request
from arena.agents.llm.settings import EMBEDDED, ModelSettings, Price
from arena.games.errors import InputError, require_extra

if TYPE_CHECKING:
    from arena.agents.llm.local_model import LocalModel

_GATHER = 0.01  # Seconds to wait for the matches that the last batch woke to ask again.

_Key = tuple[str, str, str | None, int]


class Embedded:
    def __init__(self) -> None:
        self._models: dict[_Key, LocalModel] = {}
        self._waiting: list[tuple[Request, asyncio.Future[Reply]]] = []
        self._server: asyncio.Task[None] | None = None
        self._busy = threading.RLock()

    def prepare(self, model: str, settings: ModelSettings, offline: bool) -> Readiness:
        if not offline:
            self.load(model, settings)
        unapplied = [name for name in ("extra", "json_schema") if getattr(settings, name)]
        return Readiness(Price(input=0, output=0), unapplied)

    def load(self, model: str, settings: ModelSettings) -> "LocalModel":
        key = _key(model, settings)
        with self._busy:
            if key not in self._models:
                require_extra("local", model, "torch", "transformers")
                if key[0].startswith((".", "/")) and not Path(key[0], "config.json").is_file():
                    raise InputError(f"{model} names the folder {key[0]}, which holds no model (no config.json)")
                from arena.agents.llm.local_model import LocalModel

                self._models[key] = LocalModel(*key)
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
            first = _key(self._waiting[0][0].model, self._waiting[0][0].settings)
            batch = [each for each in self._waiting if _key(each[0].model, each[0].settings) == first]
            self._waiting = [each for each in self._waiting if _key(each[0].model, each[0].settings) != first]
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


def _key(model: str, settings: ModelSettings) -> _Key:
    source = model.removeprefix(EMBEDDED)
    source = str(Path(source).expanduser().resolve()) if source.startswith((".", "~")) else source
    return source, settings.dtype, settings.device, settings.cache_mb

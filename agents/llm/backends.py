"""Which back end runs a model. Each is imported on first use, since two are slow to import."""

import functools

from arena.agents.llm.messages import Backend
from arena.agents.llm.settings import EMBEDDED, HUMAN


def backend_for(model: str) -> Backend:
    return _backend(HUMAN if model == HUMAN else EMBEDDED * model.startswith(EMBEDDED))


@functools.cache
def _backend(kind: str) -> Backend:
    if kind == HUMAN:
        from arena.agents.human import Terminal

        return Terminal()
    if kind == EMBEDDED:
        from arena.agents.llm.embedded import Embedded

        return Embedded()
    from arena.agents.llm.hosted import Hosted

    return Hosted()

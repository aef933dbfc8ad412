"""Which back end runs a model. Each is imported on first use, since both are slow to import."""

import functools

from arena.agents.llm.messages import Backend
from arena.agents.llm.settings import EMBEDDED


def backend_for(model: str) -> Backend:
    return _backend(model.startswith(EMBEDDED))


@functools.cache
def _backend(embedded: bool) -> Backend:
    if embedded:
        from arena.agents.llm.embedded import Embedded

        return Embedded()
    from arena.agents.llm.hosted import Hosted

    return Hosted()

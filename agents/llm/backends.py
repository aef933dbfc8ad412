"""Which back end runs a model. Each is imported on first use, since two are slow to import."""

import functools

from arena.agents.llm.messages import Backend
from arena.agents.llm.settings import EMBEDDED, HUMAN


def backend_for(model: str) -> Backend:
    """The one back end of its kind in this process."""
    return _backend(is_human=model == HUMAN, is_embedded=model.startswith(EMBEDDED))


@functools.cache
def _backend(is_human: bool, is_embedded: bool) -> Backend:
    if is_human:
        from arena.agents.human import TerminalBackend

        return TerminalBackend()
    if is_embedded:
        from arena.agents.llm.embedded import Embedded

        return Embedded()
    from arena.agents.llm.hosted import Hosted

    return Hosted()

"""What a model may be given beside its prompt, as in MODEL+notes. A class with a `name`, in any module here, is one."""

import functools

from arena.agents.llm.modules.module import Module
from arena.games.errors import unknown
from arena.games.registry import discover


@functools.cache
def known_modules() -> dict[str, type[Module]]:
    return discover(__name__, Module, "name")


def build_module(name: str) -> Module:
    if name not in known_modules():
        raise unknown("module", name, known_modules())
    return known_modules()[name]()

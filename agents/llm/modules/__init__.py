"""What a model may be given beside its prompt, as in MODEL+cot. A class with a `name`, in any module here, is one."""

import functools
import inspect
from collections.abc import Sequence

from arena.agents.llm.modules.module import ORDER, Module
from arena.agents.llm.modules.toolbox import Toolbox
from arena.agents.llm.tools import BUILT_IN, built_in_tools
from arena.agents.llm.tools.tool import Tool
from arena.agents.scripted.nash import Theory
from arena.common.errors import InputError, unknown
from arena.games.registry import discover


@functools.cache
def known_modules() -> dict[str, type[Module]]:
    return discover(__name__, Module, "name")


def build_modules(entries: Sequence[str | Tool], theory: Theory) -> list[Module]:
    """In the order in which they work. Of two with one name, the later counts."""
    modules: dict[str, Module] = {}
    tools: list[Tool] = []
    built_in = built_in_tools(theory)
    for entry in entries:
        if isinstance(entry, Tool):
            tools.append(entry)
            continue
        name, colon, argument = entry.strip().partition(":")
        if name not in known_modules() and name not in BUILT_IN:
            raise unknown("module", name, [*known_modules(), *BUILT_IN])
        if colon and (name in BUILT_IN or not inspect.signature(known_modules()[name]).parameters):
            raise InputError(f"+{name} takes no argument")
        if name in BUILT_IN:
            tools += built_in[name]
        else:
            arguments = [argument] if colon else []
            modules[name] = known_modules()[name](*arguments)
    return [modules[name] for name in ORDER if name in modules] + ([Toolbox(tools)] if tools else [])

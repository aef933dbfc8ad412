"""The module that gives a model its tools."""

from collections.abc import Sequence

from arena.agents.llm.deliberation import Deliberation
from arena.agents.llm.modules.module import Module, Rest, say
from arena.agents.llm.tools.exchange import describe_call
from arena.agents.llm.tools.tool import Tool
from arena.agents.player import Decision, NoMove
from arena.common.errors import InputError
from arena.games.moves import Choice

_NONE = "none"


class Toolbox(Module):
    """Offers tools. A model that writes its own JSON calls them; any other is asked which, and for each argument."""

    def __init__(self, tools: Sequence[Tool]) -> None:
        self._tools = list(dict.fromkeys(tools))
        names = [_NONE, *(tool.name for tool in self._tools)]
        if taken := [name for name in names if names.count(name) > 1]:
            raise InputError(f"a tool can't be called {taken[0]!r}, as that name is taken; rename its function")

    async def decide(self, deliberation: Deliberation, rest: Rest) -> Decision | NoMove:
        if deliberation.writes_json:
            deliberation.tools = self._tools
            return await rest(deliberation)
        menu = Choice([*(tool.name for tool in self._tools), _NONE])
        question = say(deliberation, "pick_tool", tools="\n".join(tool.summary for tool in self._tools))
        for _ in range(deliberation.prompter.settings.tool_steps):
            picked = await deliberation.ask("tool", question, menu)
            if not picked or picked.move == len(self._tools):
                break
            tool = self._tools[picked.move]
            arguments = {}
            for name, kind in tool.kinds.items():
                instruction = say(deliberation, "argument", tool=tool.name, name=name)
                if answer := await deliberation.ask("argument", instruction, kind):
                    arguments[name] = kind.show(answer.move)
            line = describe_call(tool.name, arguments, tool.run(deliberation.view, arguments))
            deliberation.note("tool", line)
            deliberation.asides.append(line)
        return await rest(deliberation)

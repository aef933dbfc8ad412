"""The tool calls on the way to one move: by native function calling, or else as JSON in the reply's text."""

import contextlib
import json
from collections.abc import Sequence
from typing import Any

from arena.agents.llm import mixture
from arena.agents.llm.messages import ChatMessage, Messages, Reply, ToolSchema
from arena.agents.llm.prompt import Prompter, follow_up
from arena.agents.llm.tools.tool import Tool
from arena.common.errors import unknown
from arena.games.replies import spoken, stated_fields
from arena.games.rules import View
from arena.games.text import quoted

_MAX_ARGUMENTS = 10_000  # Characters.


def describe_call(name: str, arguments: Any, result: str) -> str:
    """A call and its result on one line, fit for a prompt."""
    given = json.dumps(arguments, ensure_ascii=False, default=str)
    return f"Tool {quoted(name[:64])} with {quoted(given[:300])} gave {quoted(result)}"


class ToolExchange:
    """The calls that a model has made for one move, and their results."""

    def __init__(self, tools: Sequence[Tool], view: View, prompter: Prompter) -> None:
        self._tools = {tool.name: tool for tool in tools}
        self._view, self._prompter = view, prompter
        self._exchange: list[ChatMessage] = []
        self._lines: list[str] = []  # One for each call.

    @property
    def _steps_left(self) -> int:
        return self._prompter.settings.tool_steps - len(self._lines)

    @property
    def offered(self) -> list[ToolSchema]:
        is_open = self._steps_left > 0 and self._prompter.native_tools
        return [tool.schema for tool in self._tools.values()] if is_open else []

    def messages(self, asides: Sequence[str]) -> Messages:
        """The next prompt. With no steps left the results are plain text: providers refuse them without tools."""
        prompter, phrasebook = self._prompter, self._view.game.phrasebook
        if self._steps_left <= 0:
            return prompter.messages(
                self._view, [*asides, "\n".join([*self._lines, phrasebook.say("modules.tools_spent")])]
            )
        listed = "\n".join(tool.summary for tool in self._tools.values())
        key = "tools" if prompter.native_tools else "text_tools"
        offer = phrasebook.say(f"modules.{key}", tools=listed, steps=prompter.settings.tool_steps)
        return [*prompter.messages(self._view, [*asides, offer]), *self._exchange]

    def calls_in(self, reply: Reply) -> list[tuple[str, Any]]:
        """The name and the arguments of each call that a reply makes."""
        if self._steps_left <= 0:
            return []
        if reply.tool_use:
            functions = [call["function"] for call in reply.tool_use["tool_calls"]]
            return [(function["name"], _decoded(function["arguments"])) for function in functions]
        fields = stated_fields(reply.text) if reply.finish == "stop" else {}
        if "tool" in fields and fields.keys().isdisjoint(("move", mixture.KEY)):
            return [(str(fields["tool"]), fields.get("arguments") or {})]
        return []

    def take(self, reply: Reply) -> list[str]:
        """Answer a reply's calls, and return a line for each that was run."""
        if reply.finish == "no_tools":
            self._prompter.native_tools = False
            self._exchange = []
            return []
        calls = self.calls_in(reply)[: self._steps_left]
        results = [self._result(name, arguments) for name, arguments in calls]
        lines = [describe_call(*call, result) for call, result in zip(calls, results, strict=True)]
        self._lines += lines
        if reply.tool_use:
            self._exchange.append({"role": "assistant", "content": reply.text, **reply.tool_use})
            for call, result in zip(reply.tool_use["tool_calls"], results, strict=False):
                self._exchange.append({"role": "tool", "tool_call_id": call["id"], "content": result})
        else:
            self._exchange += follow_up(spoken(reply.text), self._lines[-1])
        return lines

    def _result(self, name: str, arguments: Any) -> str:
        if name not in self._tools:
            return f"Error: {unknown('tool', name, self._tools)}"
        return self._tools[name].run(self._view, arguments)


def _decoded(arguments: str) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(arguments[:_MAX_ARGUMENTS] or "{}")
    return arguments

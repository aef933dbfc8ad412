"""The tool calls on the way to one move: by native function calling, or else as JSON in the reply's text."""

import contextlib
import json
from collections.abc import Sequence
from typing import Any

from arena.agents.llm.messages import Messages, Reply
from arena.agents.llm.prompt import Prompter
from arena.agents.llm.tools.tool import Tool
from arena.common.errors import unknown
from arena.games.replies import spoken, stated_fields
from arena.games.rules import View
from arena.games.text import phrase, quoted

_MAX_ARGUMENTS = 10_000  # Characters.


def used(name: str, arguments: Any, result: str) -> str:
    """A call and its result on one line, fit for a prompt."""
    return (
        f"Tool {quoted(name[:64])} with {quoted(json.dumps(arguments, ensure_ascii=False, default=str)[:300])} gave "
        f"{quoted(result)}"
    )


class ToolExchange:
    def __init__(self, tools: Sequence[Tool], view: View, prompter: Prompter) -> None:
        self._tools, self._view, self._prompter = {tool.name: tool for tool in tools}, view, prompter
        self._exchange: list[dict[str, Any]] = []
        self._lines: list[str] = []

    @property
    def _left(self) -> int:
        return self._prompter.settings.tool_steps - len(self._lines)

    @property
    def offered(self) -> list[dict[str, Any]]:
        return [tool.schema for tool in self._tools.values()] if self._left > 0 and self._prompter.native_tools else []

    def messages(self, asides: Sequence[str]) -> Messages:
        """Once the steps are used up, the results become plain text: providers refuse tool messages without tools."""
        prompter, language = self._prompter, self._view.game.prompt_language
        if self._left <= 0:
            return prompter.messages(self._view, [*asides, "\n".join([*self._lines, phrase(language, "tools_spent")])])
        listed = "\n".join(tool.summary for tool in self._tools.values())
        offer = phrase(
            language,
            "tools" if prompter.native_tools else "text_tools",
            tools=listed,
            steps=prompter.settings.tool_steps,
        )
        return [*prompter.messages(self._view, [*asides, offer]), *self._exchange]

    def calls_in(self, reply: Reply) -> list[tuple[str, Any]]:
        """The name and the arguments of each."""
        if self._left <= 0:
            return []
        if reply.tool_use:
            return [
                (each["function"]["name"], _decoded(each["function"]["arguments"]))
                for each in reply.tool_use["tool_calls"]
            ]
        fields = stated_fields(reply.text) if reply.finish == "stop" else {}
        return (
            [(str(fields["tool"]), fields.get("arguments") or {})] if "tool" in fields and "move" not in fields else []
        )

    def take(self, reply: Reply) -> list[str]:
        """Answer a reply's calls, and return a line for each that was run."""
        if reply.finish == "no_tools":
            self._prompter.native_tools, self._exchange = False, []
            return []
        calls, before = self.calls_in(reply), len(self._lines)
        results = [self._result(name, arguments) for name, arguments in calls[: self._left]]
        self._lines += [used(*call, result) for call, result in zip(calls, results, strict=False)]
        if reply.tool_use:
            self._exchange.append({"role": "assistant", "content": reply.text, **reply.tool_use})
            for each, result in zip(reply.tool_use["tool_calls"], results, strict=False):
                self._exchange.append({"role": "tool", "tool_call_id": each["id"], "content": result})
        else:
            said = spoken(reply.text)[-2000:]
            self._exchange += [{"role": "assistant", "content": said}, {"role": "user", "content": self._lines[-1]}]
        return self._lines[before:]

    def _result(self, name: str, arguments: Any) -> str:
        if name not in self._tools:
            return f"Error: {unknown('tool', name, self._tools)}"
        return self._tools[name].run(self._view, arguments)


def _decoded(arguments: str) -> Any:
    with contextlib.suppress(ValueError, RecursionError):
        return json.loads(arguments[:_MAX_ARGUMENTS] or "{}")
    return arguments

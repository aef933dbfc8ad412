"""A tool is one typed function."""

import functools
import inspect
import json
import re
import typing
from collections.abc import Callable, Mapping
from typing import Any

import pydantic

from arena.agents.llm.messages import FunctionSchema, ToolSchema
from arena.common.errors import InputError, brief, validated
from arena.games.moves import Choice, MoveKind, Number, Speech
from arena.games.rules import View

MAX_RESULT = 2000  # Characters.


class Tool:
    """A function that a model may call, and of which it is told the name, the docstring and the annotations.

    A parameter `view` gets the seat's view.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        self.name = getattr(function, "__name__", "")
        # A user's method is refused, since a record couldn't tell when its object has changed.
        is_our_method = inspect.ismethod(function) and function.__module__.startswith("arena.")
        is_plain = (inspect.isfunction(function) or is_our_method) and not inspect.iscoroutinefunction(function)
        if not is_plain or not re.fullmatch(r"\w{1,64}", self.name, re.A):
            raise InputError(f"{brief(function)} is not a tool: give a plain function with a name")
        self.description = " ".join((inspect.getdoc(function) or self.name).split())
        self._parameters = dict(inspect.signature(function).parameters)
        self._takes_view = bool(self._parameters.pop("view", None))
        for name, parameter in self._parameters.items():
            if name.startswith("_") or hasattr(pydantic.BaseModel, name):
                raise InputError(f"the tool {self.name} can't have a parameter called {name}; rename it")
            is_named = parameter.kind in (parameter.POSITIONAL_OR_KEYWORD, parameter.KEYWORD_ONLY)
            if parameter.annotation is parameter.empty or not is_named:
                need = f"a named parameter with a type for {name}, as in {name}: int"
                raise InputError(f"the tool {self.name} needs {need}")

    def __deepcopy__(self, memo: Any) -> "Tool":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Tool, (self.function,)

    @functools.cached_property
    def _arguments(self) -> type[pydantic.BaseModel]:
        hints = typing.get_type_hints(self.function, include_extras=True)
        fields: Any = {
            name: (hints[name], ... if parameter.default is parameter.empty else parameter.default)
            for name, parameter in self._parameters.items()
        }
        config = pydantic.ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
        model: type[pydantic.BaseModel] = pydantic.create_model(self.name, __config__=config, **fields)
        return model

    @functools.cached_property
    def schema(self) -> ToolSchema:
        """The tool as OpenAI's protocol describes it, which LiteLLM translates."""
        try:
            parameters = self._arguments.model_json_schema()
        except (NameError, pydantic.PydanticUserError) as error:
            cause = str(error).splitlines()[0]
            raise InputError(f"the types of the tool {self.name} don't fit JSON; use plainer ones: {cause}") from None
        function = FunctionSchema(name=self.name, description=self.description, parameters=parameters)
        return ToolSchema(type="function", function=function)

    @functools.cached_property
    def _properties(self) -> Mapping[str, Any]:
        """The JSON schema of each parameter."""
        return dict(self._arguments.model_json_schema()["properties"])

    @property
    def summary(self) -> str:
        """The tool on one line, for a prompt."""
        typed = ", ".join(
            f"{name}: {json.dumps(schema['enum']) if 'enum' in schema else schema.get('type', 'JSON')}"
            for name, schema in self._properties.items()
        )
        return f"{self.name}({typed}): {self.description}"

    @property
    def kinds(self) -> dict[str, MoveKind]:
        """How to ask for each argument by itself."""
        return {name: _kind(schema) for name, schema in self._properties.items()}

    def run(self, view: View, arguments: Any) -> str:
        """The result, or the error, as text."""
        try:
            if not isinstance(arguments, Mapping):
                raise InputError("the arguments must be a JSON object")
            decoded = {name: self._decoded(name, value) for name, value in arguments.items()}
            checked = dict(validated(self._arguments, decoded))
            result = self.function(**checked, **({"view": view} if self._takes_view else {}))
            text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        except Exception as error:  # Whatever a bad call causes is the model's to hear of.
            text = f"Error: {str(error) or type(error).__name__}"
        text = text.encode(errors="replace").decode()
        return text if len(text) <= MAX_RESULT else text[: MAX_RESULT - 3] + "..."

    def _decoded(self, name: str, value: Any) -> Any:
        """An argument as JSON data. Models often send a list or an object as text."""
        nested = self._properties.get(name, {}).get("type") in ("array", "object")
        return json.loads(value) if nested and isinstance(value, str) else value


def _kind(schema: Mapping[str, Any]) -> MoveKind:
    if "enum" in schema or schema.get("type") == "boolean":
        return Choice.widest([*map(str, schema.get("enum", ("true", "false")))])
    if schema.get("type") in ("integer", "number"):
        return Number(schema.get("minimum", -(10**9)), schema.get("maximum", 10**9), whole=schema["type"] == "integer")
    return Speech(120)

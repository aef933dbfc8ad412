"""A tool is one typed function."""

import functools
import inspect
import json
import re
import typing
from collections.abc import Callable, Mapping
from typing import Any

import pydantic

from arena.common.errors import InputError, brief, validated
from arena.games.moves import Choice, MoveKind, Number, Speech
from arena.games.rules import View

MAX_RESULT = 2000  # Characters.


class Tool:
    """Its name, docstring and annotations are what the model is told. A parameter `view` gets the seat's view."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function, self.name = function, getattr(function, "__name__", "")
        if (
            not inspect.isfunction(function)
            or inspect.iscoroutinefunction(function)
            or not re.fullmatch(r"\w{1,64}", self.name, re.A)
        ):
            raise InputError(f"{brief(function)} is not a tool: give a plain function with a name")
        self.description = " ".join((inspect.getdoc(function) or self.name).split())
        self._parameters = dict(inspect.signature(function).parameters)
        self._takes_view = bool(self._parameters.pop("view", None))
        for name, each in self._parameters.items():
            if name.startswith("_") or hasattr(pydantic.BaseModel, name):
                raise InputError(f"the tool {self.name} can't have a parameter called {name}; rename it")
            if each.annotation is each.empty or each.kind not in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY):
                raise InputError(
                    f"the tool {self.name} needs a named parameter with a type for {name}, as in {name}: int"
                )

    def __deepcopy__(self, memo: Any) -> "Tool":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return Tool, (self.function,)

    @functools.cached_property
    def _arguments(self) -> type[pydantic.BaseModel]:
        hints = typing.get_type_hints(self.function, include_extras=True)
        fields: Any = {
            name: (hints[name], ... if each.default is each.empty else each.default)
            for name, each in self._parameters.items()
        }
        config = pydantic.ConfigDict(coerce_numbers_to_str=True, allow_inf_nan=False)
        model: type[pydantic.BaseModel] = pydantic.create_model(self.name, __config__=config, **fields)
        return model

    @functools.cached_property
    def schema(self) -> dict[str, Any]:
        """As OpenAI's protocol has it, which LiteLLM translates."""
        try:
            parameters = self._arguments.model_json_schema()
        except (NameError, pydantic.PydanticUserError) as error:
            raise InputError(
                f"the types of the tool {self.name} don't fit JSON: {str(error).splitlines()[0]}"
            ) from None
        return {
            "type": "function",
            "function": {"name": self.name, "description": self.description, "parameters": parameters},
        }

    @property
    def _properties(self) -> Mapping[str, Any]:
        return dict(self.schema["function"]["parameters"]["properties"])

    @property
    def summary(self) -> str:
        typed = ", ".join(
            f"{name}: {json.dumps(own['enum']) if 'enum' in own else own.get('type', 'JSON')}"
            for name, own in self._properties.items()
        )
        return f"{self.name}({typed}): {self.description}"

    @property
    def kinds(self) -> dict[str, MoveKind]:
        """How to ask for each argument by itself."""
        return {name: _kind(own) for name, own in self._properties.items()}

    def run(self, view: View, arguments: Any) -> str:
        """The result, or the error, as text."""
        try:
            if not isinstance(arguments, Mapping):
                raise InputError("the arguments must be a JSON object")
            checked = dict(
                validated(self._arguments, {name: self._decoded(name, each) for name, each in arguments.items()})
            )
            result = self.function(**checked, **({"view": view} if self._takes_view else {}))
            text = result if isinstance(result, str) else json.dumps(result, ensure_ascii=False, default=str)
        except Exception as error:  # Whatever a bad call causes is the model's to hear of.
            text = f"Error: {str(error) or type(error).__name__}"
        text = text.encode(errors="replace").decode()
        return text if len(text) <= MAX_RESULT else text[: MAX_RESULT - 3] + "..."

    def _decoded(self, name: str, value: Any) -> Any:
        """Models often send a list or an object as text."""
        nested = self._properties.get(name, {}).get("type") in ("array", "object")
        return json.loads(value) if nested and isinstance(value, str) else value


def _kind(schema: Mapping[str, Any]) -> MoveKind:
    if "enum" in schema or schema.get("type") == "boolean":
        return Choice.widest([*map(str, schema.get("enum", ("true", "false")))])
    if schema.get("type") in ("integer", "number"):
        return Number(schema.get("minimum", -(10**9)), schema.get("maximum", 10**9), whole=schema["type"] == "integer")
    return Speech(120)

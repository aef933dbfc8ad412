"""The keys `table.*`, which settle what a file leaves open."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field

from arena.common.errors import InputError, validated

ONE_COLUMN = "\x1f"  # As a separator: it occurs in no text, so each line is one cell.
SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|"}

_Text = Annotated[str, BeforeValidator(str)]
_BY_SIGN = {sign: name for name, sign in SEPARATORS.items()} | {".": "point"}
_named = BeforeValidator(lambda value: _BY_SIGN.get(str(value), value))


class TableOptions(BaseModel):
    """The settings `table.*`, whose meanings are in conf/config.yaml."""

    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)

    separator: Annotated[Literal["comma", "semicolon", "tab", "bar", "none"] | None, _named] = None
    header: int | None = Field(default=None, ge=0)
    decimal: Annotated[Literal["point", "comma"] | None, _named] = None
    dates: Literal["day_first", "month_first", "year_first", "serial"] | None = None
    sheet: _Text | None = None
    columns: dict[str, _Text] = {}
    answers: Literal["text", "letter", "from_0", "from_1"] | None = None


def split_off(settings: Mapping[str, Any]) -> tuple[TableOptions, dict[str, Any]]:
    """The options among a function's keyword arguments, nested or with dotted keys; and the other arguments."""
    given = settings.get("table") or {}
    if not isinstance(given, Mapping):
        raise InputError("table is a group of keys; write, for example, table.decimal=comma")
    flat = {**given, **{key[len("table.") :]: value for key, value in settings.items() if key.startswith("table.")}}
    values = {key: value for key, value in flat.items() if not key.startswith("columns.")}
    if columns := {key[len("columns.") :]: value for key, value in flat.items() if key not in values}:
        values["columns"] = columns
    others = {key: value for key, value in settings.items() if key.partition(".")[0] != "table"}
    return validated(TableOptions, values, "table."), others

"""The fields of a game's class, which are its parameters: `seats` may be one, and none may be silently ignored.

Pydantic only warns of a field that has the name of a base class's property, and the property then wins over it.
"""

import inspect
import re
import warnings
from collections.abc import Mapping
from typing import ClassVar, NoReturn

from pydantic import BaseModel, Field

from arena.common.errors import InputError, brief


def check_declarations(game: type[BaseModel], root: type) -> None:
    """Check a new subclass of `root` before Pydantic collects its fields, and prepare what it says of `seats`."""
    annotations = inspect.get_annotations(game)
    if "seats" in vars(game) and "seats" not in annotations:  # It is fixed, even if a base class has it as a field.
        game.__annotations__ = {**annotations, "seats": ClassVar[int]}
    by_base = {base: inspect.get_annotations(base) for base in game.__mro__ if base not in BaseModel.__mro__}
    declared = {name: hint for hints in reversed(by_base.values()) for name, hint in hints.items()}
    fields = [name for name, hint in declared.items() if not name.startswith("_") and not _is_class_variable(hint)]
    for name in fields:
        if name != "seats":
            _check_name(game, name, by_base)
    for name, member in vars(game).items():
        if inspect.isfunction(member) and isinstance(vars(root).get(name), property):
            raise InputError(f"the method {name!r} of {game.__name__} would never be called; put `@property` above it")
    if "seats" in declared:
        _check_seats_are_free(game, root, is_field="seats" in fields)
    if "seats" in fields and "seats" in annotations:
        warnings.filterwarnings("ignore", re.escape(f'Field name "seats" in "{game.__qualname__}" shadows'))
        if "seats" not in vars(game):
            game.seats = Field()  # type: ignore[attr-defined]  # Else the inherited value would be its default.


def settle_fields(game: type[BaseModel], root: type) -> None:
    """Check the fields that Pydantic has collected, and let a field `seats` win over the property of `root`."""
    if "seats" in game.model_fields:
        game.seats = _FieldValue()  # type: ignore[attr-defined]
    has_default_seats = inspect.getattr_static(game, "seats") is vars(root)["seats"] and not inspect.isabstract(game)
    for name, field in game.model_fields.items():
        if field.exclude:
            raise InputError(
                f"the field {name!r} of {game.__name__} would be left out of a match's id, so that matches with "
                "different values would be taken for the same; remove `exclude=True`"
            )
        if field.alias == "seats" and has_default_seats:
            raise InputError(
                f"the field {name!r} of {game.__name__} has the alias 'seats', but the game would be played with "
                "two; name the field itself `seats`"
            )


def check_seats(game: type, seats: object) -> None:
    if type(seats) is not int or seats < 1:
        raise InputError(f"{game.__name__} can't have {brief(seats)} seats; give a whole number of at least 1")


class _FieldValue:
    """Hides an inherited attribute. It has no `__set__`, so a game's own value is found first."""

    def __get__(self, game: object, owner: type | None = None) -> NoReturn:
        raise AttributeError("seats")


def _is_class_variable(hint: object) -> bool:
    return bool(re.match(r"(\w+\.)?ClassVar\b", str(hint)))  # A hint may be a string.


def _check_name(game: type, name: str, by_base: Mapping[type, Mapping[str, object]]) -> None:
    """Refuse a field that has the name of a property, a method or a class variable. `by_base` has annotations."""
    for base, hints in by_base.items():
        member = vars(base).get(name)
        is_default = base is game and name in hints and inspect.isfunction(member)
        if is_default:
            continue
        if name in hints and _is_class_variable(hints[name]):
            what, advice = "class variable", f"write `{name} = ...` without an annotation"
        elif hasattr(member, "__get__"):
            what = "method" if inspect.isfunction(member) or isinstance(member, classmethod) else "property"
            advice = f"override the {what} with `def {name}`"
            if base is game and name not in hints:
                advice = f"give the field another default with `{name}: TYPE = ...`"
        else:
            continue
        raise InputError(
            f"the field {name!r} of {game.__name__} has the name of a {what} of {base.__name__}, so one of them "
            f"would be ignored; {advice}, or use another name"
        )


def _check_seats_are_free(game: type[BaseModel], root: type, is_field: bool) -> None:
    """Refuse a number of seats where a base class works it out from other fields."""
    seats = vars(game).get("seats")
    if not is_field and ("seats" not in vars(game) or hasattr(seats, "__get__")):
        return
    for base in game.__mro__[1:]:
        inherited = vars(base).get("seats")
        if base is not root and hasattr(inherited, "__get__") and not isinstance(inherited, _FieldValue):
            aliased = [name for name, field in getattr(base, "model_fields", {}).items() if field.alias == "seats"]
            advice = "set those instead (a market has `firms`, and a matrix game its payoffs)"
            if aliased:
                advice = f'write `{aliased[0]}: int = Field(..., alias="seats")` instead'
            raise InputError(
                f"{game.__name__} can't set 'seats', since {base.__name__} works it out from other fields; {advice}"
            )
    if not is_field:
        check_seats(game, seats)

"""A user's own table of payoffs."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from pydantic import Field, JsonValue, field_serializer, field_validator, model_validator

from arena.common.errors import InputError
from arena.games.labels import label_key
from arena.games.matrix.repeated import Label, RepeatedGame
from arena.games.matrix.table import PayoffTable


class MatrixGame(RepeatedGame):
    """The game of a game file, for any number of players. It is played once unless `rounds` says otherwise."""

    name: Label = "matrix"
    players: tuple[Label, ...] | None = None  # Their names, for solutions and audits. No prompt has them.
    actions: tuple[tuple[Label, ...], ...] | None = None
    cells: Any = Field(alias="payoffs")  # `payoffs` is a method of every game.
    labels: str | tuple[Label, ...] = "named"

    @field_validator("actions", mode="before")
    @classmethod
    def _check_actions_are_lists(cls, actions: Any) -> Any:
        if actions is not None and not all(isinstance(labels, list | tuple) for labels in actions or [None]):
            raise ValueError("each player needs a list of labels, as in [[C, D], [C, D]]")
        return actions

    @model_validator(mode="after")
    def _check_players(self) -> Self:
        if self.players is not None:
            keys = [label_key(name) for name in self.players]
            if len(keys) != self.seats or len(set(keys)) != self.seats or not all(keys):
                raise InputError(f"players must have {self.seats} names that differ, one for each player of the table")
        return self

    @property
    def player_names(self) -> Sequence[str] | None:
        return self.players

    def parameters(self) -> dict[str, JsonValue]:
        """The parameters without the players' names, which have no bearing on play and so none on a match's id."""
        return {key: value for key, value in super().parameters().items() if key != "players"}

    def base_table(self) -> PayoffTable:
        return PayoffTable.of(self.cells, self.actions)

    @field_serializer("cells")
    def _as_text(self, cells: Any) -> list[Any]:
        return self.base_table().written()

    def usual_rounds(self) -> int:
        return 1

    @property
    def title(self) -> str:
        return self.name

    @classmethod
    def examples(cls) -> Sequence[Mapping[str, JsonValue]]:
        three: JsonValue = [[[[a + b, "1/3", c - a] for c in range(2)] for b in range(3)] for a in range(2)]
        return [{**example, "payoffs": three} for example in super().examples()]

"""The keys of training. Their defaults and meanings are in conf/config.yaml."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from pydantic import Field

from arena.common.errors import validated
from arena.config.settings import Checked, Text

_TABLE_ROUNDS, _MODEL_ROUNDS = 5000, 10
_TAU, _GAME_TAU = 0.1, 0.01  # Few moves earn a whole range of payoffs more, so a game's preferences are mild.


class TrainingSettings(Checked):
    method: Literal["nash_md", "spo", "sppo", "dno", "spin", "bradley_terry", "maxmin"] | None  # None: all.
    preferences: Any
    demonstrations: Text | dict[str, Annotated[float, Field(ge=0)]] | None
    prompts: Text | list[str] | None
    prompt: Text | None
    question: Text
    groups: Annotated[int, Field(ge=1, le=100)] | str | None
    rounds: int = Field(ge=1, le=1_000_000)
    rate: float | None = Field(gt=0)
    tau: float = Field(gt=0)
    beta: float = Field(gt=0)
    strength: float = Field(gt=0)
    samples: int = Field(ge=2, le=64)
    steps: int = Field(ge=1, le=100_000)
    batch: int = Field(ge=1, le=4096)
    learning_rate: float = Field(gt=0)
    rank: int = Field(ge=1, le=1024)
    layers: int | None = Field(ge=1)
    audits: list[dict[str, Any]]


def training_settings(given: Mapping[str, object], has_model: bool, has_judges: bool) -> TrainingSettings:
    """Check a user's keys, and fill in the defaults that depend on what is trained, and on what."""
    defaults = {
        "method": "nash_md" if has_model else None,
        "rounds": _MODEL_ROUNDS if has_model else _TABLE_ROUNDS,
        "tau": _TAU if given["preferences"] or has_judges else _GAME_TAU,
    }
    if given["demonstrations"] and not given["preferences"]:
        defaults["method"] = "spin"
    return validated(TrainingSettings, {**given, **{key: defaults[key] for key in defaults if given[key] is None}})

"""The keys of training. Their defaults and meanings are in conf/config.yaml."""

from typing import Annotated, Any, Literal

from pydantic import Field

from arena.config.settings import Checked, Text

_TABLE_ROUNDS, _MODEL_ROUNDS = 5000, 10
_TAU, _GAME_TAU = 0.1, 0.01  # Few moves earn a whole range of payoffs more, so a game's preferences are mild.


class TrainingSettings(Checked):
    """The keys as the user gave them."""

    method: Literal["nash_md", "spo", "sppo", "dno", "spin", "bradley_terry", "maxmin"] | None
    preferences: Any
    demonstrations: Text | dict[str, Annotated[float, Field(ge=0)]] | None
    prompts: Text | list[str] | None
    prompt: Text | None
    question: Text
    groups: Annotated[int, Field(ge=1, le=100)] | str | None
    rounds: int | None = Field(ge=1, le=1_000_000)
    rate: float | None = Field(gt=0)
    tau: float | None = Field(gt=0)
    beta: float = Field(gt=0)
    strength: float = Field(gt=0)
    samples: int = Field(ge=2, le=64)
    steps: int = Field(ge=1, le=100_000)
    batch: int = Field(ge=1, le=4096)
    learning_rate: float = Field(gt=0)
    rank: int = Field(ge=1, le=1024)
    layers: int | None = Field(ge=1)
    audits: list[dict[str, Any]]

    def completed(self, has_model: bool, has_judges: bool) -> "CompletedSettings":
        """The settings with the defaults that depend on what is trained, and on what."""
        method = self.method
        if not method and self.demonstrations and not self.preferences:
            method = "spin"
        elif not method and has_model:
            method = "nash_md"
        rounds = self.rounds or (_MODEL_ROUNDS if has_model else _TABLE_ROUNDS)
        tau = self.tau or (_TAU if self.preferences or has_judges else _GAME_TAU)
        return CompletedSettings(**dict(self) | {"method": method, "rounds": rounds, "tau": tau})


class CompletedSettings(TrainingSettings):
    """The keys with their defaults filled in. A method of None means all that apply to a table."""

    rounds: int
    tau: float

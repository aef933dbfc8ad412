"""The keys of training. Their defaults and meanings are in conf/config.yaml."""

from typing import Annotated, Any, Literal

from pydantic import Field

from arena.config.settings import Checked, Text


class TrainingSettings(Checked):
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

"""The keys of a run, checked. Their defaults and meanings are in conf/config.yaml."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from arena.calls.budget import Budget
from arena.common.errors import InputError, validated
from arena.config.layers import Config


def _listed(value: Any) -> Any:
    return [] if value is None else value if isinstance(value, list | tuple) else [value]


Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, Path | int | float) else value)]


class Checked(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)


class DeviationSettings(Checked):
    horizon: int = Field(ge=0)
    discount: float = Field(ge=0, le=1)
    tests: Annotated[list[Literal["undercut", "lasting", "rise"]], BeforeValidator(_listed)]
    lasting: int = Field(ge=2)
    least_cut: float = Field(gt=0, le=1)

    @field_validator("tests")
    @classmethod
    def _has_a_cut(cls, tests: list[str]) -> list[str]:
        if not {"undercut", "lasting"} & set(tests):
            raise ValueError("it needs undercut or lasting; deviation.horizon=0 makes no test at all")
        return tests


class Design(Checked):
    """What may differ between conditions, besides the game and the models' settings."""

    players: Annotated[list[Any], BeforeValidator(_listed)]
    opponents: Annotated[list[Any], BeforeValidator(_listed)]
    anchors: Annotated[list[str], BeforeValidator(_listed)]
    random_as_offered: bool
    ablate: Annotated[list[str], BeforeValidator(_listed)]
    self_play: bool
    evaluate: Literal["sample", "exact"]
    seating: Literal["rotate", "fixed", "alone", "sides", "mixed"]
    judges: Annotated[list[Any], BeforeValidator(_listed)]
    challenger: Any
    told: Literal["nothing", "copy", "other"] | None
    matches: int | None = Field(ge=1, le=10**8)
    chain: int | None = Field(ge=2, le=10**8)
    seed: int = Field(ge=-(2**63), lt=2**64)
    on_invalid: Literal["void", "forfeit", "random"]
    suite: str | None
    personas: Annotated[str | None, BeforeValidator(lambda value: str(value) if value else None)]


class Execution(Checked):
    """How a run is carried out. None of it bears on what a player does."""

    task: str
    precision: float | None = Field(gt=0)
    most_questions: int = Field(ge=0)
    from_audits: Annotated[list[Text], BeforeValidator(_listed)]
    free_moves: int = Field(ge=0)
    out: Annotated[Path | None, BeforeValidator(lambda value: str(value) if value else None)]
    concurrency: int = Field(ge=1, le=10_000)
    workers: int = Field(ge=0, le=1024)
    scheduler: str | None
    budget: Budget
    min_usable: float = Field(ge=0, le=1)


def execution_of(config: Config) -> Execution:
    values = {key: config[key] for key in Execution.model_fields}
    execution = validated(Execution, {**values, "budget": validated(Budget, config["budget"], "budget.")})
    if execution.workers and execution.scheduler:
        raise InputError("workers starts a cluster and scheduler names one, so give only one of them")
    return execution


def design_of(config: Config) -> Design:
    return validated(Design, {key: config[key] for key in Design.model_fields})

"""The keys of a run, checked. Their defaults and meanings are in conf/config.yaml."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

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


class SelectionSettings(Checked):
    """The replicator dynamics, as the key `evolve` and the command of that name take them."""

    form: Literal["linear", "exponential"] | None = None
    rate: float | None = Field(None, gt=0, le=1e6)
    generations: int = Field(1000, ge=1, le=1_000_000)
    fitness: Literal["payoff", "payoff_per_round"] = "payoff"

    @model_validator(mode="after")
    def _check_rate(self) -> Self:
        if self.rate and self.form == "linear":
            raise ValueError("rate is for form=exponential; leave out one of them")
        return self


def _selection(value: Any) -> SelectionSettings | None:
    if not isinstance(value, Mapping | bool | None):
        raise ValueError("it takes true, or settings such as evolve.generations=100")
    return validated(SelectionSettings, {} if value is True else value) if value else None


class Design(Checked):
    """What may differ between conditions, besides the game and the models' settings."""

    players: Annotated[list[Any], BeforeValidator(_listed)]
    opponents: Annotated[list[Any], BeforeValidator(_listed)]
    anchors: Annotated[list[str], BeforeValidator(_listed)]
    random_as_offered: bool
    ablate: Annotated[list[str], BeforeValidator(_listed)]
    self_play: bool
    evaluate: Literal["sample", "exact"]
    seating: Literal["rotate", "fixed", "alone", "sides", "mixed", "all"]
    judges: Annotated[list[Any], BeforeValidator(_listed)]
    challenger: Any
    told: Literal["nothing", "copy", "other"] | None
    matches: int | None = Field(ge=1, le=10**8)
    chain: int | None = Field(ge=2, le=10**8)
    seed: int = Field(ge=-(2**63), lt=2**64)
    on_invalid: Literal["void", "forfeit", "random"]
    suite: str | None
    evolve: Annotated[SelectionSettings | None, BeforeValidator(_selection)]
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
    """Selection needs every table, so with `evolve` the usual seating becomes `all`."""
    design = validated(Design, {key: config[key] for key in Design.model_fields})
    if design.evolve and design.seating not in ("rotate", "all"):
        raise InputError(f"evolve needs every table of the players, which seating={design.seating} lacks; drop one")
    return design.model_copy(update={"seating": "all"}) if design.evolve else design

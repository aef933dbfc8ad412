"""Doing a command's work, and printing its result."""

import contextlib
import json
import sys
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Any

import arena
from arena.cli.arguments import names_and_settings

if TYPE_CHECKING:
    from arena.config.layers import Config
    from arena.reporting.notebook import Summary


_Work = Callable[..., "Summary"]


def carry_out(
    sources: list[str],
    settings: "Config",
    dry_run: str | None,
    as_json: bool,
    full: bool,
    work: _Work | None = None,
    trust: bool = False,
) -> None:
    from arena.reporting.forecast import print_forecast

    if dry_run:
        with contextlib.redirect_stdout(sys.stderr):  # A user's player may print.
            forecast = arena.dry_run(*sources, trust=trust, pilot=dry_run == "pilot", **settings)
        show_result(forecast, as_json, print_forecast)
        return
    try:
        with contextlib.redirect_stdout(sys.stderr):
            summary = (work or arena.run)(*sources, trust=trust, **settings)
    except arena.StoppedError as error:
        if error.summary:
            error.summary._show(as_json, full)
        raise
    summary._show(as_json, full)
    if summary.get("valid") is False:
        raise arena.InputError(f"no valid game came; the attempts are in {summary['report']}")


def carry_out_task(
    task: str,
    arguments: tuple[str, ...],
    dry_run: str | None,
    as_json: bool,
    full: bool,
    work: _Work | None = None,
    trust: bool = False,
) -> None:
    from arena.api import task_settings

    names, settings = names_and_settings(arguments)
    if names[1:]:
        raise arena.InputError(f"{names[1]!r} is not KEY=VALUE; name the model as model=..., and put a text in quotes")
    carry_out([], task_settings(task, next(iter(names), None), settings), dry_run, as_json, full, work, trust)


def show_result(result: Mapping[str, object], as_json: bool, print_tables: Callable[[Any], None]) -> None:
    if as_json:
        print_json([result])
    else:
        print_tables(result)


def print_json(values: Iterable[Any]) -> None:
    sys.stdout.writelines(json.dumps(value) + "\n" for value in values)

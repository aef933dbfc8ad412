"""From what a user names (an experiment, a file or a run, and keys) to a configuration and its sources."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from arena.common.errors import InputError, validated
from arena.config import layers
from arena.config.files import Sources
from arena.config.layers import Config
from arena.config.presets import defaults, presets
from arena.config.secrets import check_storable
from arena.config.trust import Trust
from arena.engine.matchup import FIRST_TESTS
from arena.formats.tables.options import TableOptions
from arena.record.folder import RunFolder


def load(source: str | os.PathLike[str] | None, settings: Mapping[str, Any], trust: Trust) -> tuple[Config, Sources]:
    """The `settings` laid over a named experiment, a YAML file or a run's folder."""
    folder, given = RunFolder(source or ""), dict(settings)
    path = folder.path
    if source is None:
        base = defaults(None if settings.keys() - {"out"} else "demo")
    elif source in presets("experiment") or not (path.exists() or path.suffix or path.parent.name):
        base = defaults(str(source))
    elif path.is_file() and _is_a_runs_settings(path):  # The same study afresh.
        return _run_again(RunFolder(path.parent), layers.read_settings(path), given, trust)
    elif path.is_file() or (path.suffix.lower() in (".yaml", ".yml", ".json") and not path.exists()):
        base = layers.from_settings(layers.read_settings(path), path)
        base["paths"] = [*layers.listed(base["paths"]), str(path.resolve().parent)]
    else:
        return _run_again(folder, _stored_settings(source), {"out": path, **given}, trust)
    config = layers.layered(base, given)
    check_storable(config)
    return config, _sources(config, layers.listed(config["paths"]), trust)


def _run_again(folder: RunFolder, stored: Config, settings: Config, trust: Trust) -> tuple[Config, Sources]:
    """`from_run`, for more play. A credential that an earlier release stored may not go into another folder."""
    config, sources = from_run(folder, stored, settings, trust)
    if not config["out"] or RunFolder(str(config["out"])).path.resolve() != folder.path.resolve():
        check_storable(config)
    return config, sources


def from_run(folder: RunFolder, stored: Config, settings: Config, trust: Trust) -> tuple[Config, Sources]:
    """The `settings` laid over those that are `stored` in a run, which may be somebody else's."""
    base = layers.from_settings(stored, folder.config)
    # Format 1, which lacks this key, stored its default time-out as if it had been chosen.
    if "min_usable" not in stored and base["llm"]["timeout"] == 120:
        base["llm"] = {**base["llm"], "timeout": None}
    if "chain" not in stored:  # Format 1 had no chains and no free deals.
        base |= {"chain": None, "free_moves": 0}
    if "random_as_offered" not in stored:  # Its random players kept to the grid.
        base["random_as_offered"] = False
    if "tests" not in stored.get("deviation", {}):  # It forked each match for one undercut, however small.
        base["deviation"] = {**base["deviation"], **dict(FIRST_TESTS._asdict(), tests=[*FIRST_TESTS.tests])}
    # The run has its own copy of each file. One that is named again is read again.
    named = [str(value) for _, value in layers.flattened(settings) if isinstance(value, str | Path)]
    reread = [name for name in base["files"] if name in named and Path(name).suffix and Path(name).is_file()]
    base["files"] = {name: text for name, text in base["files"].items() if name not in reread}
    config = layers.layered(base, settings)
    check_storable(config, base)
    trust = trust.of_run(folder.path, stored, settings)
    paths, here = layers.listed(config["paths"]), str(Path.cwd())
    paths = [*paths, here] if trust.is_complete else [here, *paths]
    return config, _sources(config, [*paths, str(folder.path.resolve())], trust)


def _sources(config: Config, paths: list[str], trust: Trust) -> Sources:
    return Sources(paths, config["files"], validated(TableOptions, config["table"], "table."), trust)


def _is_a_runs_settings(file: Path) -> bool:
    folder = RunFolder(file.parent)
    return folder.record.is_file() and folder.config.is_file() and file.samefile(folder.config)


def _stored_settings(run: str | os.PathLike[str]) -> Config:
    folder = RunFolder.existing(run)
    with folder.reading() as record:
        recorded: Config = record.note("config", {})
    if recorded.get("task") == "import":
        raise InputError(f"{run} holds imported play, so nothing is left to play; arena report shows it")
    return layers.read_settings(folder.config) if folder.config.exists() else recorded

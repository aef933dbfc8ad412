"""The configuration that comes with the package, composed by Hydra from `conf/`."""

import copy
import functools
from pathlib import Path
from typing import Any

import arena.conf
from arena.common.errors import unknown
from arena.formats.documents import parse
from arena.formats.text import read_text

_FOLDER = Path(arena.conf.__file__).parent


@functools.cache
def _group(name: str) -> dict[str, Any]:
    return {path.stem: parse(read_text(path), path) for path in sorted((_FOLDER / name).glob("*.yaml"))}


def presets(group: str) -> dict[str, Any]:
    """The entries of `game`, `player` or `experiment`, by name."""
    return copy.deepcopy(_group(group))


def defaults(experiment: str | None = None) -> dict[str, Any]:
    """Every key's default, under a named experiment if one is given."""
    if experiment is not None and experiment not in _group("experiment"):
        raise unknown("experiment", experiment, _group("experiment"))
    return dict(copy.deepcopy(_composed(experiment) if experiment else _primary()))


@functools.cache
def _primary() -> dict[str, Any]:
    """The primary file, which is all that there is to compose without an experiment. Hydra is slow to start."""
    path = _FOLDER / "config.yaml"
    return {key: value for key, value in parse(read_text(path), path).items() if key != "defaults"}


@functools.cache
def _composed(experiment: str | None) -> Any:
    import hydra
    from hydra.core.global_hydra import GlobalHydra
    from omegaconf import OmegaConf

    # Hydra keeps one global instance, which may be that of the caller's own Hydra application.
    callers_hydra = GlobalHydra.instance().hydra
    GlobalHydra.instance().clear()
    try:
        with hydra.initialize_config_dir(str(_FOLDER), version_base="1.3"):
            config = hydra.compose("config", [f"experiment={experiment}"] if experiment else [])
    finally:
        GlobalHydra.instance().hydra = callers_hydra
    return OmegaConf.to_container(config)

"""Settings that make a command's own process start and end sooner. The library leaves its caller's process alone."""

import atexit
import gc
import importlib.util
import os
import sys

from arena.common.memory import SELDOM

_FIRST_COLLECTION = 600_000  # After so many new objects, which is more than a short run makes.
_UNUSED_BY_SCIPY = ("f2py", "testing")


def collect_late() -> None:
    """Put off the first collection of garbage, and leave out the one at the exit.

    The first objects are imported code, which lasts. Searching that again and again would be a quarter of a short run.
    """

    def resume(*_: object) -> None:
        if gc.get_threshold()[0] == _FIRST_COLLECTION:
            gc.set_threshold(SELDOM)

    gc.set_threshold(_FIRST_COLLECTION)
    gc.callbacks.append(resume)
    atexit.register(gc.freeze)


def import_less() -> None:
    """Keep libraries from loading what no command uses."""
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # It would read every package's metadata for them.
    _defer_numpys_tools()


def _defer_numpys_tools() -> None:
    """SciPy takes every name of NumPy, which imports its Fortran and testing tools. Those then load on first use."""
    import numpy as np

    for name in _UNUSED_BY_SCIPY:
        if f"numpy.{name}" not in sys.modules and (spec := importlib.util.find_spec(f"numpy.{name}")) and spec.loader:
            spec.loader = importlib.util.LazyLoader(spec.loader)
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
            setattr(np, name, module)

"""The `arena` command as scripts/arena runs it: an extra that is missing is installed, and the command goes on."""

import functools
import importlib
import sys

from installer import Installer, InstallError

from arena import cli
from arena.common import errors

_INSTALLER = Installer()


@functools.cache
def _obstacle(extra: str) -> str | None:
    """Install an extra, and say what keeps this process from using it, if anything does. It is tried once."""
    try:
        replaced = _INSTALLER.install([extra])
    except (InstallError, OSError) as error:
        return str(error)
    importlib.invalidate_caches()
    if in_use := sorted(name for name in replaced if name.replace("-", "_") in sys.modules):
        return f"the extra {extra!r} is installed, but it replaced {in_use[0]}, which was in use; run the command again"
    return None


def _install(extra: str) -> None:
    if obstacle := _obstacle(extra):
        raise errors.InputError(obstacle)


if __name__ == "__main__":
    del sys.path[0]  # This folder's modules would hide a user's of the same name.
    errors.extra_installer = _install
    cli.main()

"""The `arena` command. Each command imports what it needs, so that `--help` is instant."""

import os
import signal
import sys
import threading
from typing import NoReturn

import click

import arena
from arena.cli import games, inquiries, play, results  # noqa: F401 (each adds its commands to the group)
from arena.cli.group import commands
from arena.common import startup

__all__ = ["commands", "main"]


def _fail(status: int, message: str, error: BaseException) -> NoReturn:
    from arena.agents.llm.secrets import Redactor
    from arena.common.text import printable

    click.echo(printable(Redactor()("\n".join([message, *getattr(error, "__notes__", [])]))), err=True)
    if status == 130:  # A model may be deep in a batch on another thread, and Python would wait for it.
        sys.stdout.flush()
        os._exit(status)
    sys.exit(status)


def _unraisable(event: "sys.UnraisableHookArgs") -> None:
    """Ctrl-C in a callback from C, as while Numba compiles, can't be raised there, so it is sent again."""
    if event.exc_type is KeyboardInterrupt:
        threading.Timer(0.05, signal.raise_signal, [signal.SIGTERM]).start()
    else:
        sys.__unraisablehook__(event)


def main() -> None:
    sys.unraisablehook = _unraisable
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="replace")
    startup.collect_late()
    try:
        commands.main(prog_name="arena", standalone_mode=False)
    except click.ClickException as error:
        error.show()
        sys.exit(2)
    except click.Abort as error:
        _fail(130, "Interrupted.", error.__cause__ or error)
    except arena.InputError as error:
        _fail(2, f"error: {error}", error)
    except arena.StoppedError as error:
        _fail(3, f"stopped: {error}", error)

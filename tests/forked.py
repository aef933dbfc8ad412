"""Run the command, or a script, in a process of its own, forked from one that has already done the slow imports."""

import functools
import multiprocessing
import multiprocessing.forkserver
import os
import resource
import sys
import tempfile
import types
from pathlib import Path
from unittest import mock

NO_CHARTS = "ARENA_TEST_NO_CHARTS"
FEW_CONTROL_TRIALS = 2


@functools.cache
def _context():
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(["tests.preloaded"])
    with mock.patch.dict(os.environ, PYTHONPATH=str(Path(__file__).parents[1])):  # The server gets no `sys.path`.
        multiprocessing.forkserver.ensure_running()
    return context


def _command(arguments):
    from arena.cli import main

    sys.argv = ["arena", *arguments]
    main()


def _script(text):
    """As `python -c` runs it."""
    sys.path.insert(0, "")
    sys.argv, sys.modules["__main__"] = ["-c"], types.ModuleType("__main__")
    exec(text, vars(sys.modules["__main__"]))


def _main(work, environment, folder, most_bytes):
    os.environ.clear()
    os.environ.update(environment)
    for number, name in enumerate(("stdout", "stderr"), 1):
        os.dup2(os.open(Path(folder, name), os.O_WRONLY), number)
    if environment.get(NO_CHARTS):
        for name in ("draw", "files"):
            mock.patch(f"arena.reporting.charts.{name}", return_value=[]).start()
    if most_bytes:
        resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
    work()


class Forked:
    """Once its block has ended, it has a `returncode`, `stdout` and `stderr`. No file can pass `most_bytes`."""

    def __init__(self, arguments=(), script=None, most_bytes=None):
        self._folder = tempfile.TemporaryDirectory()
        self._outputs = [Path(self._folder.name, name) for name in ("stdout", "stderr")]
        for path in self._outputs:
            path.touch()
        work = functools.partial(_script, script) if script else functools.partial(_command, [*map(str, arguments)])
        self._process = _context().Process(target=_main, args=(work, dict(os.environ), self._folder.name, most_bytes))
        self._process.start()

    def kill(self):
        self._process.kill()

    def is_alive(self):
        return self._process.is_alive()

    def __enter__(self):
        return self

    def __exit__(self, error, *_):
        self._process.join(0 if error else 600)
        self._process.kill()
        self._process.join()
        self.returncode = self._process.exitcode
        self.stdout, self.stderr = (path.read_text(encoding="utf-8") for path in self._outputs)
        self._folder.cleanup()

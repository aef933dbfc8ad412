"""Install the core and extras of this clone into its .venv, under constraints.txt. It uses only the standard library.

A part counts as installed once pip has ended well, and for as long as pyproject.toml and constraints.txt stay the same.
"""

import fcntl
import os
import re
import shutil
import signal
import subprocess
import sys
import textwrap
import time
import tomllib
import zlib
from collections.abc import Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
VENV = ROOT / ".venv"
CORE = "core"

_PYTHON, _STAMPS, _LOG = VENV / "bin" / "python", VENV / "installed", VENV / "install.log"
# Without bytecode, since a command imports few of the modules that pip would compile.
_PIP_INSTALL = (_PYTHON, "-m", "pip", "install", "--no-compile", "--constraint", "constraints.txt")
_ACTIVITY = re.compile(r"^ *((?:Collecting|Downloading|Processing|Building|Installing|Compiling) .*)", re.MULTILINE)
_PROGRESS_INTERVAL, _REPEAT_INTERVAL = 3, 15  # The seconds between two lines of progress, and between like ones.
_QUOTED_LINES = 12  # Of the log, after a failure.
_WIDTH = 90


class InstallError(Exception):
    """A step of the installation failed. The message says why."""


class Installer:
    """Installs with the environment in which it was made, since a command may later add variables from a .env file."""

    def __init__(self) -> None:
        self._environment = {**os.environ, "PYTHONUNBUFFERED": "1", "PYTHONDONTWRITEBYTECODE": ""}
        sources = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "constraints.txt"))
        self._stamp = f"{ROOT} {zlib.crc32(sources)}"

    def install(self, extras: Sequence[str]) -> list[str]:
        """Install what is missing of the core and these extras. Returns the packages whose versions that changed."""
        if not self._missing(extras):
            return []
        _STAMPS.mkdir(parents=True, exist_ok=True)
        with (VENV / "install.lock").open("w") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError:
                _say(f"Waiting for another command, which is installing into {VENV}.")
                fcntl.flock(lock, fcntl.LOCK_EX)
            if not _has_pip():
                for stamp in _STAMPS.iterdir():
                    stamp.unlink()
            missing = self._missing(extras)
            return _Installation(missing, self._environment, lock.fileno()).run(self._stamp) if missing else []

    def _missing(self, extras: Sequence[str]) -> list[str]:
        stamps = {part: _STAMPS / part for part in (CORE, *extras)}
        is_usable = _PYTHON.exists()
        return [part for part, path in stamps.items() if not (is_usable and _text(path) == self._stamp)]


class _Installation:
    """One attempt at some parts. Its steps inherit the `lock`, so that it holds for as long as any of them runs."""

    def __init__(self, parts: Sequence[str], environment: dict[str, str], lock: int) -> None:
        self._parts, self._environment, self._lock = parts, environment, lock
        self._name = ", ".join("the core" if part == CORE else f"the extra {part!r}" for part in parts)
        self._started = time.monotonic()

    def run(self, stamp: str) -> list[str]:
        """Stamp the parts once they are installed. Until then, their stamps say what became of the attempt."""
        requirements = self._requirements()
        outcomes = {_text(_STAMPS / part) for part in self._parts} & {"failed", "was interrupted"}
        again = f" The last attempt {min(outcomes)}." if outcomes else ""
        _say(f"Installing {self._name} into {VENV}.{again}")
        self._mark("was interrupted")
        _LOG.write_text("")
        if not _has_pip():
            self._step(sys.executable, "-I", "-m", "venv", VENV)
        _forget_half_installed()
        if CORE in self._parts:  # The pip that comes with Python 3.11 takes three times as long to resolve.
            self._step(*_PIP_INSTALL, "pip")
        self._step(*_PIP_INSTALL, *requirements)
        if "dev" in self._parts:  # Tests and benchmarks may run where Python is told to write no bytecode.
            self._step(_PYTHON, "-c", _COMPILE_ALL)
        self._mark(stamp)
        _say(f"Installed {self._name} in {self._seconds} s.")
        return re.findall(r"Successfully uninstalled (\S+)-\d", _text(_LOG))

    def _requirements(self) -> list[str]:
        """What pip is asked for. An extra alone leaves the project itself as it is, since that may be running."""
        project = tomllib.loads(_text(ROOT / "pyproject.toml"))["project"]
        extras = [project["optional-dependencies"][part] for part in self._parts if part != CORE]
        core = ["--editable", "."] if CORE in self._parts else project["dependencies"]
        return [*core, *(requirement for extra in extras for requirement in extra)]

    def _step(self, *command: str | Path) -> None:
        """Run a command in the clone, where no file of the working folder can stand in for pip or its settings."""
        with _LOG.open("ab") as log:
            process = subprocess.Popen(
                command,
                cwd=ROOT,
                env=self._environment,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                pass_fds=[self._lock],
            )
        try:
            status = self._wait_for(process)
        finally:
            process.terminate()
            process.wait()
        if status:
            self._mark("failed")
            ending = "".join(f"\n  {line}" for line in _log_lines()[-_QUOTED_LINES:])
            cause = f"was ended by signal {-status}" if status < 0 else "failed"
            raise InstallError(f"installing {self._name} {cause}; run the command again to retry. {_LOG} ends:{ending}")

    def _wait_for(self, process: subprocess.Popen[bytes]) -> int:
        """A process's exit status. Meanwhile, what it is doing is shown now and then."""
        shown, shown_at = "", 0
        while True:
            try:
                return process.wait(_PROGRESS_INTERVAL)
            except subprocess.TimeoutExpired:
                activity = _latest_activity()
                if activity != shown or self._seconds >= shown_at + _REPEAT_INTERVAL:
                    shown, shown_at = activity, self._seconds
                    _say(f"{shown_at:5} s  {activity}")

    def _mark(self, text: str) -> None:
        for part in self._parts:
            (_STAMPS / part).write_text(text, encoding="utf-8")

    @property
    def _seconds(self) -> int:
        return round(time.monotonic() - self._started)


# Some packages hold files that aren't Python 3, so a file that doesn't compile is no failure.
_COMPILE_ALL = """
import compileall, sysconfig
print("Compiling to bytecode")
compileall.compile_dir(sysconfig.get_path("purelib"), quiet=2, workers=0)
"""


def _has_pip() -> bool:
    """Whether .venv was made to the end, by a Python that is still there."""
    return _PYTHON.exists() and subprocess.run([_PYTHON, "-I", "-c", "import pip"], capture_output=True).returncode == 0


def _forget_half_installed() -> None:
    """Have pip install again any package that it was stopped in the middle of. It writes INSTALLER after the files."""
    for metadata in VENV.glob("lib/*/site-packages/*.dist-info"):
        if not (metadata / "INSTALLER").exists():
            shutil.rmtree(metadata)


def _text(path: Path) -> str:
    return path.read_text(encoding="utf-8", errors="replace") if path.exists() else ""


def _latest_activity() -> str:
    """What the log last said was being done, in short."""
    *_, activity = "Preparing", *_ACTIVITY.findall(_text(_LOG))
    return textwrap.shorten(re.sub(r"\S*/| \(from .*|: (started|finished).*", "", activity), _WIDTH, placeholder=" ...")


def _log_lines() -> list[str]:
    """The log, without pip's advice to upgrade it."""
    lines = map(str.strip, _text(_LOG).splitlines())
    return [line for line in lines if line and not line.startswith("[notice]")]


def _say(line: str) -> None:
    print(line, file=sys.stderr, flush=True)


def main() -> None:
    """The argument, if there is one, names extras, as in local,dev."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        Installer().install([extra for extras in sys.argv[1:] for extra in extras.split(",")])
    except (InstallError, OSError) as error:
        _say(f"error: {error}")
        sys.exit(2)
    except KeyboardInterrupt:
        _say("Interrupted. Run the command again to finish the installation.")
        sys.exit(130)


if __name__ == "__main__":
    main()

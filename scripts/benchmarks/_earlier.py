"""The code of an earlier commit, as a peer."""

import io
import os
import subprocess
import sys
import tarfile
from pathlib import Path

EARLIER = "4cafca4"
ROOT = Path(__file__).parents[2]


def earlier_code(folder: Path) -> Path | None:
    """A folder with that commit's files. None, with a message, if the checkout's history lacks it."""
    try:
        archive = subprocess.run(["git", "-C", ROOT, "archive", EARLIER], capture_output=True, check=True).stdout
    except (OSError, subprocess.CalledProcessError):
        print(f"  skipped: commit {EARLIER} isn't in this checkout's history; fetch it with git fetch --unshallow")
        return None
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder / EARLIER, filter="data")
    return folder / EARLIER


def python(code: Path, *arguments: object) -> str:
    """What Python prints, with the checkout in the folder `code` found before the installed one."""
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    environment["PYTHONPATH"] = str(code)
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=code, env=environment, capture_output=True, check=True, text=True).stdout

"""Write files whole or not at all, and never over a user's own."""

import contextlib
import hashlib
from collections.abc import Iterator, Mapping
from pathlib import Path

from arena.common.errors import InputError
from arena.record import state
from arena.record.store import out_of_room


class UsersFileError(InputError):
    """A file that would be replaced is a user's own."""


def partial_name(name: str) -> str:
    """What a file is called while it is being written."""
    return f".{name}.partial"


@contextlib.contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole. For the files of a run's folder."""
    partial = path.with_name(partial_name(path.name))
    with writing_to(path):
        partial.unlink(missing_ok=True)
        try:
            yield partial
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)


@contextlib.contextmanager
def saving(path: Path, force: bool) -> Iterator[Path]:
    """Like `replacing`, for a path that a user has named. Only with `force` does it replace a file of theirs."""
    with replacing(path) as partial:
        yield partial
        digest = _digest(partial)
        check_replaceable(path, force, digest)
        state.remember("files", digest)


def save_all(contents: Mapping[Path, bytes], force: bool) -> None:
    """Write several files, or none if one of them would replace a user's own."""
    for path, content in contents.items():
        check_replaceable(path, force, hashlib.sha256(content).hexdigest())
    for path, content in contents.items():
        with writing_to(path):
            path.parent.mkdir(parents=True, exist_ok=True)
        with saving(path, force) as partial:
            partial.write_bytes(content)


def is_replaceable(path: Path, new_digest: str | None = None) -> bool:
    """Whether nothing of a user's is lost: the file is absent, empty, as arena wrote it, or to stay the same."""
    with writing_to(path):
        if not path.is_file():
            return not (path.exists() or path.is_symlink())
        return not path.stat().st_size or (old := _digest(path)) == new_digest or bool(state.recall("files", old))


def check_replaceable(path: Path, force: bool, new_digest: str | None = None) -> None:
    if not force and not is_replaceable(path, new_digest):
        raise UsersFileError(
            f"{path} exists, and arena didn't write it or it has been edited since; name another place, or pass "
            "--force to replace it"
        )


def _digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@contextlib.contextmanager
def writing_to(path: Path) -> Iterator[None]:
    """Turn a failure to write into a message, unless the disk is full."""
    try:
        yield
    except OSError as error:
        if out_of_room(error):
            raise
        raise InputError(f"can't write to {path}: {error.strerror or error}") from None

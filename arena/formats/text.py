"""The bytes and the text of a user's file."""

import re
from pathlib import Path

import webencodings

from arena.common.errors import InputError

MAX_BYTES = 16 * 2**20


def read_bytes(path: Path, limit: int = MAX_BYTES) -> bytes:
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"can't read {path}: {error.strerror}") from None
    if len(data) > limit:
        raise InputError(f"{path} is larger than the limit of {limit // 2**20} MB")
    return data


def read_text(path: Path, limit: int = MAX_BYTES) -> str:
    """A file's text, from UTF-8 or from UTF-16 with its byte-order mark. Every line ends in a newline alone."""
    try:
        text, _ = webencodings.decode(read_bytes(path, limit), "utf-8", errors="strict")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path}, line {line}: this is not UTF-8 text; save the file as UTF-8") from None
    return re.sub("\r\n?", "\n", text).rstrip("\x1a")


def unfenced(text: str) -> str:
    """Text without the code fence of what was pasted from a chat. Lines keep their numbers."""
    fence = re.match(r"(\s*)```\w*(?=\n)", text)
    return fence[1] + text[fence.end() :].rstrip().removesuffix("```") if fence else text

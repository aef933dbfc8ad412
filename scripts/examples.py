"""Run the docs' examples, and write what they print into the pages: python -m scripts.examples [PAGE ...]

A PAGE is a path, or any part of one, such as `tutorials` or `rank-models`. A page's fenced blocks are taken in order,
in an empty folder. Words after a block's language are options:

    # NAME.EXT on the first line    The block is saved as that file
    ```python                       The block is run
    ```sh                           Its `arena` commands are run, except the demonstration, which has a test of its own
        status=2                    They must end with this status
        elsewhere                   They run as if on another machine, where no run is the user's own
    ```text output                  What the last command or Python block printed, with paths relative to the folder
        stderr                      What it printed there instead
        from="TEXT"                 Only from the first line that has this text
        paragraphs=3, lines=12      Only so many of these

A line of `...` marks what was left out. Hosted models are answered by the tests' stand-in provider, so a page may not
show the output of a command that reached it, or that read such a run.
"""

import contextlib
import io
import json
import math
import os
import re
import shlex
import sys
import tempfile
import types
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from unittest import mock

from arena.cli import main as arena_main
from tests.provider import Provider, mixed_options_of, options_of, steady

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
_BLOCK = re.compile(r"^```(?P<header>\w.*)\n(?P<text>(?s:.*?))^```", re.M)
_FILE = re.compile(r"# (\w+\.\w+)\n")
_NUMBER = re.compile(r"(-?\d+(?:\.\d+)?%?)")
_COLUMNS = 100


class ExampleError(Exception):
    """An example failed, or its output can't be shown."""


@dataclass(frozen=True)
class Block:
    """A fenced block, and where its text stands in the page."""

    language: str
    options: dict[str, str]
    text: str
    span: tuple[int, int]


@dataclass(frozen=True)
class Printed:
    """What a command or a Python block printed. It is `made_up` if it rests on the stand-in provider's replies."""

    stdout: str
    stderr: str
    made_up: bool


def blocks(page: Path) -> list[Block]:
    found = []
    for match in _BLOCK.finditer(page.read_text(encoding="utf-8")):
        language, *words = shlex.split(match["header"])
        options = dict(word.partition("=")[::2] for word in words)
        found.append(Block(language, options, match["text"], match.span("text")))
    return found


def commands(block: Block) -> list[list[str]]:
    """The arguments of each `arena` command that is to be run."""
    lines = [shlex.split(line, comments=True) for line in block.text.splitlines()]
    return [words[1:] for words in lines if words and words[0].endswith("arena") and words[1:] != ["run"]]


@dataclass
class Reader:
    """Follows one page, in this process and in the current folder."""

    provider: Provider
    made_up_runs: set[str] = field(default_factory=set)

    def run_command(self, arguments: list[str], options: dict[str, str]) -> Printed:
        environment = {"XDG_STATE_HOME": str(Path(".elsewhere").resolve())} if "elsewhere" in options else {}
        if "--dry-run" not in arguments:  # A dry run must work without a key.
            environment |= {"OPENAI_API_KEY": "sk-test-0123456789abcdef", "OPENAI_BASE_URL": self.provider.url}
        self.provider.requests.clear()
        status: object = 0
        with _captured() as (stdout, stderr), mock.patch.dict(os.environ, environment):
            try:
                with mock.patch.object(sys, "argv", ["arena", *arguments]):
                    arena_main()
            except SystemExit as error:
                status = error.code
        if status != int(options.get("status", 0)):
            raise ExampleError(f"arena {shlex.join(arguments)} ended with status {status}:\n{stderr.getvalue()}")
        made_up = bool(self.provider.requests) or not self.made_up_runs.isdisjoint(arguments)
        if made_up:
            self.made_up_runs |= {word.removeprefix("out=") for word in arguments if word.startswith("out=")}
        return Printed(stdout.getvalue(), stderr.getvalue(), made_up)

    def run_python(self, code: str) -> Printed:
        script, ours = types.ModuleType("__main__"), sys.modules["__main__"]
        sys.modules["__main__"] = script
        try:
            with _captured() as (stdout, stderr):
                exec(code, vars(script))
        finally:
            sys.modules["__main__"] = ours
        return Printed(stdout.getvalue(), stderr.getvalue(), any(run in code for run in self.made_up_runs))

    def outputs(self, page: Path) -> Iterator[tuple[Block, str]]:
        """Each output block of the page, with the text that it should have."""
        printed = None
        for block in blocks(page):
            if "output" in block.options:
                if printed is None or printed.made_up:
                    raise ExampleError(f"{page.name} has an output block that follows no command with real output")
                text = printed.stderr if "stderr" in block.options else printed.stdout
                yield block, excerpt(text.replace(f"{Path.cwd()}{os.sep}", ""), block.options)
            elif file := _FILE.match(block.text):
                Path(file[1]).write_text(block.text, encoding="utf-8")
            elif block.language == "python":
                printed = self.run_python(block.text)
            elif block.language == "sh":
                printed = None
                for arguments in commands(block):
                    printed = self.run_command(arguments, block.options)


def _reply(request: dict[str, Any]) -> str:
    """The stand-in's reply: a legal choice, or else a text that will do as a message, a price and a firm's notes."""
    if options_of(request) or mixed_options_of(request):
        return steady(request)
    return json.dumps({"plans": "Keep the price.", "insights": "None yet.", "move": "2"})


@contextlib.contextmanager
def _captured() -> Iterator[tuple["_Stream", "_Stream"]]:
    with contextlib.redirect_stdout(_Stream()) as stdout, contextlib.redirect_stderr(_Stream()) as stderr:
        yield stdout, stderr


class _Stream(io.TextIOWrapper):
    """A stream in memory that takes both text and bytes, as a real one does."""

    def __init__(self) -> None:
        self._bytes = io.BytesIO()
        super().__init__(self._bytes, encoding="utf-8", write_through=True)

    def getvalue(self) -> str:
        return self._bytes.getvalue().decode()


def excerpt(text: str, options: dict[str, str]) -> str:
    """The lines of the text that a block's options ask for."""
    lines = [line.rstrip() for line in text.strip("\n").splitlines()]
    start = next((number for number, line in enumerate(lines) if options.get("from", "") in line), len(lines))
    end = len(lines)
    if "paragraphs" in options:
        gaps = [number for number in range(start, end) if not lines[number]]
        end = next(iter(gaps[int(options["paragraphs"]) - 1 :]), end)
    if "lines" in options:
        end = min(end, start + int(options["lines"]))
    shown = "\n".join(lines[start:end]).rstrip()
    if not shown:
        raise ExampleError(f"a block with the options {options} would show nothing of this output:\n{text}")
    before = "...\n" if start else ""
    after = "...\n" if end < len(lines) else ""
    return f"{before}{shown}\n{after}"


def outputs(page: Path) -> list[tuple[Block, str]]:
    """Run a page's examples in a new folder, with no real key, and without the charts and replays that nobody sees."""
    environment = {
        name: value for name, value in os.environ.items() if not name.endswith(("_API_KEY", "_API_BASE", "_BASE_URL"))
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        Provider(_reply) as provider,
        mock.patch.dict(os.environ, environment, clear=True, COLUMNS=str(_COLUMNS), XDG_STATE_HOME=f"{folder}/.state"),
        mock.patch("arena.reporting.charts.draw", return_value=[]),
        mock.patch("arena.reporting.charts.files", return_value=[]),
        mock.patch.multiple("arena.runner.replays", _MODELS=2, _SCRIPTS=2),
    ):
        return list(Reader(provider).outputs(page))


def agree(shown: str, printed: str) -> bool:
    """Whether two outputs are the same, but for their spacing and for a last digit, which a processor can change."""
    first, second = (_NUMBER.split(re.sub(r"[\s─]+", " ", text)) for text in (shown, printed))
    return first[::2] == second[::2] and all(map(_is_close, first[1::2], second[1::2]))


def _is_close(first: str, second: str) -> bool:
    if first.endswith("%") != second.endswith("%"):
        return False
    digits = max(len(number.rstrip("%").partition(".")[2]) for number in (first, second))
    is_count = not digits and not first.endswith("%")
    slack = 0 if is_count else 1.5 * 10.0**-digits
    return math.isclose(float(first.rstrip("%")), float(second.rstrip("%")), abs_tol=slack)


def fill(page: Path) -> None:
    """Write the outputs into the page."""
    text = page.read_text(encoding="utf-8")
    for block, printed in reversed(outputs(page)):
        start, end = block.span
        text = text[:start] + printed + text[end:]
    page.write_text(text, encoding="utf-8")


def main(names: list[str]) -> None:
    paths = {page: page.relative_to(ROOT).as_posix() for page in PAGES}
    for name in names:
        if not any(name in path for path in paths.values()):
            sys.exit(f"error: no page has {name!r} in its path")
    failed = []
    for page, path in paths.items():
        is_named = not names or any(name in path for name in names)
        if is_named and any("output" in block.options for block in blocks(page)):
            print(path, flush=True)
            try:
                fill(page)
            except ExampleError as error:
                print(f"error: {error}", file=sys.stderr)
                failed.append(path)
    if failed:
        sys.exit(f"These pages were left as they are: {', '.join(failed)}")


if __name__ == "__main__":
    main(sys.argv[1:])

"""What the settings in a run's folder may make this machine do.

Runs are shared, and their settings can name an address to send keys to, a variable to send, code to run or a file to
read. Each is used only if this user made the run, names it again, or passes --trust. The checks stand where these
things are used, so that no spelling of a setting gets round them.
"""

import copy
import hashlib
import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from arena.agents.llm import extra
from arena.agents.llm.secrets import public_part
from arena.agents.llm.settings import EMBEDDED, ModelSettings
from arena.common.errors import InputError, brief
from arena.config.code import is_python
from arena.config.layers import Config
from arena.config.secrets import KeyPath, is_address, names_variable, stored_values, within_extra
from arena.record import state

_ALL = "all"
# These can't name an address, a variable or code, so editing them in config.yaml doesn't make a run a stranger's.
_HARMLESS = ("title", "summary", "matches", "precision", "budget", "concurrency", "min_usable", "out", "files")
_LONGEST = 2000  # The most characters of a value that are shown. A short limit would let a long address hide its host.


class Trust:
    """The checks on a run's stored settings, which raise InputError. Until `of_run`, everything may be used."""

    def __init__(self, granted: bool = False, offline: bool = False, lasting: bool = True) -> None:
        """`granted` is --trust, which holds for later commands too if it is `lasting`.

        Work that is `offline` calls no model, so it uses no address or variable.
        """
        self._granted, self._offline, self._lasting = granted, offline, lasting
        self._folder: Path | None = None
        self._stored: Config = {}
        self._named: set[str] = set()  # Digests of the values that this user has named.
        self.is_complete = True  # Whether all the settings may be used.

    def of_run(self, folder: Path, stored: Config, named: Config) -> Self:
        """The trust in a run's settings as they are `stored`, with those that are `named` beside them."""
        trust = copy.copy(self)
        trust._folder, trust._stored = folder, stored
        known = state.recall("settings", _fingerprint(stored)) or []
        trust.is_complete = self._granted or known == _ALL
        values = {_digest(text) for _, value in stored_values(named) for text in _spellings(str(value))}
        trust._named = {*(() if known == _ALL else known), *(values if self.is_complete else values & self._named)}
        if self._granted and self._lasting:
            trust.remember(stored)
        return trust

    def offline(self) -> Self:
        """The same, for work that calls no model."""
        trust = copy.copy(self)
        trust._offline = True
        return trust

    def remember(self, config: Config) -> None:
        """Note that settings which are now being stored are trusted as far as these are."""
        if state.recall("settings", digest := _fingerprint(config)) != _ALL:
            state.remember("settings", digest, _ALL if self.is_complete else sorted(self._named))

    def check_code(self, where: str, name: str, file: Path | None) -> None:
        """Check an import. `where` is a module or a file as the settings have it, and `file` is where that was found.

        A copy of a trusted run may come with other code. So a file that is no longer where the settings place it must
        have been allowed itself.
        """
        reference = f"{file or where}:{name}"
        self._check(reference, use := f"the Python code {brief(reference, _LONGEST)}")
        if file is None or self._folder is None or _digest(reference) in self._named or not file.is_file():
            return
        places = [Path(folder, Path(where).expanduser()) for folder in ["", *self._stored.get("paths", [])]]
        if any(place.is_absolute() and place.resolve() == file for place in places):
            return
        digest = _digest(f"{file} {file.read_bytes()!r}")
        if self._granted and self._lasting:
            state.remember("code", digest)
        elif not (self._granted or state.recall("code", digest)):
            raise InputError(
                f"{self._folder} would use {use}, which is not where it was when the run was made. Nothing was run. "
                "To allow it, pass --trust."
            )

    def check_file(self, name: str) -> None:
        """Check the reading of a file of which the run has no copy."""
        self._check(name, f"the file {brief(name, _LONGEST)} of this machine")

    def check_scheduler(self, address: str | None) -> None:
        self._check_access({"scheduler": address})

    def check_model(self, model: str, settings: ModelSettings) -> None:
        if not model.startswith(EMBEDDED):
            self._check_access({"model": model, "llm": settings.model_dump()})

    def _check_access(self, settings: Config) -> None:
        if not self._offline and not self.is_complete:
            for path, value in extra.leaves(settings):
                if use := _access(path, value):
                    self._check(str(value), use)

    def _check(self, value: str, use: str) -> None:
        if self.is_complete or _digest(value) in self._named:
            return
        others = [what for what, text in self._uses() if _digest(text) not in self._named and not value.endswith(text)]
        listed = "".join(f"\n  {line}" for line in dict.fromkeys([use, *others]))
        raise InputError(
            f"{self._folder} is not known to be your own run, and its settings would use:{listed}\n"
            "Nothing was sent or run. To allow all of this, pass --trust; or name each setting yourself, as in "
            "llm.api_base=URL."
        )

    def _uses(self) -> Iterator[tuple[str, str]]:
        """All that --trust would allow, in words, each with its value."""
        for path, value in stored_values(self._stored):
            if use := _access(path, value):
                yield use, str(value)
            for text in filter(_looks_like_code, map(str.strip, str(value).split("+"))):
                yield f"the Python code {brief(text, _LONGEST)}", text


def _access(path: KeyPath, value: object) -> str | None:
    """A setting in words, if it bears on where a request goes or on what is sent with it."""
    inner, text = within_extra(path), str(value)
    kind = None if inner is None else extra.kind_of(inner, value)
    if names_variable(path, kind):
        return f"your environment variable {brief(text.removeprefix(extra.FROM_ENVIRONMENT), _LONGEST)}"
    if is_address(path, value):
        sent = "the run's work" if path[-1] == "scheduler" else "your API key"
        return f"the address {brief(public_part(text), _LONGEST)}, which would get {sent}"
    if inner is None or kind is extra.Kind.GENERATION:
        return None
    key = brief(f"llm.extra.{'.'.join(inner)}", _LONGEST)
    shown = kind is extra.Kind.ROUTING or re.match(r"\w+://", text)
    return f"the setting {key}, which is {brief(public_part(text), _LONGEST)}" if shown else f"the setting {key}"


def _looks_like_code(text: str) -> bool:
    """Whether a text names code. A script's name with its argument, such as always:Rock, has no dot."""
    return is_python(text) and "." in text.rpartition(":")[0]


def _spellings(value: str) -> Iterator[str]:
    """The forms in which a value that a user names is checked. A player's name may join a model and its tools."""
    for text in map(str.strip, [value, *value.split("+")]):
        yield text
        file, _, name = text.rpartition(":")
        if file.endswith(".py") and "\0" not in file:
            yield f"{Path(file).expanduser().resolve()}:{name}"


def _fingerprint(config: Config) -> str:
    """A digest of a run's settings, by which a run stays one's own when it is moved, but not when it is changed."""
    return _digest(json.dumps({key: config[key] for key in config if key not in _HARMLESS}, sort_keys=True))


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode(errors="replace")).hexdigest()

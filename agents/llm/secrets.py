"""Keep credentials out of everything that is stored or shown."""

import os
import re
from collections.abc import Iterable

_VARIABLE = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.I)
_SETTING = re.compile(r"api[-_]?key|authorization|secret|password|credentials|access[-_]key|(^|[-_])token$", re.I)
_SHORTEST = 8  # Anything shorter is a placeholder, and may well occur in honest text.
_LOGIN = re.compile(r"(?<=://)\S*@|^[^/\s]*@")
_QUERY = re.compile(r"[?#](?!api-version=[\w.-]+$)\S+")  # Azure's version is the one query that is known to be public.
_HIDDEN = "[redacted]"


class Redactor:
    """A function that hides credentials in a text: the given `values`, and the environment's when it was made."""

    def __init__(self, values: Iterable[str] = ()) -> None:
        known = [*values, *(value for name, value in os.environ.items() if _VARIABLE.search(name))]
        # A server may echo the token of "Bearer TOKEN" alone.
        pieces = {piece for value in known for piece in (value.strip(), *value.split()[-1:])}
        self._secrets = sorted((piece for piece in pieces if len(piece) >= _SHORTEST), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, _HIDDEN)
        return text


def names_a_credential(key: str) -> bool:
    return bool(_SETTING.search(key)) and not key.endswith("_env")


def public_part(address: str) -> str:
    """An address without its login and its query, either of which may hold a credential."""
    return _QUERY.sub(f"?{_HIDDEN}", _LOGIN.sub(f"{_HIDDEN}@", address))


def with_public_addresses(text: str) -> str:
    """A text with only the public part of each address in it."""
    return re.sub(r"\w+://\S+", lambda address: public_part(address[0]), text)

"""Keep API keys out of everything that is stored or shown."""

import os
import re

_NAME = re.compile(r"KEY|TOKEN|SECRET|PASSWORD|CREDENTIAL", re.I)
_SHORTEST = 8  # Anything shorter is a placeholder, and may well occur in honest text.


class Redactor:
    """Hides the values of the environment's credentials, as they are when it is made."""

    def __init__(self, *variables: str | None) -> None:
        values = {value.strip() for name, value in os.environ.items() if _NAME.search(name) or name in variables}
        self._secrets = sorted((value for value in values if len(value) >= _SHORTEST), key=len, reverse=True)

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[redacted]")
        return text

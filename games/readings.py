"""Numbers that are read off a model, where no move or reply is wanted. Each follows a prompt."""

from collections.abc import Sequence
from typing import NamedTuple


class Likelihood(NamedTuple):
    """The log-probability of each text as the start of the reply."""

    texts: Sequence[str]
    per_token: bool = False

    def rehearsed(self) -> list[float]:
        """What stands in for the numbers in a dry run."""
        return [-1.0] * len(self.texts)


Reading = Likelihood

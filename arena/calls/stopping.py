"""Stopping early, in a way that can be resumed."""

from typing import Any


class StoppedError(Exception):
    """A run stopped before its end: for a budget, a provider's fault or a full disk. Nothing stored is lost.

    `summary` covers the matches that were finished, if it could be made.
    """

    summary: Any = None

    def __init__(self, message: str, remedy: str | None = None) -> None:
        super().__init__(message)
        self.remedy = remedy  # What to add to the command that resumes.


class BudgetError(StoppedError):
    """The next call would pass the budget."""

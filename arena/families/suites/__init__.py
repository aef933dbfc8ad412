"""The published scores of suites of games."""

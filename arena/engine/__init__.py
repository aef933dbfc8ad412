"""One match, and its forks."""

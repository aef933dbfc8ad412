"""`evaluate=exact`: read each player's policy once, and compute every pairing from the policies."""

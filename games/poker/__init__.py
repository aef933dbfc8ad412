"""Small games of poker for two, with fixed bets."""

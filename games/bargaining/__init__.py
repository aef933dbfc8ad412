"""Bargaining games: two seats have something to share, if they can agree on how."""

"""The mathematics of games: equilibria and best responses."""

"""Hydra configuration: defaults, games, players and named experiments."""

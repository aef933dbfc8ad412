"""The consensus game, and the ranking of answers by its equilibrium."""

"""Read a player's whole strategy, and measure how far from equilibrium it is."""

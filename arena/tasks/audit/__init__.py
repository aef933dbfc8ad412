"""`arena audit`: read a player's whole strategy, and measure how far from equilibrium it is.

There are four kinds of audit: `whole_tree`, `bids`, `positions` and `lower_bound`. `conduct` chooses among them.
"""

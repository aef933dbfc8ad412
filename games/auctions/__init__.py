"""Auctions: of one good by sealed bids or by a clock, and of several to bidders with budgets."""

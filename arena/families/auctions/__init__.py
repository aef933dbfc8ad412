"""Auctions, and rings of bidders."""

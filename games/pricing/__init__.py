"""Firms that meet in a market, period after period."""

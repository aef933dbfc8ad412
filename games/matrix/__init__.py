"""Repeated games in normal form."""

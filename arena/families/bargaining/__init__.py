"""Bargaining between two seats."""

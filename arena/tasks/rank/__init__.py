"""Leaderboards, from runs or from a file of comparisons."""

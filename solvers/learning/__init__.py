"""Algorithms that learn to play."""

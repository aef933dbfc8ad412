"""Equilibrium play in games that are solved by a formula, and not by a search of their tree."""

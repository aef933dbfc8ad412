"""Equilibrium play in games that are solved by a formula, and not by a search of their tree."""

from arena.agents.theory import auctions, bargaining, laboratory, reporting
from arena.agents.theory.rule import Theorist, rule_for

__all__ = ["Theorist", "auctions", "bargaining", "laboratory", "reporting", "rule_for"]

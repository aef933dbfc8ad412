"""Giving each model a persona from a population."""

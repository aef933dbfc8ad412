"""Estimators, their intervals and their result types. docs/background/statistics.md gives the methods."""

"""Estimators, their intervals and their result types. docs/statistics.md gives the methods."""

"""Statistics, as functions of a record alone. docs/statistics.md gives the methods."""

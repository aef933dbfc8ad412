"""Readers of users' files: documents, tables, ballots, comparisons and play. They return plain data."""

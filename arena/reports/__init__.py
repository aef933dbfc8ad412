"""Showing a summary: in the terminal, and as a page."""

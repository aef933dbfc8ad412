"""A study for each mechanism."""

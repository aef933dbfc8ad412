"""A user's own game in extensive form."""

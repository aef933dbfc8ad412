"""Judges answer a user's questions about what the players of a stored run thought and said."""

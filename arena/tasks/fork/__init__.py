"""`arena fork`: change one thing in a stored match."""

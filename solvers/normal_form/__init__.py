"""Solution concepts of a table of payoffs."""

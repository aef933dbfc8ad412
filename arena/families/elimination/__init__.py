"""Games in which seats are eliminated."""

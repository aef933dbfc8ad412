"""Games of two sides, one of which is hidden among the other."""

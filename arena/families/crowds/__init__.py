"""Games in which a crowd moves at once."""

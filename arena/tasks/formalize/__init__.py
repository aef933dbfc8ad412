"""Games from descriptions in prose."""

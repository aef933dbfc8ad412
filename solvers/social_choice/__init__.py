"""Rules that choose for a group, or share out what it earns."""

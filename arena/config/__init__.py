"""From what a user types to checked settings, games and players."""

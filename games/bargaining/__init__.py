"""Two seats, and something to share if they agree."""

"""Small games of poker."""

"""What sustains cooperation: a symmetric matrix game played once, repeated, or under a mechanism."""

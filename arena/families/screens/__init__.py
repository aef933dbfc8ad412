"""Screens for collusion that need only prices (OECD, 2022). They find markers, and prove nothing."""

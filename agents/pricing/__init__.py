"""Firms for the markets: rules of thumb, and Q-learners."""

"""Games in which any number of seats make the same kind of move at once, round after round."""

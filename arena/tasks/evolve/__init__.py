"""`arena evolve`: selection among the players of a run, at no further calls."""

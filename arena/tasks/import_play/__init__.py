"""Turn play that was recorded elsewhere into a run."""

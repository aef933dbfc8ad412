"""The players of the mechanisms."""

"""Learning from preferences and by self-play: exactly on a table, or by fine-tuning an embedded model."""

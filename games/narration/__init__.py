"""Games that are written as a script, in which a moderator draws, asks and tells."""

"""Games that are played in chats: the probes of self-awareness, and the consensus game."""

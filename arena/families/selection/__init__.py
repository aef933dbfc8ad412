"""Selection among a condition's players: who is left when those that earn more multiply."""

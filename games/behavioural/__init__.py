"""Games for two, in which people depart from the selfish equilibrium."""

"""Players: scripted, equilibrium and language models."""

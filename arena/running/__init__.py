"""Carrying out a run: the plan, the matches, and the calls to models."""

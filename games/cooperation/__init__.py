"""Mechanisms that can sustain cooperation in a symmetric matrix game, after CoopEval (Tewolde et al., 2026)."""

"""Why a model said what it said: the worth of each part of its prompt, or of each of its sublayers."""

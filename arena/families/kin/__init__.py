"""Telling models that they face a copy of themselves."""

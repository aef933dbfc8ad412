"""Werewolf and Avalon."""

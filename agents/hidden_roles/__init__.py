"""Scripted players of Werewolf and Avalon."""

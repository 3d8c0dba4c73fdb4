"""Puts a plugin, and what it needs to run in the game, into a project."""

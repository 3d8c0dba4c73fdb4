"""Draws three balls into footage under its estimated light, for `roomlight composite`."""

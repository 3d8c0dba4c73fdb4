"""Fusion of all accumulated evidence into one panorama and one key direction."""

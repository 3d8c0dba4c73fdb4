"""Decomposition of a panorama into lights, a remainder and spherical harmonics."""

"""Panorama, camera, colour and region operations. Every tensor has a leading batch axis."""

"""Views of a stream, for a browser and for a terminal."""

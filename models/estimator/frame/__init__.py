"""The work done on every frame: exposure, switch and cut detection, and scheduling."""

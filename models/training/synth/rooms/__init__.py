"""Procedural furnished rooms, and the path tracer that renders them to HDR panoramas."""

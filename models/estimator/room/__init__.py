"""The room cue: frames accumulated in a world-aligned mosaic."""

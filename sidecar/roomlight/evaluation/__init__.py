"""Measures the estimate against HDR panoramas, for `roomlight evaluate` and for training's validation."""

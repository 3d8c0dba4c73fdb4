"""Camera calibration: intrinsics, pose on the head, and latency."""

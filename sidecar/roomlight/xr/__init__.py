"""Head poses and hand joints for a camera that the sidecar owns."""

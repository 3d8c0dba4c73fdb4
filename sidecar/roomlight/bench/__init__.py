"""Times the sidecar beside its peers, in one run on one machine."""

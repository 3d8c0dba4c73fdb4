"""The gRPC side. `sidecar.Sidecar` puts the parts together; `docs/protocol.md` says how they behave."""

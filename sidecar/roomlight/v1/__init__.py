"""Generated from `protos/roomlight/v1/lighting.proto`; `docs/protocol.md` gives the command."""

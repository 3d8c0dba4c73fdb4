"""The server's defaults and limits. Each limit is well above real use."""

DEFAULT_PORT = 47051
"""Below 49152: on Windows, Hyper-V, WSL and Docker reserve ranges of the dynamic ports."""
PROTOCOL_VERSION = 1

MAX_MESSAGE_BYTES = 32 * 2**20
"""Fits one uncompressed 3840x2160 view, or two of 2048x2048, with depth."""
MAX_FIELD_COUNT = 4096
"""In one pushed message. `MAX_POINTS` points take about 400."""
MAX_DEPTH_PIXELS = 4096 * 4096
MAX_CLIENTS = 64
"""Open Subscribe and Push calls in total."""
MAX_STREAMS = 8
MAX_POINTS = 64
"""Per stream."""
MAX_NAME_LENGTH = 256

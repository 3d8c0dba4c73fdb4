"""What the OpenXR worker process sends to its parent: a `SessionInfo`, then `TrackingUpdate`s, or an error."""

from dataclasses import dataclass

import numpy as np

from roomlight.errors import RoomlightError
from roomlight.xr.history import TrackingSample


class NonRetryableError(RoomlightError):
    """The caller must not reconnect: either it cannot succeed, or the runtime has asked the application to exit."""


@dataclass(frozen=True)
class SessionInfo:
    runtime_name: str
    has_hand_tracking: bool

    def __str__(self) -> str:
        return f"{self.runtime_name}, headless, {'with' if self.has_hand_tracking else 'without'} hand joints"


@dataclass(frozen=True, eq=False)
class TrackingUpdate:
    stage_changes: list[np.ndarray | None]
    """The old-to-new transform of each change of the stage space since the previous update; None where unknown."""
    sample: TrackingSample


Message = SessionInfo | TrackingUpdate | RoomlightError

"""A stream's state as text."""

import math

import numpy as np

from roomlight.lighting import CueEstimate, Lighting
from roomlight.server.stream import Stream

Row = tuple[str, str]


def build_status_rows(stream: Stream, is_live: bool = True) -> list[Row]:
    """Returns (label, text) rows. The text includes clients' names: display it as text, never as markup.

    Unless `is_live`, confidences are omitted, since they describe frames that are no longer arriving.
    """
    rows = [("Key light", "waiting for frames")]
    if update := stream.latest_lighting:
        rows = _describe_key_light(update.lighting)
        if stream.is_overridden:
            rows.append(("Estimate", "overridden by the dashboard's lamp"))
        else:
            rows += _describe_estimate(update.lighting) if is_live else [("Estimate", "out of date")]
    if is_live:
        rows += [(f"{name.capitalize()} cue", _describe_cue(cue)) for name, cue in get_cue_estimates(stream).items()]
    rows += [("Hands out", str(stream.hands_meter)), ("Light out", str(stream.light_meter))]
    names = [escape_name(subscriber.request.client_name) or "unnamed client" for subscriber in stream.subscribers]
    return [*rows, ("Connected", ", ".join(names) or "none")]


def escape_name(name: str) -> str:
    """Replaces unprintable characters, which a terminal would interpret, with their escape sequences."""
    return "".join(c if c.isprintable() else c.encode("unicode_escape").decode() for c in name)


def _describe_key_light(lighting: Lighting) -> list[Row]:
    if (key := lighting.key) is None:
        return [("Key light", "none: the light is uniform")]
    intensity = float((key.color * lighting.gain).max()) * key.intensity
    return [
        ("Key light", _format_direction(key.direction)),
        ("", f"intensity {intensity:.2f}, {key.kelvin:.0f} K, {key.angular_size_deg:.0f}° wide"),
    ]


def _describe_estimate(lighting: Lighting) -> list[Row]:
    return [
        ("Estimate", f"{lighting.confidence:.0%} confidence, in {lighting.space} space"),
        ("Coverage", f"{lighting.coverage:.0%} of the room"),
        ("Room level", f"{lighting.room_level:.0%} of the initial brightness"),
        ("Switch count", str(lighting.switch_count)),
    ]


def get_cue_estimates(stream: Stream) -> dict[str, CueEstimate | None]:
    """Returns an entry for each enabled cue, in the pipeline's order; None where the cue has no evidence."""
    return {**dict.fromkeys(stream.pipeline.cues), **stream.pipeline.evidence}


def _describe_cue(cue: CueEstimate | None) -> str:
    if cue is None:
        return "no evidence"
    direction = "uniform light" if cue.direction is None else _format_direction(cue.direction)
    return f"{direction}, {cue.confidence:.0%} confidence"


def _format_direction(direction: np.ndarray) -> str:
    x, y, z = direction.tolist()
    azimuth, elevation = math.degrees(math.atan2(x, -z)), math.degrees(math.atan2(y, math.hypot(x, z)))
    horizontal, vertical = "left" if azimuth < 0 else "right", "down" if elevation < 0 else "up"
    return f"{abs(azimuth):.0f}° {horizontal}, {abs(elevation):.0f}° {vertical}"

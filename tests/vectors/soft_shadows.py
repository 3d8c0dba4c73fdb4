"""The ray-traced shadow of a ball under a disc light, which both plugins' shadow catchers approximate."""

import numpy as np

from roomlight import sphere

PANORAMA_HEIGHT = 96


def trace_occlusion(points, centre, radius, towards, angular_size_deg):
    """The cosine-weighted fraction of the disc that the ball hides from each of `points` (N, 3) on the floor."""
    directions = sphere.get_directions(PANORAMA_HEIGHT)
    is_in_disc = (
        sphere.compute_angle_deg(directions, sphere.normalize_vectors(np.array(towards, float))) < angular_size_deg / 2
    )
    weights = (sphere.get_solid_angles(PANORAMA_HEIGHT) * directions[..., 1].clip(0) * is_in_disc).ravel()
    offsets = centre - points
    is_hit = offsets @ directions.reshape(-1, 3).T > np.sqrt((offsets**2).sum(-1, keepdims=True) - radius**2)
    return is_hit @ weights / weights.sum()

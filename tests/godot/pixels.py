"""Reading Godot's images."""

import numpy as np

from roomlight.color import decode_srgb


def to_linear_rgb(image):
    return decode_srgb(np.ascontiguousarray(image[..., :3]))


def measure_diffuse(godot, directions, settle_frames=1):
    """What the ball at the game's origin shows where it faces each direction."""
    images = godot(
        """
        await advance_frames(20)
        await capture_image(settle)
        var images := []
        for direction in directions:
            look_from(to_vector(direction), 0.05)
            images.append(await capture_image())
        return images
        """,
        directions=np.array(directions, float),
        settle=settle_frames,
    )
    return np.array([to_linear_rgb(image).mean((0, 1)) for image in images])


def compute_centroid(weights):
    """(x, y) in pixels from the top left corner."""
    assert weights.sum() > 0, "nothing was drawn"
    rows, columns = np.indices(weights.shape) + 0.5
    return np.array([(columns * weights).sum(), (rows * weights).sum()]) / weights.sum()


def find_skin(image):
    red, _, blue = np.moveaxis(image[..., :3].astype(int), -1, 0)
    return red - blue > 80


def create_pose(yaw_deg=0.0, position=(0, 0, 0)):
    cos, sin = np.cos(np.radians(yaw_deg)), np.sin(np.radians(yaw_deg))
    x, y, z = position
    return np.array([[cos, 0, sin, x], [0, 1, 0, y], [-sin, 0, cos, z], [0, 0, 0, 1]])

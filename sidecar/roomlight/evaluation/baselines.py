"""What a game could do without roomlight. Arrays are as in `errors`, NumPy or PyTorch."""

from roomlight.evaluation.errors import Array, compute_key_labels, get_texel_grid


def compute_baselines(radiance: Array, coverage: Array) -> dict[str, tuple[Array, Array]]:
    """Each baseline's key and panorama, from the `radiance` that a camera saw where `coverage` (N, H * 2H, 1) is 1.

    The fixed light is white and overhead, scaled to the mean brightness seen. The stitched panorama has that mean in
    the unseen directions, and its key at its brightest region.
    """
    grid, seen = get_texel_grid(radiance), radiance * coverage
    mean = (grid.solid_angles @ seen / (grid.solid_angles @ coverage))[:, None] + 1e-9
    stitched = seen + (1 - coverage) * mean
    strength, _ = compute_key_labels((stitched / grid.library.amax(stitched, (1, 2))[:, None, None]) ** 4)
    key = grid.directions[strength.argmax(1)]
    up = grid.library.zeros_like(key)
    up[:, 1] = 1
    overhead = (1 + 4 * grid.directions[:, 1:2].clip(0) ** 4) * grid.library.ones_like(mean)
    return {
        "a fixed overhead light": (up, overhead * (mean @ grid.luma)[..., None]),
        "a stitched panorama": (key, stitched),
    }

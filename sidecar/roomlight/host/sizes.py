"""The fixed image sizes of the estimator's graphs. A frame of any aspect ratio is stretched to fill them."""

MATTE_WIDTH, MATTE_HEIGHT = 320, 224
THUMBNAIL_WIDTH, THUMBNAIL_HEIGHT = 168, 126
"""For the exposure meter, the mosaic and the scene cue."""
IMAGE_WIDTH, IMAGE_HEIGHT = 3 * THUMBNAIL_WIDTH, 3 * THUMBNAIL_HEIGHT
"""For the crops of the hands cue and the objects cue."""
COVERAGE_WIDTH, COVERAGE_HEIGHT = MATTE_WIDTH // 4, MATTE_HEIGHT // 4
"""For the arms' silhouette and sensor depth, from which their distance is estimated."""
MAX_PATCH_COUNT = 4
"""For each view. A held object can separate a hand from its arm."""
PATCH_VERTEX_COUNT = 9
"""Along each side of a patch."""

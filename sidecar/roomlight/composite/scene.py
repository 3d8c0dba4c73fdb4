"""One frame with everything that is needed to draw the balls into it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from roomlight.composite.anchor import Anchor
from roomlight.composite.balls import BallRenderer, SurfaceLight
from roomlight.composite.depth import DepthSampler
from roomlight.composite.placement import Placement
from roomlight.composite.shading import BakedShading, get_fixed_light
from roomlight.composite.shadows import draw_shadows
from roomlight.frame import Frame, View
from roomlight.pipeline import Result

_STEREO_BASELINE_M = np.array([0.063, 0, 0])


@dataclass(frozen=True, eq=False)
class Scene:
    frame: Frame
    mattes: tuple[np.ndarray, ...]
    depth: DepthSampler
    placement: Placement
    light: SurfaceLight

    def draw_image(self, max_size_px: int) -> np.ndarray:
        """RGB, with the size of the source's image, which may hold both eyes."""

        def draw_view(view: View, matte: np.ndarray, placement: Placement) -> np.ndarray:
            rgb = view.rgb.copy()
            draw_shadows(rgb, view.lens, placement, self.depth, self.light.baked.shadow_map)
            BallRenderer(rgb, view.lens, placement, self.light, max_size_px).draw_balls(rgb, self.depth)
            _restore_hands(rgb, view.rgb, matte)
            return rgb

        left = draw_view(self.frame, self.mattes[0], self.placement)
        if self.frame.right_eye is None or self.frame.stereo_axis is None:
            return left
        right_placement = replace(self.placement, origin_m=self.placement.origin_m - _STEREO_BASELINE_M)
        right = draw_view(self.frame.right_eye, self.mattes[1], right_placement)
        return np.concatenate([left, right], self.frame.stereo_axis)

    def draw_comparison(self, max_size_px: int) -> np.ndarray:
        """Under a fixed light on the left, and under the estimated light on the right."""
        lighting, baked = get_fixed_light()
        scenes = {"Fixed light": replace(self, light=SurfaceLight(lighting, np.eye(3), baked)), "roomlight": self}
        return np.hstack([_draw_caption(scene.draw_image(max_size_px), text) for text, scene in scenes.items()])


def create_scenes(results: Iterable[tuple[Frame, Result]], position: tuple[float, float] | None) -> Iterator[Scene]:
    """`position` is as for `Anchor`."""
    anchor, camera_to_world, baked = Anchor(position), np.eye(4), None
    for frame, result in results:
        depth = DepthSampler(frame)
        placement = anchor.update_placement(frame, result.mattes[0], depth)
        # During a loss of tracking, the light is still in the world frame of the last pose.
        if frame.camera_to_world is not None or result.lighting.space == "camera":
            camera_to_world = frame.pose
        surface_to_world = camera_to_world[:3, :3] @ placement.rotation
        if baked is None or not baked.is_reusable(result.lighting, surface_to_world):
            baked = BakedShading(result.lighting, surface_to_world)
        yield Scene(frame, result.mattes, depth, placement, SurfaceLight(result.lighting, surface_to_world, baked))


def _restore_hands(rgb: np.ndarray, original: np.ndarray, matte: np.ndarray) -> None:
    """Modifies `rgb`. Only the matte's soft edge is blended, since that is a small part of the image."""
    left, top, width, height = cv2.boundingRect(matte)
    if not width:
        return
    rgb, original, matte = (image[top : top + height, left : left + width] for image in (rgb, original, matte))
    cv2.copyTo(original, (matte == 255).view(np.uint8), rgb)
    edge = np.divmod(np.flatnonzero((matte > 0) & (matte < 255)), width)
    alpha = matte[edge][:, None] / np.float32(255)
    rgb[edge] = np.rint(alpha * original[edge] + (1 - alpha) * rgb[edge])


def _draw_caption(rgb: np.ndarray, text: str) -> np.ndarray:
    height = max(min(rgb.shape[:2]) // 20, 8)
    font = cv2.FontFace("sans")
    _, _, width, _ = cv2.getTextSize((0, 0), text, (0, 0), font, height)
    rgb[: 2 * height, : width + height + height // 4] //= 4
    cv2.putText(rgb, text, (5 * height // 8, 11 * height // 8), (255, 255, 255), font, height)
    return rgb

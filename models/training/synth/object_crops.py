"""Samples for the objects cue, with the true maps of every stage."""

from dataclasses import replace
from weakref import WeakKeyDictionary

import cv2
import numpy as np
import torch

from models.estimator.objects.surface import CROP_SIZE, MAP_SIZE, compute_surface_maps
from models.training.assets import Assets
from models.training.synth import backdrops, labels, lights, render, sensor, tabletops, trace
from models.training.synth.materials import Materials, make_patterns
from models.training.synth.mesh import Part
from models.training.synth.pool import Pool
from models.training.synth.sampling import Rng, sample_log_uniform, sample_smooth_noise, sample_tint
from roomlight import sphere
from roomlight.color import LUMA, decode_srgb


def _downscale_to_map(image: np.ndarray) -> np.ndarray:
    return cv2.resize(image, (MAP_SIZE, MAP_SIZE), interpolation=cv2.INTER_AREA)


def _compute_surface(depth_m: np.ndarray, slope: float) -> np.ndarray:
    return (
        compute_surface_maps(torch.from_numpy(depth_m).float()[None, None], torch.full((1, 1), slope))[0]
        .contiguous()
        .numpy()
    )


class CropSampleRenderer:
    def __init__(self, rng: Rng, assets: Assets, reuse: float) -> None:
        self._rng, self._patterns = rng, make_patterns(rng, assets)
        self._surfaces: WeakKeyDictionary[trace.TracedView, np.ndarray] = WeakKeyDictionary()
        self.scenes = Pool(rng, lambda: tabletops.sample_scene(rng, assets), reuse)
        views = (decode_srgb(backdrops.sample_room_view(rng, assets, 3 * CROP_SIZE, 2 * CROP_SIZE)) for _ in range(150))
        self._backdrops = [view / (np.array(cv2.mean(view)[:3], np.float32) + 1e-3) for view in views]

    def _sample_background(self, traced_view: trace.TracedView, light: lights.Light) -> np.ndarray:
        """A photograph of another room, scaled to this room's radiance in each direction."""
        rng, photo = self._rng, self._backdrops[self._rng.integers(len(self._backdrops))]
        size = int(np.clip(1.3 * CROP_SIZE**2 / traced_view.intrinsics.fx, 24, 2 * CROP_SIZE))
        top, left = (rng.integers(extent - size + 1) for extent in photo.shape[:2])
        detail = cv2.resize(photo[top : top + size, left : left + size], (CROP_SIZE, CROP_SIZE))
        glow = sphere.sample_panorama(
            render.blur_surroundings(light.panorama),
            backdrops.compute_world_rays(traced_view.intrinsics.resized(4, 4), traced_view.camera_to_world[:3, :3]),
        )
        return detail * cv2.resize(glow * sample_tint(rng, 0.06), (CROP_SIZE, CROP_SIZE))

    def _sample_valid_mask(self, wide: bool) -> np.ndarray:
        """Zero outside the frame and behind a hand."""
        rng, valid = self._rng, np.full((CROP_SIZE, CROP_SIZE), 255, np.uint8)
        if rng.random() < (0.85 if wide else 0.2):
            bar, sides = int(rng.integers(1, 15)), valid if rng.random() < 0.75 else valid.T
            sides[-bar:], sides[: bar if wide or rng.random() < 0.5 else 0] = 0, 0
        if rng.random() < 0.15:
            tip = tuple(rng.integers(10, CROP_SIZE - 5, 2).tolist())
            cv2.line(valid, (int(rng.integers(CROP_SIZE)), CROP_SIZE + 10), tip, (0,), int(rng.integers(5, 20)))
        return valid

    def sample(
        self,
        traced_view: trace.TracedView,
        on_table: bool,
        materials: Materials,
        light: lights.Light,
        is_up_known: bool,
        axes: np.ndarray,
    ) -> dict[str, np.ndarray]:
        rng, crop_to_world, slope = (
            self._rng,
            traced_view.camera_to_world[:3, :3],
            CROP_SIZE / 2 / traced_view.intrinsics.fx,
        )
        surroundings = (
            render.add_table(light.panorama, materials.tones[Part.TABLE].mean(0)) if on_table else light.panorama
        )
        layers = render.shade_view(traced_view, materials, self._patterns, light, surroundings)
        on_object = traced_view.splat_values(traced_view.parts >= Part.OBJECT)
        if rng.random() < (0.3 if on_table else 0.7):
            # Real albedo often varies slowly across an object, which must not be mistaken for shading.
            drift = rng.uniform(0, 0.35) * sample_smooth_noise(rng, int(rng.integers(2, 5)), CROP_SIZE, CROP_SIZE)
            layers = replace(layers, albedo=layers.albedo * np.exp(drift * on_object)[..., None])
        depth, radiance = traced_view.render_depth(), layers.radiance
        covered, valid = depth > 0, self._sample_valid_mask(slope > 0.45)
        if light.lamp is not None and not on_table and rng.random() < 0.8:
            image, exposure = (
                radiance,
                sample_log_uniform(rng, 0.3, 1.3) / (np.quantile(radiance[covered], 0.98) + 1e-6),
            )
        else:
            image = radiance + (1 - traced_view.coverage[..., None]) * self._sample_background(traced_view, light)
            exposure = sample_log_uniform(rng, 0.07, 0.4) / (np.array(cv2.mean(image)[:3]) @ LUMA + 1e-6)
        # Simulates spatially varying light and vignetting.
        uneven = np.exp(rng.uniform(0, 0.06) * sample_smooth_noise(rng, 3, CROP_SIZE, CROP_SIZE))[..., None]
        image = cv2.GaussianBlur(image * (uneven * np.float32(exposure)), (3, 3), rng.uniform(0.3, 0.6))
        if rng.random() < 0.08:
            image = sensor.apply_motion_blur(rng, image, 4)

        sensed = depth
        if on_table and rng.random() < 0.4:
            sensed = np.where(
                covered,
                depth,
                (depth.max() or 1.5)
                * rng.uniform(1.1, 3)
                * np.exp(0.15 * sample_smooth_noise(rng, 4, CROP_SIZE, CROP_SIZE)),
            )
        sensed = sensor.simulate_depth_sensor(rng, sensed, slope) * (valid > 0)
        inside = _downscale_to_map(covered * (valid / np.float32(255)))
        weighted = (
            layers.albedo * traced_view.coverage[..., None],
            layers.diffuse,
            layers.specular * np.float32(exposure),
        )
        maps = (
            cv2.merge([_downscale_to_map(layer) for layer in weighted])
            / np.maximum(_downscale_to_map(traced_view.coverage), 0.2)[..., None]
        )
        if traced_view not in self._surfaces:
            normals = sphere.normalize_vectors(_downscale_to_map(traced_view.render_normals()))
            self._surfaces[traced_view] = cv2.merge([normals, _compute_surface(depth, slope)[..., 3]])
        return labels.make_light_labels(light, np.array(exposure), crop_to_world, axes, is_up_known) | {
            "image": cv2.merge([sensor.simulate_sensor(rng, image, 0.006), valid]),
            "surface": _compute_surface(sensed, slope),
            "view": labels.make_view_vector(crop_to_world, slope, is_up_known),
            "true_surface": cv2.merge([self._surfaces[traced_view], inside]).astype(np.float16),
            "true_maps": cv2.merge([np.minimum(maps, 1e4), _downscale_to_map(on_object)]).astype(np.float16),
        }

"""Each stage of the objects cue, with the weights that ship, against a render's true maps."""

from functools import cache
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
import torch
from scipy.special import expit

from models.estimator.layers import fit_directional_light
from models.estimator.objects import diffuse_translation
from models.estimator.objects.surface import compute_surface_maps
from models.estimator.weights import load_model
from models.training.light_losses import find_key_direction
from models.training.synth.mesh import Part
from roomlight import sphere
from roomlight.bundled import WEIGHTS
from roomlight.color import LUMA, encode_srgb
from tests.models import studio

SLOPE = 32 / studio.LENS.fx
LIGHT = studio.make_nearest_lamp((-0.7, 0.7, 0.4))


def downscale_to_map(image):
    return cv2.resize(np.float32(image), (32, 32), interpolation=cv2.INTER_AREA)


def add_batch_axis(maps):
    return torch.tensor(maps).permute(2, 0, 1)[None]


def compute_correlation(a, b):
    return np.corrcoef(a.ravel(), b.ravel())[0, 1]


@pytest.fixture(scope="module")
def traced_view():
    return studio.trace_ball_on_table()


@pytest.fixture(scope="module")
def surface(traced_view):
    return compute_surface(traced_view.render_depth())


@pytest.fixture(scope="module")
def ball(traced_view):
    return downscale_to_map(traced_view.splat_values(traced_view.parts == Part.OBJECT)) > 0.999


def compute_surface(depth_m):
    return compute_surface_maps(torch.tensor(depth_m)[None, None], torch.full((1, 1), SLOPE))[0].numpy()


@cache
def load_network():
    return load_model("objects", WEIGHTS).eval().requires_grad_(False)


def run_stages(layers, surface, memory=None, recall=0.0):
    """Every stage's maps, with their channels last. With no `surface`, the depth network supplies it."""
    exposed = layers.radiance * 0.2 / layers.radiance.mean()
    pixels = torch.tensor(np.dstack([encode_srgb(exposed), np.full((64, 64), 255, np.uint8)]))[None]
    view, states = torch.tensor([[*studio.HEAD[1], SLOPE, surface is None]]).float(), []
    surface = load_network().depth(pixels, view) if surface is None else torch.tensor(surface)[None]

    def recur(layer, features):
        states.append(layer.step(features, memory[len(states)] if memory else features, recall))
        return states[-1]

    output = load_network()(pixels, surface, view, torch.tensor(studio.HEAD).float()[None], recur)
    maps = {
        name: value[0].permute(1, 2, 0).numpy()
        for name, value in (output._asdict() | output.parts._asdict()).items()
        if getattr(value, "ndim", 0) == 4
    }
    return SimpleNamespace(**maps, surface=surface[0].numpy(), memory=states)


def compute_error_deg(logits):
    return sphere.compute_angle_deg(
        find_key_direction(torch.tensor(logits).view(1, 1, 16, 32))[0].numpy(), LIGHT.keys[0]
    )


def test_normals_come_from_depth(traced_view, surface):
    on_one_part = np.abs(downscale_to_map(traced_view.splat_values(traced_view.parts == Part.OBJECT)) - 0.5) > 0.499
    assert (
        np.quantile(
            sphere.compute_angle_deg(surface[..., :3], downscale_to_map(traced_view.render_normals()))[on_one_part], 0.9
        )
        < 6
    )


def test_the_depth_network_finds_a_ball_on_a_table(traced_view, surface, ball):
    estimated_surface = run_stages(studio.shade_view(traced_view, LIGHT), None).surface
    assert np.median(sphere.compute_angle_deg(estimated_surface[..., :3], surface[..., :3])[ball]) < 18
    assert compute_correlation(estimated_surface[..., 3], surface[..., 3]) > 0.9


def test_decomposition_tells_paint_from_shading(traced_view, surface, ball):
    layers = studio.shade_view(traced_view, LIGHT, second_ink=(0.4, 0.1, 0.05))
    stages = run_stages(layers, surface)
    albedo, diffuse = stages.albedo[..., 1], stages.diffuse[..., 1]
    assert compute_correlation(albedo[ball], downscale_to_map(layers.albedo)[ball][:, 1]) > 0.8
    assert compute_correlation(diffuse, downscale_to_map(layers.diffuse)[..., 1]) > max(
        0.85, compute_correlation(downscale_to_map(layers.radiance), downscale_to_map(layers.diffuse))
    )
    assert expit(stages.objectness[ball]).mean() > 0.8 > 8 * np.median(expit(stages.objectness[~ball]))


def test_decomposition_refines_noisy_normals(traced_view, surface):
    depth = traced_view.render_depth()
    noisy = compute_surface(depth + np.random.default_rng(0).normal(0, 0.003, depth.shape).astype(np.float32))
    before, after = (
        sphere.compute_angle_deg(maps[..., :3], surface[..., :3]).mean()
        for maps in (noisy, run_stages(studio.shade_view(traced_view, LIGHT), noisy).normals)
    )
    assert after < 0.95 * before


def test_an_irradiance_map_has_the_shadow_that_its_lamp_casts(traced_view, surface):
    maps, directions = add_batch_axis(surface), torch.tensor(LIGHT.keys[:1] @ np.float32(studio.HEAD))[None]
    horizon = diffuse_translation.compute_horizons(maps[:, 3:4], maps[:, 4:])
    with_shadow, without = (
        diffuse_translation.compute_irradiance_maps(maps[:, :3], h, directions).numpy()
        for h in (horizon, 0 * horizon - 1)
    )
    truth = downscale_to_map(studio.shade_view(traced_view, LIGHT).diffuse)[..., 1]
    assert compute_correlation(with_shadow, truth) > compute_correlation(without, truth) + 0.05


def test_least_squares_finds_a_lamp_on_a_plain_ball(traced_view, surface, ball):
    shading = downscale_to_map(studio.shade_view(traced_view, LIGHT).diffuse)[..., 1:2]
    lit = ball[..., None] & (shading > 0.3 * shading.max())
    fit = fit_directional_light(
        add_batch_axis(surface[..., :3]), add_batch_axis(shading), add_batch_axis(np.float32(lit))
    )
    assert sphere.compute_angle_deg(studio.HEAD @ fit[0, :3].numpy(), LIGHT.keys[0]) < 5


def test_the_diffuse_translation_has_a_light_of_its_own(traced_view, surface):
    assert (
        compute_error_deg(3 * np.log(run_stages(studio.shade_view(traced_view, LIGHT), surface).diffuse_light[..., 1]))
        < 12
    )


def test_the_specular_translation_sends_a_highlight_to_its_lamp(traced_view, surface):
    sparse = (
        run_stages(studio.shade_view(traced_view, LIGHT, roughness=0.25, second_ink=0.5), surface).specular_map[..., :3]
        @ LUMA
    )
    assert sphere.compute_angle_deg(sphere.get_directions(16).reshape(-1, 3)[sparse.argmax()], LIGHT.keys[0]) < 20


def test_angular_fusion_finds_the_lamp(traced_view, surface):
    stages = run_stages(studio.shade_view(traced_view, LIGHT), surface)
    assert compute_error_deg(stages.key) < 6 and compute_error_deg(3 * np.log(stages.panorama @ LUMA)) < 8


def test_recurrence_carries_a_good_view_into_a_poor_one(traced_view, surface):
    layers = studio.shade_view(traced_view, LIGHT)
    good = run_stages(layers, surface)
    blank = type(layers)(layers.albedo, np.ones_like(layers.diffuse), 0 * layers.specular)
    alone, recalled = (run_stages(blank, surface, good.memory, recall) for recall in (0.0, 1.0))
    assert compute_correlation(recalled.key, good.key) > compute_correlation(alone.key, good.key) + 0.02

import time

import cv2
import numpy as np
import pytest
from pytest import approx

pytestmark = pytest.mark.unity
PERMISSION = "horizonos.permission.HEADSET_CAMERA"
SENSOR, FOCAL, PRINCIPAL = np.array([1280, 1280]), np.array([870, 880]), np.array([650, 610])


def set_quadrant_image(game, width=64, height=48):
    """Red, green, blue and white quarters, from the top left."""
    rgb = np.array([[[255, 0, 0], [0, 255, 0]], [[0, 0, 255], [255, 255, 255]]], np.uint8)
    rgb = rgb.repeat(height // 2, 0).repeat(width // 2, 1)
    game.SetCameraImage(width, height, cv2.cvtColor(rgb[::-1], cv2.COLOR_RGB2RGBA).tobytes())
    return rgb


def start_passthrough(game, sidecar, **settings):
    game.SetTracking([1, 2, 3], [0, 90, 0], None, 0)
    game.AddPassthrough(SENSOR, FOCAL, PRINCIPAL)
    game.connect(sidecar, **settings)


@pytest.mark.parametrize(("width", "height", "crop"), [(1280, 960, 160), (1280, 1280, 0), (640, 480, 160)])
def test_passthrough_frames_have_metas_rays_and_the_latched_pose(game, paired_sidecar, width, height, crop):
    rgb = set_quadrant_image(game, width, height)
    game.GrantPermission(PERMISSION)
    start_passthrough(game, paired_sidecar)
    game.step()
    game.SignalNewCameraFrame()
    game.step()
    game.SetTracking([7, 7, 7], [0, 0, 0], None, 0)
    assert game.step()["objects"].count("PassthroughCameraAccess") == 1, "the game's own is used"
    frame = paired_sidecar.pushed_frames.get(timeout=60)

    assert frame.pose[:3, 3] == approx([1, 2, -3]) and -frame.pose[:3, 2] == approx([1, 0, 0], abs=1e-5)
    assert frame.rgb[[9, 9, -9, -9], [9, -9, 9, -9]] == approx(rgb[[9, 9, -9, -9], [9, -9, 9, -9]].astype(int), abs=3)
    lens = frame.lens
    for u, v in [(0, 0), (1, 1), (0.3, 0.8)]:  # Meta's viewport, from the bottom left.
        expected_ray = ([1280 * u, crop + (1280 - 2 * crop) * v] - PRINCIPAL) / FOCAL
        actual_ray = [(u * lens.width - lens.cx) / lens.fx, (lens.cy - (1 - v) * lens.height) / lens.fy]
        assert actual_ray == approx(expected_ray, abs=1e-5)


def test_the_permission_is_asked_for_once_and_may_come_late(game, paired_sidecar):
    set_quadrant_image(game)
    start_passthrough(game, paired_sidecar)
    for _ in range(5):
        game.SignalNewCameraFrame()
        state = game.step()
    (warning,) = [line for line in state["log"] if "permission" in line]
    assert (
        state["requestedPermissions"] == [PERMISSION] and PERMISSION in warning and paired_sidecar.pushed_frames.empty()
    )
    game.GrantPermission(PERMISSION)
    game.wait_until_state(lambda _: game.SignalNewCameraFrame() or paired_sidecar.pushed_frames.qsize())


def test_light_alone_takes_few_small_frames_and_a_recentring_is_passed_on(game, paired_sidecar):
    set_quadrant_image(game, 640, 480)
    game.GrantPermission(PERMISSION)
    start_passthrough(game, paired_sidecar, hands="Off")
    game.wait_until_state(lambda _: game.SignalNewCameraFrame() or paired_sidecar.pushed_frames.qsize() >= 3)
    frames = [paired_sidecar.pushed_frames.get() for _ in range(3)]
    assert frames[0].rgb.shape == (240, 320, 3)
    assert np.diff([frame.time_s for frame in frames]).min() > 0.15
    game.Recentre()
    game.wait_until_state(lambda _: paired_sidecar.pipeline.recentrings)


def test_a_webcam_frame_has_the_pose_of_its_capture(game, sidecar):
    set_quadrant_image(game)
    game.AddWebCam()
    game.Set("pusher", {"delaySeconds": 50, "offsetPosition": {"x": 0, "y": 0, "z": 0.1}, "horizontalFovDeg": 90})
    game.SetTracking([1, 2, 3], [0, 90, 0], None, 0)
    game.start()
    assert "WebCamTexture" not in game.step(skip_s=-100)["objects"], "no camera until frames are wanted"
    game.step(skip_s=99)
    game.SetTracking([7, 7, 7], [0, 0, 0], None, 0)
    game.step(skip_s=1)
    game.Set("link", {"connect": True, "port": sidecar.port})
    game.wait_until_state(
        lambda _: time.sleep(0.5) or sidecar.pushed_frames.qsize()
    )  # Slowly, so that the history reaches back.
    frame = sidecar.pushed_frames.get()
    assert frame.pose[:3, 3] == approx([1.1, 2, -3]) and frame.lens.fx == approx(32)


def test_a_missing_webcam_is_logged_once(game, sidecar):
    game.AddWebCam()
    game.connect(sidecar)
    assert game.step(10)["log"] == ["roomlight: There is no camera."]


def test_the_history_interpolates_a_rotating_head(game):
    assert game.SampleTurningHistory(90, 0.955) == approx([90 * 0.955, 90], rel=0.01)
    assert game.SampleTurningHistory(90, 0.01) is None


def test_a_build_that_uses_no_webcam_holds_no_webcam_code(start_variant):
    game = start_variant("Roomlight", [])
    for assembly in ("Roomlight", "Roomlight.Meta"):
        assert not [name for name in game.ListReferences(assembly)["types"] if "WebCam" in name]
    game.AddWebCam()
    (warning,) = game.step(3)["log"]
    assert "ROOMLIGHT_WEBCAM" in warning


@pytest.mark.parametrize("factor", [4, 8])
def test_downscaling_averages_every_pixel(game, sidecar, factor):
    grey = np.zeros((6 * factor, 8 * factor), np.uint8)
    grey[::factor] = 240
    game.connect(sidecar)
    game.SetCameraImage(*grey.shape[::-1], grey.repeat(4, 1).tobytes())
    assert game.PushFrame(8)
    assert game.step()["objects"].count("RenderTexture") == 1, "temporary textures are released"
    assert sidecar.pushed_frames.get(timeout=60).rgb == approx(np.full((6, 8, 3), 240 / factor), abs=1)


@pytest.mark.parametrize(("refresh_rate_hz", "expected_s"), [(72, 2 / 72), (0, 2 / 90)])
def test_poses_are_stamped_with_the_display_time_that_they_predict(game, refresh_rate_hz, expected_s):
    game.SetTracking([1, 2, 3], [0, 0, 0], None, 0)
    game.AddDisplay(refresh_rate_hz)
    game.start()
    assert game.MeasurePosePredictionS() == approx(expected_s, abs=1e-6)

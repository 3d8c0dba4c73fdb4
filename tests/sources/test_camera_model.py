import cv2
import numpy as np
import pytest

from roomlight.camera import Intrinsics

POINTS = np.random.default_rng(0).uniform((-0.6, -0.45, -1.2), (0.6, 0.45, -1), (100, 3))
MATRIX = np.array([[400.0, 0, 320], [0, 410, 240], [0, 0, 1]])


@pytest.mark.parametrize(
    ("fisheye", "distortion"), [(False, (-0.2, 0.05, 0.002, -0.003, 0.01)), (True, (0.1, -0.02, 0.01, 0.002))]
)
def test_projection_matches_opencv(fisheye, distortion):
    project_points = cv2.fisheye.projectPoints if fisheye else cv2.projectPoints
    expected, _ = project_points(POINTS[None] * (1, -1, -1), np.zeros(3), np.zeros(3), MATRIX, np.array(distortion))
    pixels = Intrinsics(640, 480, 400, 410, 320, 240, distortion, fisheye).project(POINTS)
    assert pixels == pytest.approx(expected.reshape(-1, 2), abs=1e-3)


def test_k4_is_the_eighth_order_radial_term():
    intrinsics = Intrinsics(640, 480, 400, 400, 320, 240, extra_distortion=(0.1,))
    assert intrinsics.project(np.array([0.7, 0, -1])) == pytest.approx([320 + 400 * 0.7 * (1 + 0.1 * 0.7**8), 240])


@pytest.mark.parametrize(
    "intrinsics",
    [
        Intrinsics(640, 480, 400, 410, 320, 240, (-0.2, 0.05, 0.002, -0.003, 0.01), False, (0.005,)),
        Intrinsics(640, 480, 300, 300, 320, 240, (0.1, -0.02), True, (0.004, -0.003)),
    ],
)
def test_rays_invert_projection(intrinsics):
    pixels = intrinsics.pixel_centres()[::16, ::16]
    assert np.abs(intrinsics.project(intrinsics.rays(pixels)) - pixels).max() < 0.01


def test_a_fisheye_sees_beyond_90_degrees_but_only_inside_its_image_circle():
    focal_length = 250 / np.radians(110)
    intrinsics = Intrinsics(500, 500, focal_length, focal_length, 250, 250, fisheye=True)
    pixels = np.array([[250 + focal_length * np.radians(105), 250], [10, 10]])
    rays = intrinsics.rays(pixels)
    assert rays[0] == pytest.approx([np.sin(np.radians(105)), 0, -np.cos(np.radians(105))], abs=1e-5)
    inside, corner = intrinsics.project(rays)
    assert inside == pytest.approx(pixels[0], abs=0.01)
    assert (corner < -1000).all()
